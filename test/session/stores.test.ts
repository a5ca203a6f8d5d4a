// Stores as apps really have them: that keep only messages, rename or lag, are written by the route too, or fail oddly.
import { readFileSync } from 'node:fs'
import { type Conversation, createSessionStore, localRecord, type SessionStore } from 'turnline/core'
import { describe, expect, it, vi } from 'vitest'
import { asFields } from '../../src/util/fields.ts'
import { asked, called, deferred, finish, returned, said, start } from '../ai-sdk/support.ts'
import { openTab } from '../support/live.ts'
import { agUiWire, aiSdkWire as wire, WIRES } from '../versions/support.ts'
import { copy, memoryDatabase, type Message, pass, startWorld, storeOf } from './devices.ts'

const all = (row: unknown) => row
const onlyMessages = (row: { messages: Message[] }) => row.messages
const FILE = { name: 'a.png', mediaType: 'image/png', url: 'data:image/png;base64,AAAA' }
const stored = (db: ReturnType<typeof storeOf>) => db.row?.messages.map(wire.lineOf)
const ask = [start('m'), called('c', 'deploy'), asked('c'), finish('tool-calls')]
const ran = [start('m'), returned('c'), ...said('Done'), finish()]
const approve = (tab: Pick<SessionStore, 'respond'>) =>
  Promise.all([tab.respond({ toolCallId: 'c', approved: true }).catch(() => {}), pass()])
const approvals = (agent: { requests: unknown[] }) =>
  agent.requests.filter((request) => JSON.stringify(request).includes('approval-responded')).length

it('413 retry: is not saved after sign-out', async () => {
  const agent = startWorld(wire)
  let user = 'ann'
  const savedAs: string[] = []
  const tab = await agent.open({
    load: () => undefined,
    async save() {
      savedAs.push(user)
      await new Promise((done) => setTimeout(done, 3000))
      return new Response(null, { status: savedAs.length === 1 ? 413 : 200 })
    },
  })
  tab.send('private', { files: [FILE] })
  await pass(500)
  tab.signOut()
  user = 'bob'
  await pass(10_000)
  expect(savedAs).toEqual(['ann'])
})

it('aborts a save that is under way at sign-out', async () => {
  const agent = startWorld(wire)
  const signals: AbortSignal[] = []
  const tab = await agent.open({ save: (_, signal) => new Promise(() => signals.push(signal)) })
  await tab.ask('private')
  expect(signals.map(({ aborted }) => aborted)).toEqual([false])
  tab.signOut()
  await pass(60_000)
  expect(signals.map(({ reason }) => reason?.name)).toEqual(['AbortError'])
})

it('erased original: another device’s later edit and turns are kept', async () => {
  const agent = startWorld(wire)
  const db = storeOf(onlyMessages)
  const a = await agent.open(db)
  await a.ask('password')
  await a.replace(0, 'clean')
  await a.show(0, 0)
  await a.erase(0)
  const b = await agent.open(db)
  await b.replace(0, 'edited on phone')
  await a.ask('laptop again')
  expect(JSON.stringify([a.records(), db.row?.messages])).toContain('edited on phone')
})

it('erased original: the route’s finished answer is taken', async () => {
  const agent = startWorld(wire)
  let row: Message[] = []
  agent.onFinish = (messages) => (row = messages)
  const a = await agent.open({ load: () => copy(row) })
  await a.ask('Q')
  await a.replace(0)
  await a.show(0, 0)
  await a.erase(0)
  agent.events = [
    start('run3'),
    { type: 'text-start', id: '0' },
    { type: 'text-delta', id: '0', delta: 'answer' },
  ]
  await a.replace(0, undefined, 'cut')
  agent.events = undefined
  await a.ask('next')
  expect(agent.asked()).toContain('text: answer 3. The end.')
})

it('erased edit: stays erased after a reload with `load` alone', async () => {
  const agent = startWorld(wire)
  let row: Message[] = []
  agent.onFinish = (messages) => (row = messages)
  const [options, database] = [{ load: () => copy(row) }, memoryDatabase()]
  const a = await agent.open(options, database)
  await a.ask('Q')
  await a.replace(0, 'secret')
  await a.erase(0)
  expect(a.lines()).toEqual(['user: Q', 'text: answer 1.'])
  a.close()
  const again = await agent.open(options, database)
  expect(again.lines()).toEqual(['user: Q', 'text: answer 1.'])
})

it('erased edit: stays erased when the route keeps `messages` and `save` keeps `records`', async () => {
  const agent = startWorld(wire)
  const row: { messages: Message[]; records?: readonly unknown[] } = { messages: [] }
  const options = { load: () => copy(row), save: (c: Conversation) => void (row.records = copy(c.records)) }
  const a = await agent.open(options)
  await a.ask('Q')
  await a.replace(0, 'secret')
  row.messages = [...agent.requests.at(-1)!.messages, wire.message('assistant', 'answer 2.')]
  await a.erase(0)
  await a.ask('next')
  expect(agent.asked()).toEqual(['user: Q', 'text: answer 1.', 'user: next'])
})

it('erased password: leaves another device of a messages store with revision', async () => {
  const agent = startWorld(wire)
  const db = storeOf(({ messages, revision }) => ({ messages, revision }))
  const a = await agent.open(db)
  await a.ask('password')
  const database = memoryDatabase()
  const b = await agent.open(db, database)
  await a.replace(0, 'clean')
  await a.show(0, 0)
  await a.erase(0)
  await b.ask('next')
  b.close()
  const again = await agent.open(db, database)
  expect([again.versions(), database.dump().includes('password')]).toEqual([['-', '-'], false])
})

it('deleted: one empty read does not destroy unsaved turns', async () => {
  const agent = startWorld(wire)
  const db = storeOf(all)
  let isDown = false
  const options = {
    // As with `const { data } = await supabase…; return data`, or `response.ok ? response.json() : undefined`.
    load: () => (isDown ? undefined : db.load()),
    save: (c: Conversation) => (isDown ? new Response(null, { status: 503 }) : db.save(c)),
  }
  const database = memoryDatabase()
  const a = await agent.open(options, database)
  await a.ask('One')
  agent.next = 'hang'
  a.send('Two')
  await pass()
  isDown = true
  agent.more([called('c', 'deploy'), returned('c')])
  await pass(1000)
  const status = a.timeline().status
  isDown = false
  a.close()
  const again = await agent.open(options, database)
  expect([status, again.lines()]).toEqual([undefined, expect.arrayContaining(['deploy succeeded: ok'])])
})

it('deleted: a chat opened with initialRecords is not saved again', async () => {
  const agent = startWorld(wire)
  const db = storeOf(all)
  const a = await agent.open(db)
  await a.ask('One')
  const b = await agent.open(db, undefined, copy(db.row!.records))
  db.row = undefined
  await b.ask('Two')
  expect(stored(db)).toBeUndefined()
})

it('deleted: a new chat that goes just after its first save is not saved again', async () => {
  const agent = startWorld(wire)
  let row: Conversation | undefined
  const transport = wire.transport({
    url: '/chat',
    fetch: agent.fetch,
    load: () => row ?? Promise.reject(Object.assign(new Error('Not found.'), { status: 404 })),
    save: (next) =>
      next.revision === (row?.revision ?? 0) + 1 ? (row = next) : new Response(null, { status: 409 }),
  })
  const tab = openTab(transport, await transport.open!({ key: 'k', signal: new AbortController().signal }))
  agent.next = 'partial'
  tab.send('One')
  await pass()
  expect(row).toBeDefined()
  row = undefined
  agent.more([finish()])
  await pass(5000)
  expect([row, tab.timeline().status]).toEqual([undefined, 'deleted'])
})

it('goes on past a database that is slow, and still gives it every row', async () => {
  const agent = startWorld(wire)
  const database = memoryDatabase()
  const slow = deferred<void>()
  const write: typeof database.write = (change) => slow.promise.then(() => database.write(change))
  const tab = await agent.open({}, { ...database, write })
  agent.events = [start(), called('c'), returned('c')]
  agent.next = 'hang'
  tab.send('Go')
  await pass(11_000)
  expect([tab.lines().at(-1), tab.getState().storageError?.code]).toEqual(['clock succeeded: ok', 'storage'])
  slow.resolve()
  await pass()
  expect(tab.getState().storageError).toBeUndefined()
  tab.signOut()
  expect((await agent.open({}, database)).lines()).toEqual(['user: Go', 'clock succeeded: ok'])
})

it('saves what it finds in the journal while a save is under way', async () => {
  const agent = startWorld(wire)
  const db = storeOf(all)
  const database = memoryDatabase()
  const slow = deferred<void>()
  const isLast = ({ records }: Conversation) => asFields(records.at(-1)).type === 'finish'
  const first = await agent.open(
    {
      load: db.load,
      save: (next) => (isLast(next) ? slow.promise.then(() => db.save(next)) : db.save(next)),
    },
    { ...database, isLasting: false },
  )
  agent.next = 'hang'
  first.send('One')
  await pass()
  agent.more([...said('Done'), finish()])
  await pass(3000)
  const second = await agent.open(
    { load: db.load, save: () => Promise.reject(new Error('Down.')) },
    { ...database, isLasting: false },
  )
  await second.ask('Two')
  second.signOut()
  // A command that changes nothing, but catches up first.
  await Promise.all([first.respond({ approved: true }).catch(() => {}), pass()])
  slow.resolve()
  await pass(1000)
  expect(stored(db)).toContain('user: Two')
})

it('does not copy a turn under a new version of a prompt that had got no reply', async () => {
  const agent = startWorld(wire)
  const db = storeOf(all)
  const laptop = await agent.open(db)
  await laptop.ask('One', 'fail')
  const phone = await agent.open({
    ...db,
    save: () => Promise.reject(new Error('Down.')),
    retry: { baseDelayMs: 1e9, maxDelayMs: 1e9 },
  })
  await phone.replace(0, undefined, 'partial')
  await laptop.ask('Two', 'partial')
  await phone.ask('Three')
  expect(JSON.stringify(phone.records()).match(/"text":"Two"/g)).toHaveLength(1)
})

it('keeps a result that was on its way into the journal at Stop', async () => {
  const agent = startWorld(wire)
  const database = memoryDatabase()
  const write: typeof database.write = (change) =>
    new Promise((done) => setTimeout(done, 1000)).then(() => database.write(change))
  const tab = await agent.open({}, { ...database, write })
  agent.next = 'hang'
  tab.send('Go')
  await pass(2000)
  agent.more([called('c'), returned('c')])
  await pass()
  await Promise.all([tab.cancel(), pass(3000)])
  expect([tab.lines(), tab.outcomes()]).toEqual([['user: Go', 'clock succeeded: ok'], ['cancelled']])
})

it('shows a result at Stop only once the journal has it', async () => {
  const agent = startWorld(wire)
  const database = memoryDatabase()
  const write: typeof database.write = (change) =>
    new Promise((done) => setTimeout(done, 500)).then(() => database.write(change))
  const tab = await agent.open({}, { ...database, write })
  agent.next = 'hang'
  tab.send('Go')
  await pass(2000)
  let wasStoredWhenShown: boolean | undefined
  tab.subscribe(() => {
    if (tab.lines().includes('clock succeeded: ok'))
      wasStoredWhenShown ??= database.dump().includes('tool-output-available')
  })
  agent.more([called('c'), returned('c')])
  await pass(50)
  await Promise.all([tab.cancel(), pass(3000)])
  expect([wasStoredWhenShown, tab.outcomes()]).toEqual([true, ['cancelled']])
})

it('initialRecords: catches up on opening', async () => {
  const agent = startWorld(wire)
  const db = storeOf(all)
  const a = await agent.open(db)
  await a.ask('One')
  const cached = copy(db.row!.records)
  await a.ask('Two')
  const b = await agent.open(db, memoryDatabase(), cached)
  await pass(60_000)
  expect(b.lines()).toEqual(a.lines())
})

it('save alone: opening a chat saves nothing', async () => {
  const agent = startWorld(wire)
  const db = storeOf(all)
  const database = memoryDatabase()
  const a = await agent.open({ save: db.save }, database)
  await a.ask('One')
  a.close()
  const phone = await agent.open({ save: db.save }, undefined, copy(db.row!.records))
  await phone.ask('Two')
  await agent.open({ save: db.save }, database)
  expect(stored(db)).toHaveLength(4)
})

it('skew: a device 3 minutes slow shows as running while its saves keep coming', async () => {
  const agent = startWorld(wire)
  const db = storeOf((row) => ({
    ...row,
    records: row.records.map((r) =>
      asFields(r).type === 'turnline.alive' ? { ...asFields(r), at: Number(asFields(r).at) - 180_000 } : r,
    ),
  }))
  const a = await agent.open({ load: () => copy(db.row), save: db.save })
  agent.next = 'partial'
  a.send('Go')
  await pass(1000)
  const b = await agent.open(db)
  await pass(20_000)
  const seen = b.outcomes()
  await b.ask('Meanwhile')
  expect([seen, agent.requests.length]).toEqual([['running'], 1])
})

it('skew: a regenerate on a slow device is not flipped back', async () => {
  const agent = startWorld(wire)
  const db = storeOf(all)
  const fast = await agent.open(db)
  await fast.ask('Q')
  vi.setSystemTime(Date.now() - 60_000)
  const slow = await agent.open(db)
  await slow.replace(0, 'Q edited')
  await slow.ask('Follow-up')
  vi.setSystemTime(Date.now() + 60_000)
  await fast.ask('Back on the laptop')
  expect(agent.asked()).toContain('user: Follow-up')
})

it('rewording: a route that redacts or enriches the stored prompt makes no version', async () => {
  const agent = startWorld(wire)
  let row: Message[] = []
  agent.onFinish = (messages) => (row = JSON.parse(JSON.stringify(messages).replaceAll('a@b.c', '[email]')))
  const a = await agent.open({ load: () => copy(row) })
  await a.ask('Write to a@b.c')
  await a.ask('Thanks')
  expect(a.versions()).toEqual(['-', '-'])
})

it('window: a store that renames and gives the last 4 messages keeps the turns on screen', async () => {
  const agent = startWorld(wire)
  const db = storeOf(({ messages }) => messages.map((m, i) => ({ ...m, id: `db${i}` })).slice(-4))
  const a = await agent.open(db)
  for (const text of ['1', '2', '3', '4']) await a.ask(text)
  expect([a.prompts().map(({ text }) => text), a.versions()]).toEqual([
    ['1', '2', '3', '4'],
    ['-', '-', '-', '-'],
  ])
})

it('renaming route that stores only finished turns: a Stop makes no version', async () => {
  const agent = startWorld(wire)
  const row: Message[] = []
  agent.onFinish = (messages) =>
    row.push(...messages.slice(-2).map((m, i) => ({ ...m, id: `db${row.length + i}` })))
  const a = await agent.open({ load: () => copy(row) })
  await a.ask('1')
  await a.ask('2', 'partial')
  await a.ask('3')
  expect([a.prompts().map(({ text }) => text), a.versions()]).toEqual([
    ['1', '2', '3'],
    ['-', '-', '-'],
  ])
})

it('appending route: a regenerate shows one turn', async () => {
  const agent = startWorld(wire)
  const row: Message[] = []
  agent.onFinish = (messages) =>
    row.push(...messages.slice(-2).filter((m) => !row.some(({ id }) => id === m.id)))
  const a = await agent.open({ load: () => copy(row) })
  await a.ask('Q')
  await a.replace(0)
  expect([a.lines(), a.versions()]).toEqual([['user: Q', 'text: answer 2.'], ['2/2']])
})

it('appending route: an edit is not undone', async () => {
  const agent = startWorld(wire)
  const row: Message[] = []
  agent.onFinish = (messages) =>
    row.push(...messages.slice(-2).filter((m) => !row.some(({ id }) => id === m.id)))
  const a = await agent.open({ load: () => copy(row) })
  await a.ask('Q')
  await a.replace(0, 'Q edited')
  expect([a.lines(), a.versions()]).toEqual([['user: Q edited', 'text: answer 2.'], ['2/2']])
})

it('route and records: a regenerate finished while the page was away makes two versions, not three', async () => {
  const agent = startWorld(wire)
  const row: { messages: Message[]; records?: unknown[] } = { messages: [] }
  const options = { load: () => copy(row), save: (c: Conversation) => void Object.assign(row, copy(c)) }
  const a = await agent.open(options)
  await a.ask('Q')
  agent.next = 'hang'
  a.send('Q', { replaces: a.prompts()[0]!.messageId })
  await pass()
  a.close()
  await pass()
  row.messages = [...agent.requests.at(-1)!.messages, wire.message('assistant', 'answer 2.')]
  const again = await agent.open(options)
  expect([again.lines(), again.versions()]).toEqual([['user: Q', 'text: answer 2.'], ['2/2']])
})

describe('approvals', () => {
  it('messages store: a stale device does not approve a call of a version that was regenerated and approved', async () => {
    const agent = startWorld(wire)
    const db = storeOf(({ messages, revision }) => ({ messages, revision }))
    const a = await agent.open(db)
    agent.events = ask
    await a.ask('Deploy')
    const b = await agent.open(db)
    agent.events = ran
    await Promise.all([b.respond({ toolCallId: 'c', approved: true }), pass()])
    agent.events = undefined
    await b.replace(0, 'Thanks, now something else')
    agent.events = ran
    await Promise.all([a.respond({ toolCallId: 'c', approved: true }).catch(() => {}), pass()])
    await a.show(0, 0)
    await Promise.all([a.respond({ toolCallId: 'c', approved: true }).catch(() => {}), pass()])
    expect(agent.requests.filter((r) => JSON.stringify(r).includes('approval-responded'))).toHaveLength(1)
  })

  it('messages store: a stale device cannot approve once the other has approved and gone on', async () => {
    const agent = startWorld(wire)
    const db = storeOf(onlyMessages)
    const a = await agent.open(db)
    agent.events = ask
    await a.ask('Deploy')
    const b = await agent.open(db)
    agent.events = ran
    await Promise.all([b.respond({ toolCallId: 'c', approved: true }), pass()])
    agent.events = undefined
    await b.ask('Thanks')
    await a.ask('And on the laptop')
    await Promise.all([a.respond({ toolCallId: 'c', approved: true }).catch(() => {}), pass(2000)])
    expect([a.lines(), JSON.stringify(db.row!.messages).includes('Done')]).toEqual([
      expect.arrayContaining(['deploy succeeded: ok', 'text: Done']),
      true,
    ])
  })
})

describe.each(WIRES)('$name', (wire) => {
  it('messages store: a device that saw half a turn does not save that half over the whole', async () => {
    const agent = startWorld(wire)
    const db = storeOf(({ messages, revision }) => ({ messages, revision }))
    const a = await agent.open(db)
    agent.next = 'partial'
    a.send('One')
    await pass(4000)
    const b = await agent.open(db)
    agent.more([...wire.say('second', 'THE REST'), ...wire.finish('run1', 1)])
    await pass(3000)
    await a.ask('Two')
    await b.ask('Three')
    expect(JSON.stringify(db.row!.messages)).toContain('THE REST')
  })

  it('dropFiles: a messages store does not get the file back from another device', async () => {
    const agent = startWorld(wire)
    const db = storeOf(({ messages, revision }) => ({ messages, revision }))
    const a = await agent.open(db)
    a.send('Look', { files: [FILE] })
    await pass()
    const b = await agent.open(db)
    await Promise.all([a.dropFiles(), pass()])
    expect(JSON.stringify(db.row!.messages)).not.toContain('AAAA')
    await b.ask('Next')
    expect(JSON.stringify(db.row!.messages)).not.toContain('AAAA')
  })

  it('messages store: an edit of an earlier answer on the server survives the next send', async () => {
    const agent = startWorld(wire)
    const db = storeOf(({ messages, revision }) => ({ messages, revision }))
    const a = await agent.open(db)
    await a.ask('One')
    db.row!.messages.push(wire.message('assistant', 'A human agent has joined.'))
    db.row = { ...db.row!, revision: db.row!.revision + 1 }
    await a.ask('Two')
    expect(JSON.stringify(db.row!.messages)).toContain('human agent')
  })
})

it('AG-UI: state that the store has changed reaches the next request', async () => {
  const agent = startWorld(agUiWire)
  const db = storeOf(({ messages, state, revision }) => ({ messages, state, revision }))
  const a = await agent.open(db)
  await a.ask('One')
  db.row = { ...db.row!, state: { n: 2 }, revision: db.row!.revision + 1 }
  await a.ask('Two')
  expect(agent.requests.at(-1)!.state).toEqual({ n: 2 })
})

describe.each([
  ['ai-sdk', wire],
  ['ag-ui', agUiWire],
] as const)('released %s', (name, wire) => {
  it.each([0, 1, -1])('two devices edit and erase turn %i', async (at) => {
    const agent = startWorld(wire)
    const db = storeOf(all)
    db.row = JSON.parse(readFileSync(`test/released/0e41013/${name}-conversation.json`, 'utf8')).conversation
    const a = await agent.open(db)
    expect(db.saves).toBe(0)
    await Promise.all([a.cancel(), pass()])
    const b = await agent.open(db)
    const turn = at < 0 ? a.prompts().length - 1 : at
    const old = a.prompts()[turn]!.text
    await a.replace(turn, 'edited')
    while (a.versions()[turn] !== '-') {
      await a.show(turn, 0)
      await a.erase(turn)
    }
    await b.ask('next')
    await a.ask('last')
    const c = await agent.open(db)
    expect([c.lines(), c.versions()]).toEqual([a.lines(), a.versions()])
    expect(
      c
        .prompts()
        .slice(turn)
        .map(({ text }) => text),
    ).toEqual(['edited', 'next', 'last'])
    expect(JSON.stringify(db.row)).not.toContain(old)
  })
})

/** The phone has approved a call that the laptop still offers. */
async function approveOnPhone() {
  const agent = startWorld(wire)
  const db = storeOf(all)
  const laptop = await agent.open(db)
  agent.events = ask
  await laptop.ask('Deploy')
  const phone = await agent.open(db)
  agent.events = ran
  await approve(phone)
  return { agent, db, laptop, phone }
}

it('records: an erased approval is not offered again', async () => {
  const { agent, laptop, phone } = await approveOnPhone()
  await phone.erase(0)
  await approve(laptop)
  expect(approvals(agent)).toBe(1)
})

it('load alone: an approval whose stream was cut is not offered after a reload', async () => {
  const agent = startWorld(wire)
  let row: Message[] = []
  const [options, database] = [{ load: () => copy(row) }, memoryDatabase()]
  const a = await agent.open(options, database)
  agent.events = ask
  await a.ask('Deploy')
  row = [
    ...agent.requests[0]!.messages,
    {
      id: 'm',
      role: 'assistant',
      parts: [
        {
          type: 'tool-deploy',
          toolCallId: 'c',
          input: {},
          state: 'approval-requested',
          approval: { id: 'a-c' },
        },
      ],
    },
  ]
  a.close()
  const b = await agent.open(options, database)
  agent.events = [start('m')]
  agent.next = 'hang'
  await approve(b)
  b.close()
  const c = await agent.open(options, database)
  await approve(c)
  expect(approvals(agent)).toBe(1)
})

it('Stop while `load` hangs frees the next message', async () => {
  const agent = startWorld(wire)
  const db = storeOf(all)
  let hangs = false
  const a = await agent.open({ save: db.save, load: () => (hangs ? new Promise(() => {}) : db.load()) })
  await a.ask('One')
  hangs = true
  await a.ask('Two', 'hang')
  hangs = false
  await a.ask('Three')
  await pass(3000)
  expect(agent.asked()?.at(-1)).toBe('user: Three')
})

it('a 20 s outage of `save` does not leave a turn failed on another device', async () => {
  const agent = startWorld(wire)
  const db = storeOf(all)
  let isDown = false
  const a = await agent.open({
    load: db.load,
    save: (c) => (isDown ? new Response(null, { status: 503 }) : db.save(c)),
  })
  agent.next = 'partial'
  a.send('Go')
  await pass(4000)
  const b = await agent.open(db)
  isDown = true
  await pass(20_000)
  isDown = false
  agent.more([...said('rest'), finish()])
  await pass(60_000)
  expect(b.outcomes()).toEqual(a.outcomes())
})

it('load alone: a chat that the route stored just after the run, and that was then deleted, is gone', async () => {
  const agent = startWorld(wire)
  let row: Message[] = []
  agent.onFinish = (messages) => setTimeout(() => (row = messages), 50)
  const database = memoryDatabase()
  const options = { load: () => copy(row) }
  const a = await agent.open(options, database)
  await a.ask('private')
  await pass(5000)
  a.close()
  row = []
  const again = await agent.open(options, database)
  expect(again.lines()).toEqual([])
})

it('load fails: a 404 and then 503s do not save over the history', async () => {
  startWorld(wire)
  const db = storeOf(all)
  db.row = {
    sessionId: 's',
    revision: 7,
    records: [],
    messages: [wire.message('user', 'old'), wire.message('assistant', 'history')],
  }
  let loads = 0
  const transport = wire.transport({
    url: '/x',
    save: db.save,
    load: () => {
      throw new Error(loads++ ? 'status 503' : 'status 404')
    },
    fetch: async () =>
      new Response('data: {"type":"finish"}\n\n', { headers: { 'content-type': 'text/event-stream' } }),
  })
  const store = createSessionStore(transport, 's')
  store.send('queued')
  await pass(1000)
  store.signOut()
  expect(JSON.stringify(db.row)).toContain('history')
})

it('records: a message on a device that still shows an answered approval catches up and leaves', async () => {
  const { agent, db, laptop } = await approveOnPhone()
  agent.events = undefined
  const loads = db.loads
  await laptop.ask('Next')
  await pass(600_000)
  expect([laptop.chips(), laptop.outcomes(), db.loads > loads]).toEqual([
    [],
    ['succeeded', 'succeeded'],
    true,
  ])
})

it.each(['queued', 'sending', 'undelivered', 'failed'] as const)(
  'a message that the history has is no longer shown as %s',
  async (phase) => {
    const agent = startWorld(wire)
    const db = storeOf(all)
    const killed = await agent.open(db)
    killed.send('One', { key: 'one' })
    await pass()
    // A tab that is killed as its send is answered leaves the message behind, and a merge puts that after the prompt.
    const message = { id: 'one', text: 'One', delivery: 'follow-up', phase } as const
    const other = await agent.open(db, undefined, [localRecord('pending', { message })])
    expect([other.lines(), other.chips()]).toEqual([['user: One', 'text: answer 1.'], []])
    expect(agent.requests).toHaveLength(1)
  },
)

it('a deletion whose response is lost is not reported as failed', async () => {
  const agent = startWorld(wire)
  const db = storeOf(all)
  let losesResponse = false
  async function save(conversation: Conversation) {
    db.save(conversation)
    if (!losesResponse) return
    losesResponse = false
    throw new TypeError('Failed to fetch')
  }
  const tab = await agent.open({ load: db.load, save })
  await tab.ask('secret')
  await tab.replace(0, 'clean')
  await tab.show(0, 0)
  losesResponse = true
  await tab.erase(0)
  expect([tab.lines(), tab.versions()]).toEqual([['user: clean', 'text: answer 2.'], ['-']])
  expect(JSON.stringify(db.row)).not.toContain('secret')
})

it('with a scope alone, an approval that the journal refuses does not run twice', async () => {
  const agent = startWorld(wire)
  const rows = memoryDatabase()
  let isFull = false
  const write: typeof rows.write = (change) =>
    isFull && change.put ? Promise.reject(new DOMException('Full', 'QuotaExceededError')) : rows.write(change)
  const tab = await agent.open({}, { ...rows, write })
  agent.events = ask
  await tab.ask('Deploy')
  isFull = true
  agent.events = ran
  const refusal = tab.respond({ toolCallId: 'c', approved: true }).catch((error) => error.code)
  await pass()
  expect([await refusal, tab.outcomes(), approvals(agent)]).toEqual(['not_saved', ['awaiting-approval'], 0])
  tab.close()
  isFull = false
  const reloaded = await agent.open({}, { ...rows, write })
  await approve(reloaded)
  expect([reloaded.outcomes(), approvals(agent)]).toEqual([['succeeded'], 1])
})

it('with a scope alone, an approval is acted on where the journal has never had the pause', async () => {
  const agent = startWorld(wire)
  const write = () => Promise.reject(new DOMException('Full', 'QuotaExceededError'))
  const tab = await agent.open({}, { ...memoryDatabase(), write })
  agent.events = ask
  await tab.ask('Deploy')
  agent.events = ran
  await approve(tab)
  expect([tab.outcomes(), approvals(agent)]).toEqual([['succeeded'], 1])
})

/** What tabs tell each other waits until the test delivers it, to the tab that opened last. */
function slowChannel() {
  const channels: EventTarget[] = []
  const delayed: unknown[] = []
  class SlowChannel extends EventTarget {
    constructor() {
      super()
      channels.push(this)
    }
    postMessage = (data: unknown) => delayed.push(data)
    close() {}
  }
  vi.stubGlobal('BroadcastChannel', SlowChannel)
  return {
    take: () => delayed.splice(0),
    deliver(messages: unknown[]) {
      for (const data of messages) channels.at(-1)?.dispatchEvent(new MessageEvent('message', { data }))
      return pass()
    },
  }
}

it('records: a tab that rows have moved to an older version goes back when it next loads', async () => {
  const agent = startWorld(wire)
  const channel = slowChannel()
  const db = storeOf(all)
  const database = memoryDatabase()
  const first = await agent.open(db, database)
  await first.ask('One')
  await first.replace(0, 'Edited')
  channel.take()
  await first.show(0, 0)
  const lateRows = channel.take()
  await (await agent.open(db)).show(0, 1)
  const second = await agent.open(db, database)
  await channel.deliver(lateRows)
  await second.ask('Next')
  expect(second.prompts().map(({ text }) => text)).toEqual(['Edited', 'Next'])
})

it('messages: a tab’s rows that come late do not bring back an approval that has been acted on', async () => {
  const agent = startWorld(wire)
  const channel = slowChannel()
  const db = storeOf(({ messages, revision }) => ({ messages, revision }))
  const database = memoryDatabase()
  const first = await agent.open(db, database)
  agent.events = ask
  await first.ask('Deploy')
  const lateRows = channel.take()
  agent.events = ran
  await approve(await agent.open(db))
  const second = await agent.open(db, database)
  await channel.deliver(lateRows)
  expect(second.outcomes()).toEqual(['succeeded'])
  await approve(second)
  expect(approvals(agent)).toBe(1)
})

it.each(['nothing', 'a turn of its own'])(
  'messages: a turn that only the journal has is kept, though another device has saved %s since',
  async (added) => {
    const agent = startWorld(wire)
    const db = storeOf(({ messages, revision }) => ({ messages, revision }))
    await (await agent.open(db)).ask('One')
    const database = memoryDatabase()
    const killed = await agent.open({ ...db, save: () => new Promise(() => {}) }, database)
    await killed.ask('Two')
    killed.signOut()
    if (added !== 'nothing') await (await agent.open(db)).ask('Three')
    const reopened = await agent.open(db, database)
    await pass(2000)
    expect(JSON.stringify(reopened.records())).toContain('"Two"')
    expect(JSON.stringify(db.row?.messages) + database.dump()).toContain('Two')
  },
)
