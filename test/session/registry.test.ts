import { aex } from 'turnline/aex'
import { type Connection, createSessions, localRecord, type Transport } from 'turnline/core'
import { nahRunTransport, nahTransport } from 'turnline/nah'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { openTab, serve, serveAex } from '../support/live.ts'
import { lines } from '../support/records.ts'

const idle = (more?: Partial<Connection>): Transport => ({
  dialect: aex,
  connect: () => ({ send: async () => {}, ...more }),
})

it('keeps the records of every session that is seeded before it is subscribed to', () => {
  const sessions = createSessions(idle())
  onTestFinished(() => sessions.close())
  const ids = Array.from({ length: 200 }, (_, index) => `s${index}`)
  for (const id of ids) sessions.get(id).seed([localRecord('prompt', { text: id })])
  for (const id of ids) sessions.subscribe(id, () => {})
  expect(ids.flatMap((id) => lines(sessions.get(id).getState().timeline))).toEqual(
    ids.map((id) => `user: ${id}`),
  )
})

it('makes no store for a session that is only looked at', () => {
  const sessions = createSessions(idle())
  expect([sessions.peekDraft('a'), sessions.peek('a'), sessions.peek(undefined)]).toEqual([
    '',
    undefined,
    undefined,
  ])
})

it.each(['steer', 'followUp', 'cancel', 'respond', 'suspend', 'resume', 'replace', 'deleteVersion'] as const)(
  'cannot %s when the connection has it as undefined',
  (name) => {
    expect(openTab(idle({ [name]: undefined }), 'a').getState().can[name]).toBe(false)
  },
)

describe.each([
  ['files', { files: [{ name: 'a.png', url: 'data:,' }] }, 'takes no files'],
  ['an edit', { replaces: 'm' }, 'cannot edit'],
])('a message with %s', (_, options, reason) => {
  async function expectRefusal(tab: ReturnType<typeof openTab>) {
    tab.send('Look', options)
    await expect.poll(tab.chips).toEqual(['Look failed'])
    expect(tab.timeline().pending[0]).toMatchObject(options)
    expect(tab.getState().sendError).toMatchObject({
      code: 'unsupported',
      message: expect.stringContaining(reason),
    })
    // The refusal is the same on a retry, and holds up nothing else.
    tab.retry(tab.timeline().pending[0]!.id)
    tab.send('Plain')
    await expect.poll(() => tab.lines().filter((line) => line.startsWith('user'))).toEqual(['user: Plain'])
    expect(tab.chips()).toEqual(['Look failed'])
  }

  it('is refused on aex', async () => expectRefusal((await serveAex()).tab()))

  it('is refused on nah', async () =>
    expectRefusal(openTab(nahTransport({ url: `${(await serve()).url}/nah` }), 'a')))

  it('is refused on nah in process', async () => {
    const run = { events: (async function* () {})(), result: Promise.resolve(), interrupt() {} }
    const start = vi.fn(() => ({ ...run, steer: () => false, followUp: () => false }))
    await expectRefusal(openTab(nahRunTransport({ start }), 'a'))
    expect(start).toHaveBeenCalledOnce()
  })
})

it('fails a message, and throws nothing, when the transport throws as it connects', async () => {
  const connect = () => {
    throw new Error('No token.')
  }
  const tab = openTab({ dialect: aex, connect }, 'a')
  tab.send('Hi')
  await expect.poll(tab.chips).toEqual(['Hi failed'])
  expect(tab.getState()).toMatchObject({ connection: 'failed', sendError: { message: 'No token.' } })
})

it('leaves the queue alone when the backend cannot cancel', async () => {
  const sessions = createSessions(idle())
  onTestFinished(() => sessions.close())
  const store = sessions.preload('a', [localRecord('prompt', { text: 'Running' })])
  store.send('Next')
  await expect(store.cancel()).rejects.toMatchObject({ code: 'unsupported' })
  expect(store.getState().timeline.pending).toMatchObject([{ phase: 'queued' }])
})

it('never sends a message without the file that storage had no room for', async () => {
  const stored = new Map<string, string>()
  const storage = {
    getItem: (name: string) => stored.get(name) ?? null,
    removeItem: (name: string) => void stored.delete(name),
    setItem(name: string, value: string) {
      if (value.length > 1000) throw new Error('Full.')
      stored.set(name, value)
    },
  }
  function reload() {
    const sessions = createSessions({ ...idle(), takesFiles: true }, { storage })
    onTestFinished(() => sessions.close())
    sessions.subscribe('a', () => {})
    return sessions.get('a')
  }
  reload().send('Look', { files: [{ name: 'scan.pdf', url: `data:,${'x'.repeat(1000)}` }] })
  const store = reload()
  store.retry(store.getState().timeline.pending[0]!.id)
  expect(store.getState().timeline.pending).toMatchObject([
    { text: 'Look', phase: 'failed', error: { message: expect.stringContaining('scan.pdf') } },
  ])
})
