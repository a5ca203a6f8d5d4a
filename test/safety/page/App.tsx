import { type ReactNode, Suspense, use } from 'react'
import { Chat, SessionList, TurnlineProvider, useSessionEvents, useSessions } from 'turnline'
import { aex, aexTransport } from 'turnline/aex'
import { aiSdk, aiSdkTransport } from 'turnline/ai-sdk'
import { type Dialect, type Transport, type TurnlineEvent } from 'turnline/core'
import { Console, Inspector, type InspectorState } from 'turnline/inspector'

/** Its records are the kit's own events, so one log can fill every field that any backend can. */
const plain: Dialect = {
  name: 'plain',
  recognizes: (record) => 'event' in record,
  start: () => ({}),
  read: ({ event }, emit) => emit(event as TurnlineEvent),
}

export const TOKEN = 'token-of-the-signed-in-user'
const headers = { authorization: `Bearer ${TOKEN}` }
const retry = { baseDelayMs: 5, maxDelayMs: 40 }

const transports = {
  aex: aexTransport({ baseUrl: '/agent', headers, retry, settleIntervalMs: 10, pollIntervalMs: 50 }),
  aiSdk: aiSdkTransport({
    url: '/chat',
    headers,
    retry,
    load: async (id, signal) => (await fetch(`/saved/${id}`, { signal })).json(),
    save: ({ sessionId, records }) =>
      fetch(`/saved/${sessionId}`, { method: 'PUT', body: JSON.stringify({ records }) }),
  }),
  plain: {
    dialect: plain,
    connect(link) {
      link.setState('live')
      return { send: async () => {}, respond: async () => {} }
    },
  },
} satisfies Record<string, Transport>

export interface Scene {
  readonly backend?: keyof typeof transports
  readonly scope?: string
  readonly id?: string
  readonly records?: readonly unknown[]
  readonly state?: InspectorState
  readonly parts: readonly ('chat' | 'list' | 'inspector' | 'log' | 'console' | 'abandoned')[]
}

export function App({ backend = 'aex', scope, id, records, state, parts }: Scene) {
  const all: Record<Scene['parts'][number], ReactNode> = {
    chat: <Chat sessionId={id} initialRecords={records} />,
    list: <List />,
    inspector: <Inspector sessionId={id} state={state} controls />,
    log: <Inspector records={records} state={state} dialects={[plain, aex, aiSdk]} />,
    console: <Console />,
    abandoned: <Abandoned key={id} id={id} records={records} />,
  }
  return (
    <TurnlineProvider transport={transports[backend]} scope={scope}>
      {parts.map((part) => (
        <main key={part}>{part === 'abandoned' ? <Suspense>{all[part]}</Suspense> : all[part]}</main>
      ))}
    </TurnlineProvider>
  )
}

function List() {
  return <SessionList {...useSessions()} />
}

/** Reads a session in a render that never commits. */
function Abandoned({ id, records }: Pick<Scene, 'id' | 'records'>): ReactNode {
  useSessionEvents(id, { initialRecords: records })
  return use(new Promise<never>(() => {}))
}
