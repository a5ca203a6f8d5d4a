import { join } from 'node:path'

const dist = join(import.meta.dirname, '../dist')

/** Aliases that give a page the built package, as an app gets it. */
export const fromDist = [
  { find: 'turnline/styles.css', replacement: join(dist, 'styles.css') },
  { find: /^turnline(\/.*)?$/, replacement: join(dist, '$1/index.js') },
]
