import { readFileSync } from 'node:fs'
import { join } from 'node:path'

/** A folder of real sessions and model answers, which the repository does not hold. */
export const dataFolder = process.env.TURNLINE_DATA
export const withoutData = 'TURNLINE_DATA does not name a folder of real sessions and answers'
export const realSessions = ['large-session', 'before-compaction']
export const readData = (path: string) => readFileSync(join(dataFolder!, path), 'utf8')
