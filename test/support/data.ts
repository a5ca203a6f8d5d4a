import { readdirSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'

/** A folder of real sessions and model answers, which the repository does not hold. */
export const dataFolder = process.env.TURNLINE_DATA
export const withoutData = 'TURNLINE_DATA does not name a folder of real sessions and answers'
export const realSessions = ['large-session', 'before-compaction']
export const readData = (path: string) => readFileSync(join(dataFolder!, path), 'utf8')

/** Each answer as its deltas. One file holds whole answers, which are cut into four-character tokens. */
export function realAnswers(): string[][] {
  if (!dataFolder) return []
  const names = readdirSync(join(dataFolder, 'llm-markdown')).filter((name) => name.endsWith('.json'))
  return names.flatMap((name) => {
    const texts: string[] = JSON.parse(readData(`llm-markdown/${name}`))
    return name.endsWith('-answers.json') ? texts.map((text) => text.match(/.{1,4}/gs) ?? []) : [texts]
  })
}

export function specExamples(): string[] {
  const { tests } = createRequire(import.meta.url)('commonmark-spec')
  return tests.map(({ markdown }: { markdown: string }) => markdown.replaceAll('→', '\t'))
}

declare module 'vitest/browser' {
  interface BrowserCommands {
    realAnswers(): Promise<string[][]>
    specExamples(): Promise<string[]>
    emulateMedia(options: Record<string, string | null>): Promise<void>
  }
}
