// The transports for the two backends that keep nothing, with the demo's server as their storage.
import { agUi, agUiTransport } from 'turnline/ag-ui'
import { aiSdk, aiSdkTransport } from 'turnline/ai-sdk'
import {
  buildTimeline,
  type Conversation,
  type Dialect,
  isOpen,
  request,
  type RunOptions,
  type SessionPage,
  type SessionSummary,
  type Transport,
} from 'turnline/core'
import { browserTools } from './browser-tools.ts'

function summarize({ sessionId: id, records }: Conversation, dialect: Dialect): SessionSummary {
  const { items, turns, usage } = buildTimeline(records, dialect)
  const first = items.find((item) => item.kind === 'user')
  const outcome = turns.at(-1)?.outcome
  return {
    id,
    title: first?.text || first?.files?.[0]?.name,
    status: isOpen(outcome) ? (outcome as SessionSummary['status']) : 'idle',
    failed: outcome === 'failed' || outcome === 'timed-out' || outcome === 'limit-reached',
    model: usage.models?.[0]?.model,
    createdAt: first?.at,
    updatedAt: Date.now(),
  }
}

/** With `readOnly`, nothing is saved. With `inBrowser`, the server stores nothing, and the browser keeps the chats. */
export function runTransports({ readOnly = false, inBrowser = false } = {}) {
  function stored(dialect: Dialect, create: (options: RunOptions) => Transport): Transport {
    const settings = { url: `/${dialect.name}`, tools: browserTools }
    if (inBrowser) return create(settings)
    const shelf = `/saved/${dialect.name}`
    const urlOf = (id: string) => `${shelf}/${encodeURIComponent(id)}`
    const savedHere = new Set<string>()
    function save(conversation: Conversation, signal: AbortSignal) {
      savedHere.add(conversation.sessionId)
      const { records, revision } = conversation
      const body = { records, revision, summary: summarize(conversation, dialect) }
      return request({}, urlOf(conversation.sessionId), { method: 'PUT', body, signal })
    }
    return {
      ...create({
        ...settings,
        load: async (id, signal) => (await request({}, urlOf(id), { signal })).json(),
        save: readOnly ? undefined : save,
      }),
      async list({ signal }) {
        const { sessions }: SessionPage = await (await request({}, shelf, { signal })).json()
        // A tab that was closed in mid-run never saved the ending.
        const isStale = ({ id, status }: SessionSummary) => status === 'running' && !savedHere.has(id)
        return { sessions: sessions.map((row) => (isStale(row) ? { ...row, status: 'idle' } : row)) }
      },
      async remove(id) {
        await request({}, urlOf(id), { method: 'DELETE' })
      },
    }
  }
  return {
    'ag-ui': stored(agUi, agUiTransport),
    'ai-sdk': stored(aiSdk, (options) => aiSdkTransport({ ...options, resume: true })),
  }
}
