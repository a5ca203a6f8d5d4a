import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { beforeAll, expect, it } from 'vitest'

const run = (command: string, ...args: string[]) =>
  execFileSync(command, args, { encoding: 'utf8', env: { ...process.env, NODE_ENV: 'production' } })
const { exports } = JSON.parse(readFileSync('package.json', 'utf8'))

beforeAll(() => void run('npm', 'run', 'build'))

it('builds all that the exports map points to, and each entry loads in plain Node', () => {
  const targets = Object.values<string | object>(exports).flatMap((entry) =>
    typeof entry === 'string' ? entry : Object.values(entry),
  )
  expect(targets.filter((target) => !existsSync(target))).toEqual([])
  const entries = Object.keys(exports).filter((name) => exports[name].default)
  const script = entries
    .map((name) => `console.log(Object.keys(await import('turnline${name.slice(1)}')).length > 0)`)
    .join('\n')
  expect(run('node', '--input-type=module', '-e', script)).toBe('true\n'.repeat(11))
})

it('keeps nothing in the Web Storage that Node has, and prints no warning', () => {
  const script = `
    import { createElement } from 'react'
    import { renderToString } from 'react-dom/server'
    import { Chat, TurnlineProvider } from 'turnline'
    import { createSessions } from 'turnline/core'
    import { play, scenarios } from 'turnline/testing'
    const { transport } = play(scenarios.approvalGiven)
    for (const scope of [undefined, 'ada']) {
      const sessions = createSessions(transport, { scope })
      sessions.get('s').setDraft('Private')
      sessions.close()
      const page = createElement(TurnlineProvider, { transport, scope }, createElement(Chat, { sessionId: 's' }))
      const html = renderToString(page)
      console.log(html.includes('<textarea'), html.includes('Private'), sessionStorage.length)
    }`
  const { stdout, stderr } = spawnSync('node', ['--input-type=module', '-e', script], { encoding: 'utf8' })
  expect([stdout, stderr]).toEqual(['true false 0\n'.repeat(2), ''])
})

it('marks what uses React for the client, and nothing of core', () => {
  const files = readdirSync('dist', { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.endsWith('.js'),
  )
  const source = (name: string) => readFileSync(`dist/${name}`, 'utf8')
  const marked = files.filter((name) => source(name).startsWith('"use client"'))
  expect(
    files.filter((name) => /\b(use[A-Z]\w*|createContext)\(/.test(source(name)) && !marked.includes(name)),
  ).toEqual([])
  expect(marked.filter((name) => !/^(react|components|markdown|inspector|player)/.test(name))).toEqual([])
  expect(marked.length).toBeGreaterThan(20)
})

it('imports the optional peers only under turnline/testing/server', () => {
  const importers = readdirSync('dist', { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.(js|d\.ts)$/.test(name))
    .filter((name) => /(from |import\()["'](hono|@hono|ws)["'/]/.test(readFileSync(`dist/${name}`, 'utf8')))
  expect(importers.filter((name) => !name.startsWith('testing/server/'))).toEqual([])
  expect(importers).toContain('testing/server/listen.js')
})

it('stays within its size budget, and bundles only what is imported', { timeout: 60_000 }, () => {
  expect(run('node_modules/.bin/tsx', 'bench/size.ts')).toContain('| `<Chat>` with the aex transport |')
})
