import { StrictMode, useState, useSyncExternalStore } from 'react'
import { createRoot } from 'react-dom/client'
import { Chat, SessionList, TurnlineProvider, useSessions } from 'turnline'
import { aexTransport } from 'turnline/aex'
import { nahTransport } from 'turnline/nah'
import 'turnline/styles.css'
import './demo.css'
import './paper.css'

const { nahUrl, scripted } = await (await fetch('/settings')).json()

/** Remembered so that the button can drop a connection to the real service too. */
let socket: WebSocket | undefined
const DroppableSocket = new Proxy(WebSocket, { construct: (_, [url]) => (socket = new WebSocket(url)) })

const transports = {
  aex: aexTransport({ baseUrl: '/agent', WebSocket: DroppableSocket }),
  nah: nahTransport({ url: nahUrl }),
}

const suggestions = [
  'Why is the checkout test flaky?',
  'Compare our three caching options',
  'Deploy the fix to staging',
  'Write a report on last week’s errors',
]

/** Invented, like the scripted agent's token counts. */
const prices = () => ({ input: 3, cachedInput: 0.3, cacheWrite: 3.75, output: 15 })

function subscribe(listener: () => void) {
  addEventListener('popstate', listener)
  return () => removeEventListener('popstate', listener)
}

function navigate(change: Record<string, string | undefined>) {
  const query = Object.entries({ ...Object.fromEntries(new URLSearchParams(location.search)), ...change })
  history.pushState(
    null,
    '',
    `?${new URLSearchParams(query.filter((entry): entry is [string, string] => !!entry[1]))}`,
  )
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
  const backend = query.get('backend') === 'nah' ? 'nah' : 'aex'
  const theme = query.get('theme') ?? ''
  const sessionId = query.get('session') ?? undefined
  const isScripted = scripted || backend === 'nah'
  const [menuOpen, setMenuOpen] = useState(false)
  const show = (session?: string) => (navigate({ session }), setMenuOpen(false))
  return (
    <TurnlineProvider transport={transports[backend]}>
      <div className={`app ${theme === 'paper' ? theme : ''}`} data-menu={menuOpen}>
        <header>
          <button className="menu" aria-expanded={menuOpen} onClick={() => setMenuOpen(!menuOpen)}>
            Menu
          </button>
          <h1>turnline</h1>
          <p>{isScripted ? 'Scripted agent' : 'aex service'}</p>
          <a
            href={`/console.html${backend === 'aex' && sessionId ? `?session=${encodeURIComponent(sessionId)}` : ''}`}
          >
            Console
          </a>
          <button onClick={drop}>Drop connection</button>
        </header>
        <aside>
          <Sidebar selectedId={sessionId} onSelect={show} />
          <div className="settings">
            <label>
              Backend
              <select
                value={backend}
                onChange={(event) => navigate({ backend: event.target.value, session: undefined })}
              >
                <option>aex</option>
                <option>nah</option>
              </select>
            </label>
            <label>
              Theme
              <select value={theme} onChange={(event) => navigate({ theme: event.target.value })}>
                <option value="">Default</option>
                <option value="paper">Paper</option>
              </select>
            </label>
          </div>
        </aside>
        <main>
          <Chat
            sessionId={sessionId}
            onSessionOpen={show}
            onNewChat={show}
            suggestions={suggestions}
            prices={isScripted ? prices : undefined}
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
