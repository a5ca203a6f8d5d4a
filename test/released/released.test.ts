// What a released version wrote must go on opening. Each file holds what that version showed, as `expected`.
import { readFileSync } from 'node:fs'
import { agUiTransport } from 'turnline/ag-ui'
import { aex, aexTransport } from 'turnline/aex'
import { aiSdkTransport } from 'turnline/ai-sdk'
import {
  buildTimeline,
  type Conversation,
  createSessions,
  type Item,
  readLog,
  type SessionsOptions,
  type SessionStore,
  type Timeline,
  type Transport,
} from 'turnline/core'
import { nah, nahTransport } from 'turnline/nah'
import { describe, expect, it, onTestFinished, vi } from 'vitest'

interface Summary {
  readonly outline: string[]
  readonly outcomes: string[]
}

interface LogFile {
  readonly records: unknown[]
  readonly expected: Summary
}

interface ConversationFile {
  readonly conversation: Conversation
  readonly expected: Summary
}

interface StorageFile {
  readonly scope: string
  readonly sessionId: string
  readonly entries: Record<string, string>
  readonly expected: { readonly draft: string; readonly pending: string[] }
}

function readReleased(name: string): unknown {
  return JSON.parse(readFileSync(new URL(`0e41013/${name}.json`, import.meta.url), 'utf8'))
}

function lineOf(item: Item): string {
  if (item.kind === 'tool') return `${item.name}:${item.status}`
  if (item.kind === 'notice') return `notice:${item.notice.type}`
  return `${item.kind}:${item.text}`
}

function summarize({ items, turns }: Timeline): Summary {
  return { outline: items.map(lineOf), outcomes: turns.map((turn) => turn.outcome) }
}

function open(transport: Transport, sessionId: string, options: SessionsOptions): SessionStore {
  const sessions = createSessions(transport, options)
  onTestFinished(() => sessions.close())
  const store = sessions.get(sessionId)
  store.subscribe(() => {})
  return store
}

/** A server that never answers, so that all that shows has come from the file. */
const silentServer = () => vi.fn<typeof fetch>(() => new Promise(() => {}))

describe.each([
  ['aex-log', aex],
  ['nah-log', nah],
])('%s', (name, dialect) => {
  const { records, expected } = readReleased(name) as LogFile

  it.each([
    ['JSON Lines', records.map((record) => JSON.stringify(record)).join('\n')],
    ['a JSON array', JSON.stringify(records, null, 2)],
  ])('opens from %s to the conversation that it was', (_, text) => {
    const log = readLog(text)
    const timeline = buildTimeline(log.records, dialect)
    expect(log.problems).toEqual([])
    expect(summarize(timeline)).toEqual(expected)
    expect(timeline.diagnostics).toEqual([])
  })
})

describe.each([
  ['ag-ui-conversation', agUiTransport],
  ['ai-sdk-conversation', aiSdkTransport],
])('%s', (name, createTransport) => {
  const { conversation, expected } = readReleased(name) as ConversationFile

  async function load(saved: Partial<Conversation>): Promise<Timeline> {
    const fetch = silentServer()
    const transport = createTransport({ url: '/agent', fetch, load: () => saved })
    const store = open(transport, conversation.sessionId, { storage: false })
    await expect.poll(() => store.getState().connection).toBe('live')
    expect(fetch).not.toHaveBeenCalled()
    return store.getState().timeline
  }

  it('loads from its records to the conversation that it was', async () => {
    const timeline = await load(conversation)
    expect(summarize(timeline)).toEqual(expected)
    expect(timeline.diagnostics).toEqual([])
  })

  it('loads from its messages alone to the same prompts and texts', async () => {
    const isSpoken = (line: string) => /^(user|text):/.test(line)
    const { outline } = summarize(await load({ messages: conversation.messages }))
    expect(outline.filter(isSpoken)).toEqual(expected.outline.filter(isSpoken))
  })
})

describe.each([
  ['aex-storage', () => aexTransport({ baseUrl: '/agent', fetch: silentServer() })],
  ['nah-storage', () => nahTransport({ url: '/agent', fetch: silentServer() })],
])('%s', (name, createTransport) => {
  const { scope, sessionId, entries, expected } = readReleased(name) as StorageFile

  function unsentIn(store: SessionStore): StorageFile['expected'] {
    return { draft: store.getDraft(), pending: store.getState().timeline.pending.map(({ text }) => text) }
  }

  function createStorage(): SessionsOptions['storage'] {
    const stored = new Map(Object.entries(entries))
    return {
      getItem: (key) => stored.get(key) ?? null,
      setItem: (key, value) => void stored.set(key, value),
      removeItem: (key) => void stored.delete(key),
    }
  }

  it('brings back the draft and the unsent messages', async () => {
    const store = open(createTransport(), sessionId, { scope, storage: createStorage() })
    await expect.poll(() => unsentIn(store)).toEqual(expected)
  })

  it('shows them to no other user', async () => {
    const storage = createStorage()
    const other = open(createTransport(), sessionId, { scope: 'someone else', storage })
    const owner = open(createTransport(), sessionId, { scope, storage })
    await expect.poll(() => unsentIn(owner)).toEqual(expected)
    expect(unsentIn(other)).toEqual({ draft: '', pending: [] })
  })
})
