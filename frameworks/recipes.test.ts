import { spawnSync } from 'node:child_process'
import { expect, it } from 'vitest'

it('compiles every recipe against the installed frameworks', { timeout: 120_000 }, () => {
  const { stdout, status } = spawnSync('node_modules/.bin/tsc', ['-p', 'frameworks/recipes', '--listFiles'], {
    encoding: 'utf8',
  })
  expect([stdout.match(/.*error TS.*/g), status]).toEqual([null, 0])
  expect(stdout).toContain('recipes/mastra.ts')
})
