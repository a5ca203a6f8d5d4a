import { useEffect, useState } from 'react'
import { flushSync } from 'react-dom'
import { createRoot } from 'react-dom/client'
import { aex } from 'turnline/aex'
import { Inspector, type InspectorState } from 'turnline/inspector'
import { nah } from 'turnline/nah'
import 'turnline/styles.css'
import { aexLog, nahLog } from '../sessions.ts'
import './page.css'

const LOGS = {
  'aex, streamed': (count: number) => aexLog(count, 100),
  'aex, stored': (count: number) => aexLog(count, 0),
  nah: (count: number) => nahLog(count, true),
}
const root = document.getElementById('root')!
const dialects = [aex, nah]
const task = () => new Promise((resolve) => setTimeout(resolve))
let setState: (state: InspectorState) => void
let lines: string[]
let file: File

function App() {
  const [state, set] = useState<InspectorState>({})
  useEffect(() => void (setState = set), [])
  return <Inspector dialects={dialects} state={state} onStateChange={set} />
}
createRoot(root).render(<App />)

/** From the change to the end of its layout. */
async function timed(state: InspectorState, shown = () => true) {
  await new Promise(requestAnimationFrame).then(task)
  const start = performance.now()
  flushSync(() => setState(state))
  while (!shown()) await task()
  root.getBoundingClientRect()
  return performance.now() - start
}

const inspector = {
  prepare(log: keyof typeof LOGS, count: number) {
    lines = LOGS[log](count).map((record) => JSON.stringify(record))
    file = new File([lines.join('\n')], 'log.jsonl')
    return file.size
  },
  parse() {
    const start = performance.now()
    const records = lines.splice(0).map((line) => JSON.parse(line))
    return records.length && performance.now() - start
  },
  async open() {
    const dataTransfer = new DataTransfer()
    dataTransfer.items.add(file)
    const start = performance.now()
    let [last, longest] = [start, 0]
    root.firstElementChild!.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }))
    while (!root.querySelector('.tl-row')) {
      await task()
      longest = Math.max(longest, -last + (last = performance.now()))
    }
    return { ms: performance.now() - start, longest }
  },
  async use(count: number) {
    const each = async (states: InspectorState[], shown?: (index: number) => boolean) => {
      const times = []
      for (const [index, state] of states.entries())
        times.push(await timed(state, () => shown?.(index) ?? true))
      return times
    }
    const middle = Math.floor(count * 0.61)
    await timed({ position: middle })
    const steps = await each([1, 2, 3, 4, 5, 4, 3, 2, 1, 0, -1, -2].map((by) => ({ position: middle + by })))
    const leaps = await each(
      [0.2, 0.9, 0.4, 0.7, 0.1].map((share) => ({ position: Math.floor(count * share) })),
    )
    await timed({ view: 'events' })
    const call = root.textContent.includes('tool-call') ? 'tool-call' : 'TOOL_CALL_START'
    const filters = await each(
      [
        { filter: call },
        {},
        { tool: 'grep' },
        { turn: 40 },
        { deltas: true },
        { logs: true },
        { filter: call },
      ].map((filter) => ({ view: 'events', ...filter })),
    )
    const searches = []
    for (const search of ['manifest', 'no such words', 'part77.ts']) {
      await timed({ view: 'events', deltas: true })
      searches.push(
        await timed({ view: 'events', deltas: true, search }, () =>
          Boolean(root.querySelector('.tl-search span')!.textContent),
        ),
      )
    }
    return { steps, leaps, filters, searches }
  },
}

Object.assign(window, { inspector })
export type InspectorBench = typeof inspector
