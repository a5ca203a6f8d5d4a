import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { expect, it, onTestFinished } from 'vitest'
import { openTab } from '../support/live.ts'
import { acmeTransport } from './example.ts'

it('is the example in the manual, and under 60 lines', () => {
  const example = readFileSync('test/own-backend/example.ts', 'utf8')
  expect(readFileSync('docs/own-backend.md', 'utf8')).toContain(example)
  expect(example.trimEnd().split('\n').length).toBeLessThan(60)
})

it('streams a turn, and ends one that breaks off or is stopped', async () => {
  const server = createServer((request, response) => {
    const write = (event: object) => response.write(`data: ${JSON.stringify(event)}\n\n`)
    void json(request).then((body) => {
      const { text } = body as { text: string }
      response.writeHead(200, { 'content-type': 'text/event-stream' })
      write({ acme: 'token', text: 'Look' })
      write({ acme: 'token', text: 'ing' })
      write({ acme: 'tool', id: text, name: 'ls' })
      if (text === 'whole') [{ acme: 'output', id: text, text: 'a.ts' }, { acme: 'done' }].forEach(write)
      if (text !== 'slow') response.end()
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const tab = openTab(acmeTransport(`http://127.0.0.1:${(server.address() as AddressInfo).port}`), 'a')
  tab.send('whole')
  tab.send('cut')
  await expect.poll(tab.outcomes).toEqual(['succeeded', 'failed'])
  tab.send('slow')
  await expect.poll(() => tab.lines().at(-1)).toBe('ls running')
  await tab.cancel()
  await expect.poll(tab.outcomes).toEqual(['succeeded', 'failed', 'cancelled'])
  expect(tab.lines().slice(0, 6)).toEqual([
    'user: whole',
    'text: Looking',
    'ls succeeded: a.ts',
    'user: cut',
    'text: Looking',
    'ls interrupted',
  ])
})

it('needs nothing that names a backend in core, the hooks or the components', () => {
  const files = ['core', 'react', 'components', 'markdown'].flatMap((folder) =>
    readdirSync(`src/${folder}`, { recursive: true, encoding: 'utf8' }).flatMap((name) =>
      name.includes('.') ? `src/${folder}/${name}` : [],
    ),
  )
  expect(
    files.filter((file) => /\b(aex|nah|ag.?ui|ai.?sdk|vercel)\b/i.test(readFileSync(file, 'utf8'))),
  ).toEqual([])
  expect(files.length).toBeGreaterThan(80)
})
