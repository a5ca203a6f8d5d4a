import { StrictMode, useEffect, useState } from 'react'
import { createRoot } from 'react-dom/client'
import { TurnlineProvider } from 'turnline'
import { aex, aexTransport } from 'turnline/aex'
import { agUi } from 'turnline/ag-ui'
import { aiSdk } from 'turnline/ai-sdk'
import { Console, type ConsoleState } from 'turnline/inspector'
import { nah } from 'turnline/nah'
import 'turnline/styles.css'
import './demo.css'
import { runTransports } from './run-transports.ts'

const { scripted, model } = await (await fetch('/settings')).json()
const asked = new URLSearchParams(location.search).get('backend')
const backend = asked === 'ag-ui' || asked === 'ai-sdk' ? asked : undefined
const transport = backend ? runTransports({ readOnly: true })[backend] : aexTransport({ baseUrl: '/admin' })
const isScripted = backend ? backend === 'ag-ui' || !model : scripted
const dialects = [aex, nah, agUi, aiSdk]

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
      Object.entries({ ...state, backend }).flatMap(([name, value]) =>
        value === undefined ? [] : [[name, String(value)]],
      ),
    )
    const timer = setTimeout(() => history.replaceState(null, '', `?${query}`), 150)
    return () => clearTimeout(timer)
  }, [state])
  return (
    <TurnlineProvider transport={transport}>
      <div className="app console">
        <header>
          <h1>turnline</h1>
          <p>{isScripted ? 'Console, with a scripted agent' : 'Console'}</p>
          <a href={backend ? `/?backend=${backend}` : '/'}>Chat</a>
        </header>
        <main>
          <Console dialects={dialects} controls={!backend} state={state} onStateChange={setState} />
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
