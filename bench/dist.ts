import { readFileSync } from 'node:fs'
import { join } from 'node:path'

const root = join(import.meta.dirname, '..')
const { exports } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))

/** Aliases that give a page the built package, as an app gets it. */
export const fromDist = Object.entries<string | { default: string }>(exports).map(([entry, target]) => ({
  find: new RegExp(`^turnline${entry.slice(1)}$`),
  replacement: join(root, typeof target === 'string' ? target : target.default),
}))
