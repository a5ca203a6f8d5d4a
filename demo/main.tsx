import { StrictMode, useState, useSyncExternalStore } from 'react'
import { createRoot } from 'react-dom/client'
import { Chat, clearDrafts, SessionList, TurnlineProvider, useSessions } from 'turnline'
import { aexTransport } from 'turnline/aex'
import { nahTransport } from 'turnline/nah'
import 'turnline/styles.css'
import { Checklist } from './Checklist.tsx'
import './demo.css'
import './paper.css'
import { runTransports } from './run-transports.ts'

const { nahUrl, scripted, model, userId } = await (await fetch('/settings')).json()

/** `?scope=` names another user, or with no value, none. */
const scope = new URLSearchParams(location.search).get('scope') ?? userId

/** Remembered so that the button can drop a connection to the real service too. */
let socket: WebSocket | undefined
const DroppableSocket = new Proxy(WebSocket, { construct: (_, [url]) => (socket = new WebSocket(url)) })

const suggestions = [
  'Why is the checkout test flaky?',
  'Compare our three caching options',
  'Deploy the fix to staging',
  'Write a report on last week’s errors',
]

const showcase = ['Is the release ready?', 'Which time zone am I in?', ...suggestions.slice(0, 3)]
const runs = runTransports({ inBrowser: new URLSearchParams(location.search).get('store') === 'browser' })

/** `real` names what answers, where that is not the script. */
const backends = [
  {
    id: 'aex',
    name: 'aex',
    transport: aexTransport({ baseUrl: '/agent', WebSocket: DroppableSocket }),
    suggestions,
    real: !scripted && 'aex service',
  },
  { id: 'nah', name: 'nah', transport: nahTransport({ url: nahUrl }), suggestions, real: false },
  { id: 'ag-ui', name: 'AG-UI', transport: runs['ag-ui'], suggestions: showcase, real: false },
  {
    id: 'ai-sdk',
    name: 'AI SDK',
    transport: runs['ai-sdk'],
    suggestions: model ? ['What time is it where I am?', 'Save a note to renew the domain'] : showcase,
    real: model && `Real model: ${model}`,
  },
] as const

const data = { checklist: Checklist }

/** Invented, like the scripted agent's token counts. */
const prices = () => ({ input: 3, cachedInput: 0.3, cacheWrite: 3.75, output: 15 })

function subscribe(listener: () => void) {
  addEventListener('popstate', listener)
  return () => removeEventListener('popstate', listener)
}

function toQuery(fields: Record<string, string | undefined>) {
  return `?${new URLSearchParams(Object.entries(fields).filter((entry): entry is [string, string] => !!entry[1]))}`
}

function navigate(change: Record<string, string | undefined>) {
  const query = new URLSearchParams(location.search)
  for (const [name, value] of Object.entries(change)) {
    if (value) query.set(name, value)
    else query.delete(name)
  }
  history.pushState(null, '', `?${query}`)
  dispatchEvent(new PopStateEvent('popstate'))
}

function drop() {
  socket?.close()
  void fetch('/drop', { method: 'POST' })
}

function Sidebar({ selectedId, onSelect }: { selectedId?: string; onSelect: (session?: string) => void }) {
  return <SessionList {...useSessions()} selectedId={selectedId} onSelect={onSelect} />
}

function App() {
  const query = new URLSearchParams(useSyncExternalStore(subscribe, () => location.search))
  const backend = backends.find(({ id }) => id === query.get('backend')) ?? backends[0]
  const theme = query.get('theme') ?? ''
  const sessionId = query.get('session') ?? undefined
  // The console has no list of nah's sessions.
  const inConsole = backend.id === 'nah' ? {} : { backend: backend.id, session: sessionId }
  const [menuOpen, setMenuOpen] = useState(false)
  const show = (session?: string) => (navigate({ session }), setMenuOpen(false))
  return (
    <TurnlineProvider transport={backend.transport} scope={scope}>
      <div className={`app ${theme === 'paper' ? theme : ''}`} data-menu={menuOpen}>
        <header>
          <button className="menu" aria-expanded={menuOpen} onClick={() => setMenuOpen(!menuOpen)}>
            Menu
          </button>
          <h1>turnline</h1>
          <p data-real={Boolean(backend.real)}>{backend.real || `Scripted agent on ${backend.name}`}</p>
          <a href={`/console.html${toQuery(inConsole)}`}>Console</a>
          <button onClick={drop}>Drop connection</button>
        </header>
        <aside>
          <Sidebar selectedId={sessionId} onSelect={show} />
          <div className="settings">
            <label>
              Backend
              <select
                value={backend.id}
                onChange={(event) => navigate({ backend: event.target.value, session: undefined })}
              >
                {backends.map(({ id, name }) => (
                  <option key={id} value={id}>
                    {name}
                  </option>
                ))}
              </select>
            </label>
            <label>
              Theme
              <select value={theme} onChange={(event) => navigate({ theme: event.target.value })}>
                <option value="">Default</option>
                <option value="paper">Paper</option>
              </select>
            </label>
            <button onClick={() => clearDrafts()}>Clear this browser</button>
          </div>
        </aside>
        <main>
          <Chat
            sessionId={sessionId}
            onSessionOpen={show}
            onNewChat={show}
            suggestions={backend.suggestions}
            data={data}
            prices={backend.real ? undefined : prices}
          />
        </main>
      </div>
    </TurnlineProvider>
  )
}

createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <App />
  </StrictMode>,
)
