import { StrictMode, useEffect, useState } from 'react'
import { createRoot } from 'react-dom/client'
import { TurnlineProvider } from 'turnline'
import { aex, aexTransport } from 'turnline/aex'
import { Console, type ConsoleState } from 'turnline/inspector'
import { nah } from 'turnline/nah'
import 'turnline/styles.css'
import './demo.css'

const { scripted } = await (await fetch('/settings')).json()
const transport = aexTransport({ baseUrl: '/admin' })

function readState(): ConsoleState {
  const read = (name: string, value: string) =>
    /^(record|position|turn|hours)$/.test(name) ? Number(value) : /^(logs|deltas)$/.test(name) || value
  return Object.fromEntries(
    [...new URLSearchParams(location.search)].map(([name, value]) => [name, read(name, value)]),
  )
}

function App() {
  const [state, setState] = useState(readState)
  // Browsers limit how often the URL may change, and playing a log changes the state many times a second.
  useEffect(() => {
    const query = new URLSearchParams(
      Object.entries(state).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])),
    )
    const timer = setTimeout(() => history.replaceState(null, '', `?${query}`), 150)
    return () => clearTimeout(timer)
  }, [state])
  return (
    <TurnlineProvider transport={transport}>
      <div className="app console">
        <header>
          <h1>turnline</h1>
          <p>{scripted ? 'Console, with a scripted agent' : 'Console'}</p>
          <a href="/">Chat</a>
        </header>
        <main>
          <Console dialects={[aex, nah]} controls state={state} onStateChange={setState} />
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
