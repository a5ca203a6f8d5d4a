import { readFileSync } from 'node:fs'
import { agUi, toAgUiMessages } from 'turnline/ag-ui'
import { aiSdk, toUIMessages } from 'turnline/ai-sdk'
import { buildTimeline, type Conversation, localRecord } from 'turnline/core'
import { describe, expect, it, onTestFinished } from 'vitest'
import { assistant, call, interrupted, result, run, snapshot, started, user } from '../ag-ui/support.ts'
import { agUiWire, aiSdkWire, startAgent, type Wire, WIRES } from './support.ts'

async function start(wire: Wire, stored?: Partial<Conversation>) {
  const agent = await startAgent(wire)
  agent.stored = stored
  const tab = await agent.open()
  onTestFinished(() => {
    tab.close()
    agent.close()
  })
  return { agent, tab }
}

const TWO_TURNS = ['user: One', 'text: answer 1', 'user: Two', 'text: answer 2']

async function withTwoTurns(wire: Wire) {
  const { agent, tab } = await start(wire)
  await tab.ask('One')
  await tab.ask('Two')
  return { agent, tab }
}

describe.each(WIRES)('on $name', (wire) => {
  it.each(['fail', 'hang'] as const)(
    'keeps the saved messages while a new version has no output: %s',
    async (how) => {
      const { agent, tab } = await withTwoTurns(wire)
      await tab.replace(0, 'Other', how)
      expect([tab.lines(), tab.versions()]).toEqual([['user: Other'], ['2/2']])
      await expect.poll(() => JSON.stringify(agent.stored?.records)).toMatch(/Overloaded|turnline.cancel/)
      expect(agent.storedLines()).toEqual(TWO_TURNS)

      await tab.replace(0)
      await expect.poll(agent.storedLines).toEqual(['user: Other', 'text: answer 4'])
      await tab.show(0, 0)
      await expect.poll(agent.storedLines).toEqual(TWO_TURNS)
    },
  )

  it('keeps the later turns when an old regenerate that failed is retried', async () => {
    const { tab } = await start(wire)
    await tab.ask('One')
    await tab.replace(0, undefined, 'refuse')
    await tab.ask('Two')
    await tab.settle(() => tab.retry(tab.timeline().pending[0]!.id), 'answer')
    expect([tab.lines(), tab.versions()]).toEqual([['user: One', 'text: answer 4'], ['2/2']])
    await tab.show(0, 0)
    expect(tab.lines()).toEqual(['user: One', 'text: answer 1', 'user: Two', 'text: answer 3'])
  })

  it('retries an edit whose prompt is in a version that is no longer shown', async () => {
    const { agent, tab } = await withTwoTurns(wire)
    await tab.replace(1, 'Two again', 'refuse')
    await tab.replace(0, 'Other')
    await tab.settle(() => tab.retry(tab.timeline().pending[0]!.id), 'answer')
    expect(agent.lastRequest()).toEqual(['user: One', 'text: answer 1', 'user: Two again'])
    expect(tab.versions()).toEqual(['1/2', '2/2'])
  })

  it('sends an edit that failed and was taken back as an edit, with its files', async () => {
    const { tab } = await withTwoTurns(wire)
    const files = [{ name: 'a.png', mediaType: 'image/png', url: 'data:image/png;base64,AA==' }]
    await tab.settle(() => tab.send('Uno', { files, replaces: tab.timeline().items[0]!.messageId }), 'refuse')
    tab.edit(tab.timeline().pending[0]!.id)
    tab.setDraft(`${tab.getDraft()}!`)
    await tab.ask(tab.getDraft())
    expect([tab.timeline().items[0], tab.versions()]).toMatchObject([{ text: 'Uno!', files }, ['2/2']])
    await tab.ask('Uno!')
    expect(tab.versions()).toEqual(['2/2', undefined])
  })

  it('does not take other words for the edit that is in the draft', async () => {
    const { tab } = await withTwoTurns(wire)
    await tab.replace(0, 'Uno', 'refuse')
    tab.edit(tab.timeline().pending[0]!.id)
    await tab.ask('A suggestion')
    tab.setDraft('')
    tab.setDraft('Something new')
    await tab.ask('Something new')
    expect(tab.versions()).toEqual([undefined, undefined, undefined, undefined])
  })

  it('brings a version back if it could not be erased from storage, to be deleted again', async () => {
    const { agent, tab } = await withTwoTurns(wire)
    await tab.ask('hunter2')
    await expect.poll(agent.storedLines).toContain('text: answer 3')
    const before = tab.timeline()
    agent.saveFails = true
    await expect(tab.erase(2)).rejects.toMatchObject({ code: 'not_saved' })
    expect(tab.timeline()).toEqual(before)
    agent.saveFails = false
    await tab.erase(2)
    expect(JSON.stringify(agent.stored)).not.toContain('hunter2')
  })

  it('refuses a version that does not exist, and any change while a turn runs', async () => {
    const { agent, tab } = await withTwoTurns(wire)
    await tab.replace(0)
    for (const index of [2, -1, 0.5, NaN])
      await expect(tab.show(0, index)).rejects.toMatchObject({ code: 'not_found' })
    await expect(tab.deleteVersion('no such turn')).rejects.toMatchObject({ code: 'not_found' })
    agent.next = 'partial'
    tab.send('More')
    await expect(tab.show(0, 0)).rejects.toMatchObject({ code: 'session_busy' })
    await expect.poll(() => tab.lines().length).toBe(4)
    await expect(tab.erase(0)).rejects.toMatchObject({ code: 'session_busy' })
  })

  it('keeps the identity of the items before a switch', async () => {
    const { tab } = await withTwoTurns(wire)
    await tab.replace(1)
    const before = tab.timeline()
    await tab.show(1, 0)
    expect(tab.timeline().items.map((item, index) => item === before.items[index])).toEqual([
      true,
      true,
      false,
      false,
    ])
    expect(tab.timeline().turns[0]).toBe(before.turns[0])
  })
})

it('keeps the saved messages when a new version fails after a status, or when a failed one is only looked at', async () => {
  const { agent, tab } = await withTwoTurns(aiSdkWire)
  agent.events = [{ type: 'start' }, { type: 'data-status', data: 'Thinking' }, ...aiSdkWire.fail]
  await tab.replace(0, 'Other')
  await expect.poll(() => JSON.stringify(agent.stored?.records)).toContain('Overloaded')
  expect(agent.storedLines()).toEqual(TWO_TURNS)

  await tab.show(0, 0)
  await tab.ask('Three')
  agent.events = undefined
  await tab.replace(2)
  await tab.show(2, 0)
  await expect.poll(() => agent.stored?.records?.at(-1)).toMatchObject({ type: 'turnline.show' })
  expect(agent.storedLines()).toEqual([...TWO_TURNS, 'user: Three', 'text: answer 5'])
})

it('erases a turn of messages that were stored without ids', async () => {
  const messages = ['A', 'B'].map((text) => ({ role: 'user', parts: [{ type: 'text', text }] }))
  const { agent, tab } = await start(aiSdkWire, { messages })
  await tab.erase(1)
  expect(agent.storedLines()).toEqual(['user: A'])
})

describe('on AG-UI', () => {
  /** The second version of the first turn waits for an approval. */
  async function withPausedVersion() {
    const { agent, tab } = await start(agUiWire)
    await tab.ask('One')
    agent.events = [started(), ...call('c'), interrupted({ id: 'i', toolCallId: 'c' })]
    await tab.replace(0, 'Pay')
    agent.events = undefined
    return { agent, tab }
  }
  const CANCELLED = [{ interruptId: 'i', status: 'cancelled' }]

  it('leaves a queued message to the user at a switch, and cancels the pause once a turn starts elsewhere', async () => {
    const { agent, tab } = await withPausedVersion()
    tab.send('Then mail the receipt')
    await tab.show(0, 0)
    expect(tab.timeline().pending).toMatchObject([{ phase: 'undelivered' }])
    tab.discard(tab.timeline().pending[0]!.id)
    await tab.ask('Two')
    expect([agent.requests.length, agent.requests[2]?.resume, tab.lines().length]).toEqual([3, CANCELLED, 4])
    await tab.show(0, 1)
    expect(tab.timeline().turns).toMatchObject([{ outcome: 'cancelled' }])
  })

  it('cancels the interrupt of a version that was erased, once', async () => {
    const { agent, tab } = await withPausedVersion()
    await tab.erase(0)
    await tab.ask('Two')
    await tab.erase(1)
    await tab.ask('Three')
    expect(agent.requests.slice(2).map(({ resume }) => resume)).toEqual([CANCELLED, undefined])
    expect(tab.timeline().diagnostics).toEqual([])
  })

  it('keeps a denial in the saved messages, and out of requests', async () => {
    const { agent, tab } = await withPausedVersion()
    agent.events = run(result('c', 'Not allowed'))
    await tab.respond({ approved: false })
    await expect.poll(() => agent.stored?.messages?.length).toBe(3)
    agent.stored = { messages: agent.stored?.messages }
    const reloaded = await agent.open()
    onTestFinished(reloaded.close)
    expect(reloaded.lines()).toEqual(['user: Pay', 'find denied: Not allowed'])
    expect(JSON.stringify(agent.requests.map(({ messages }) => messages))).not.toContain('denied')
  })

  it('switches both ways in a released log whose server renamed the prompt', async () => {
    const turn = (text: string, messageId: string) => [
      localRecord('prompt', { text, messageId, pendingId: text }),
      localRecord('run', { runId: text }),
      ...run(snapshot(user('db', text), assistant(`to ${text}`, 'Hi'))),
    ]
    const rewind = localRecord('rewind', { turnId: 'turn-1', messageId: 'db' })
    const { tab } = await start(agUiWire, { records: [...turn('A', 'mine'), rewind, ...turn('B', 'db')] })
    await tab.show(0, 0)
    expect([tab.lines()[0], tab.versions()]).toEqual(['user: A', ['1/2']])
    await tab.show(0, 1)
    expect([tab.lines()[0], tab.versions()]).toEqual(['user: B', ['2/2']])
  })

  it('counts a patch to an earlier turn’s activity once after a regenerate', async () => {
    const { agent, tab } = await start(agUiWire)
    const activity = { messageId: 'plan', activityType: 'plan' }
    agent.extra = () => [{ type: 'ACTIVITY_SNAPSHOT', ...activity, content: { steps: [] } }]
    await tab.ask('One')
    agent.extra = () => [
      { type: 'ACTIVITY_DELTA', ...activity, patch: [{ op: 'add', path: '/steps/-', value: 1 }] },
    ]
    await tab.ask('Two')
    await tab.replace(1)
    expect(tab.timeline().items[2]).toMatchObject({ notice: { value: { steps: [1] } } })
  })

  it('gives each version its own state', async () => {
    const { agent, tab } = await start(agUiWire)
    agent.extra = () => [{ type: 'STATE_SNAPSHOT', snapshot: { run: agent.requests.length } }]
    await tab.ask('One')
    await tab.ask('Two')
    await tab.replace(1)
    expect([agent.requests.at(-1)?.state, tab.timeline().state]).toEqual([{ run: 1 }, { run: 3 }])
    await tab.show(1, 0)
    expect(tab.timeline().state).toEqual({ run: 2 })
  })

  it('edits and erases a turn that only the server’s snapshot has told', async () => {
    const { agent, tab } = await start(agUiWire)
    const older = ['A', 'B'].flatMap((text) => [
      agUiWire.message('user', text),
      agUiWire.message('assistant', `${text}!`),
    ])
    agent.extra = ({ messages }) => [{ type: 'MESSAGES_SNAPSHOT', messages: [...older, ...messages] }]
    await tab.ask('C')
    agent.extra = () => []
    await tab.replace(1, 'B2')
    expect(agent.lastRequest()).toEqual(['user: A', 'text: A!', 'user: B2'])
    expect([tab.lines(), tab.versions()]).toEqual([
      ['user: A', 'text: A!', 'user: B2', 'text: answer 2'],
      [undefined, '2/2'],
    ])
    await tab.show(1, 0)
    expect(tab.lines()).toEqual(['user: A', 'text: A!', 'user: B', 'text: B!', 'user: C'])
    await tab.erase(1)
    expect([tab.lines(), tab.versions()]).toEqual([
      ['user: A', 'text: A!', 'user: B2', 'text: answer 2'],
      [undefined, undefined],
    ])
    expect(JSON.stringify(agent.stored)).not.toMatch(/"B!?"|"C"|answer 1/)
  })
})

describe.each([
  ['ag-ui', agUiWire, agUi, toAgUiMessages],
  ['ai-sdk', aiSdkWire, aiSdk, toUIMessages],
] as const)('a released %s conversation with rewinds', (name, wire, dialect, toMessages) => {
  const file = new URL(`../released/0e41013/${name}-conversation.json`, import.meta.url)
  const { conversation } = JSON.parse(readFileSync(file, 'utf8')) as { conversation: Conversation }

  it('reads as forks, to the messages that were saved with it', () => {
    const { turns } = buildTimeline(conversation.records, dialect)
    expect(turns.map(({ versions }) => versions)).toEqual([
      undefined,
      { index: 2, count: 3 },
      undefined,
      undefined,
    ])
    expect(JSON.parse(JSON.stringify(toMessages(conversation.records)))).toEqual(conversation.messages)
  })

  it('brings back the turns that were rewound, and can erase them', async () => {
    const { agent, tab } = await start(wire, conversation)
    const ids = tab.timeline().turns.map(({ id }) => id)
    await tab.show(1, 1)
    expect(tab.lines().slice(2)).toEqual([
      'user: Second',
      'text: invoice answer 3',
      'user: Third',
      'text: invoice answer 4',
    ])
    await tab.erase(1)
    expect([tab.lines().slice(2), tab.versions()]).toEqual([
      ['user: Second', 'text: invoice answer 2'],
      [undefined, '1/2'],
    ])
    expect(JSON.stringify(agent.stored)).not.toContain('Third')
    await tab.show(1, 1)
    expect(tab.timeline().turns).toMatchObject(ids.map((id) => ({ id })))
    expect(tab.lines().at(-1)).toBe('pay awaiting-approval')
  })
})
