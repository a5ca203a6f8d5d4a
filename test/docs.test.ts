import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'

const pages = [
  'README.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
]

const RELEASED_SAMPLES = 'test/released/0e41013/samples.md'

/** They import packages that only `frameworks/` has, and so are compiled by its tests. */
const recipes = readdirSync('frameworks/recipes')
  .filter((name) => name.endsWith('.ts'))
  .map((name) => readFileSync(join('frameworks/recipes', name), 'utf8'))

function samplesIn(page: string): string[] {
  return [...readFileSync(page, 'utf8').matchAll(/^```tsx?\n(.*?)^```/gms)].map(([, code]) => code!)
}

it('compiles every code sample, of these docs and of the released ones', { timeout: 60_000 }, () => {
  const folder = 'doc-samples'
  mkdirSync(folder, { recursive: true })
  onTestFinished(() => rmSync(folder, { recursive: true }))
  for (const page of [...pages, RELEASED_SAMPLES]) {
    for (const [index, code] of samplesIn(page).entries()) {
      if (recipes.includes(code)) continue
      writeFileSync(join(folder, `${page.replace(/\W/g, '-')}-${index + 1}.tsx`), `${code}\nexport {}\n`)
    }
  }
  writeFileSync(
    join(folder, 'tsconfig.json'),
    JSON.stringify({ extends: '../tsconfig.json', include: ['*.tsx'] }),
  )
  const { stdout, status } = spawnSync('node_modules/.bin/tsc', ['-p', folder], { encoding: 'utf8' })
  expect([stdout, status]).toEqual(['', 0])
  expect(pages.flatMap(samplesIn).length).toBeGreaterThan(5)
  expect(samplesIn(RELEASED_SAMPLES).length).toBeGreaterThan(5)
})

it('shows each framework’s recipe as it is run, and names the versions that are installed', () => {
  const page = 'docs/frameworks.md'
  expect(samplesIn(page)).toEqual(expect.arrayContaining(recipes))
  const { dependencies } = JSON.parse(readFileSync('frameworks/package.json', 'utf8'))
  const named = [...readFileSync(page, 'utf8').matchAll(/`([@\w/-]+)` (\d+\.\d+\.\d+)/g)]
  expect(named.filter(([, name, version]) => dependencies[name!] !== version)).toEqual([])
  expect(named.length).toBeGreaterThan(recipes.length)
})

it('sets `scope` on the provider in every sample', () => {
  const providers = pages.flatMap(samplesIn).flatMap((code) => code.match(/<TurnlineProvider\b[^>]*>/g) ?? [])
  expect(providers.filter((provider) => !provider.includes(' scope='))).toEqual([])
  expect(providers.length).toBeGreaterThan(4)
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

it('has every export in the API reference, and every page in the README', async () => {
  const reference = readFileSync('docs/api.md', 'utf8')
  const { exports } = JSON.parse(readFileSync('package.json', 'utf8'))
  const entries = Object.keys(exports).filter((entry) => exports[entry].default)
  const modules = await Promise.all(
    entries.map((entry) => import(resolve(exports[entry].default.replace(/dist(.*)js$/, 'src$1ts')))),
  )
  const names = modules.flatMap((module) => Object.keys(module))
  expect(names.filter((name) => !new RegExp(`\`${name}[\`(]`).test(reference))).toEqual([])
  expect(names.length).toBeGreaterThan(100)
  const readme = readFileSync('README.md', 'utf8')
  expect(pages.slice(1).filter((page) => !readme.includes(`(${page})`))).toEqual([])
})
