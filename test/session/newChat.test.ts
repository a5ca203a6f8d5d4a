// A chat that has just been opened is in no store yet. What is excused for that reason must not stay excused.
import { createSessionStore, type RunOptions } from 'turnline/core'
import { expect, it, onTestFinished } from 'vitest'
import type { Database } from '../../src/core/session/database.ts'
import { createPlace } from '../../src/core/session/place.ts'
import { docsStore, memoryDatabase, pass, startWorld } from './devices.ts'
import { lines } from '../support/records.ts'
import { aiSdkWire as wire } from '../versions/support.ts'

/** With no id, it is a new chat, as `<Chat>` opens one. */
async function page(options: Partial<RunOptions>, database?: Database, given?: string) {
  const transport = wire.transport({ url: '/chat', ...options })
  const id = given ?? (await transport.open!({ key: 'k', signal: new AbortController().signal }))
  const store = createSessionStore(transport, id, {
    place: { ...createPlace('', { storage: false }), database },
  })
  onTestFinished(store.signOut)
  store.subscribe(() => {})
  await pass()
  const ask = (text: string) => (store.send(text), pass(1000))
  return { ...store, id, ask, lines: () => lines(store.getState().timeline) }
}
const prompts = (messages: unknown[] = []) =>
  messages.map((m) => wire.lineOf(m as never)).filter((line) => line.startsWith('user'))

async function closedEarly(checksRevision: boolean) {
  const agent = startWorld(wire)
  const db = docsStore({ checksRevision })
  const options = { fetch: agent.fetch, load: db.load, save: db.save }
  const database = memoryDatabase()
  const laptop = await page(options, database)
  agent.next = 'partial'
  await laptop.ask('One')
  laptop.signOut() // The tab is killed: no last save.
  expect(db.row?.revision).toBe(1)
  agent.next = 'answer'
  await pass(200_000)
  return { db, options, id: laptop.id, reopen: () => page(options, database, laptop.id) }
}

it('a `load` that fails saves nothing over the history', async () => {
  const { db, options, id, reopen } = await closedEarly(false)
  const phone = await page(options, memoryDatabase(), id)
  for (const text of ['Two', 'Three', 'Four']) await phone.ask(text)
  phone.close()
  await pass(2000)
  expect(prompts(db.row?.messages)).toHaveLength(4)
  db.isLoadDown = true
  await reopen()
  await pass(1000)
  expect(prompts(db.row?.messages)).toHaveLength(4)
})

it('a store that checks `revision` does not get a deleted chat back', async () => {
  const { db, reopen } = await closedEarly(true)
  db.row = undefined
  await reopen()
  await pass(1000)
  expect(db.row).toBeUndefined()
})

it.each([true, false])(
  'the tab that opened a chat loads before it sends (revision checked: %s)',
  async (checksRevision) => {
    const agent = startWorld(wire)
    const db = docsStore({ checksRevision })
    let isRouteDown = true
    const fetch = (url: unknown, init?: RequestInit) =>
      isRouteDown ? Promise.resolve(new Response(null, { status: 503 })) : agent.fetch(url, init)
    const options = { fetch, load: async () => db.row && db.load(), save: db.save }
    const first = await page(options, memoryDatabase())
    await first.ask('One')
    first.discard(first.getState().timeline.pending[0]!.id)
    isRouteDown = false
    const second = await page(options, memoryDatabase(), first.id)
    for (const text of ['One', 'Two', 'Three']) await second.ask(text)
    second.close()
    await first.ask('Four')
    expect.soft(prompts(agent.requests.at(-1)?.messages), 'sent').toHaveLength(4)
    expect(prompts(db.row?.messages), 'stored').toHaveLength(4)
  },
)
