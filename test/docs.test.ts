import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'

const pages = [
  'README.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
]

it('compiles every code sample', { timeout: 60_000 }, () => {
  const folder = 'doc-samples'
  mkdirSync(folder, { recursive: true })
  onTestFinished(() => rmSync(folder, { recursive: true }))
  let count = 0
  for (const page of pages) {
    for (const [, code] of readFileSync(page, 'utf8').matchAll(/^```tsx?\n(.*?)^```/gms)) {
      writeFileSync(join(folder, `${page.replace(/\W/g, '-')}-${++count}.tsx`), `${code}\nexport {}\n`)
    }
  }
  writeFileSync(
    join(folder, 'tsconfig.json'),
    JSON.stringify({ extends: '../tsconfig.json', include: ['*.tsx'] }),
  )
  const { stdout, status } = spawnSync('npx', ['tsc', '-p', folder], { encoding: 'utf8' })
  expect([stdout, status]).toEqual(['', 0])
  expect(count).toBeGreaterThan(5)
})

it('links only to files that exist', () => {
  const links = pages.flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) =>
      join(dirname(page), target!),
    ),
  )
  expect(links.filter((link) => !existsSync(link))).toEqual([])
  expect(links.length).toBeGreaterThan(5)
})
