import { useState } from 'react'
import { Chat, TurnlineProvider } from 'turnline'
import { type Moment, play, type Recording, scenarios } from 'turnline/testing'
import { NowContext } from '../../src/components/shared/Duration.tsx'
import { wrote } from '../moments.ts'
import './pages.css'

type State = readonly [title: string, scenario: Recording, moment?: Moment]

const { tenThousandItems: _tooLong, ...catalogue } = scenarios

/** What the end of a scenario never shows. */
const underway: State[] = [
  ['Empty', scenarios.firstPrompt, 0],
  ['Waiting for the agent', scenarios.firstPrompt, 'run-start'],
  ['Streaming', scenarios.comparison, wrote('94%')],
  ['Tools running', scenarios.parallelTools, 'tool-result'],
  ['Awaiting approval', scenarios.approvalDenied, 'run-end'],
  ['Steer queued', scenarios.steerDelivered, 'message-queued'],
  ['Context compacted', scenarios.compaction, 'notice'],
  ['Reconnecting', scenarios.reconnect, 'connection'],
]

const ended = Object.entries(catalogue).map(([name, scenario]): State => [name, scenario])

function Tile({ state: [title, scenario, moment = Infinity] }: { state: State }) {
  const [{ transport, clock }] = useState(() => play(scenario, moment))
  return (
    <article className="state" aria-label={title}>
      <h3>{title}</h3>
      <TurnlineProvider transport={transport} storage={false}>
        <NowContext value={clock.now()}>
          <Chat sessionId={title} labels={{ conversation: title }} />
        </NowContext>
      </TurnlineProvider>
    </article>
  )
}

export function AllStates() {
  return (
    <div className="tl-root states">
      <h2>During a turn</h2>
      {underway.map((state) => (
        <Tile key={state[0]} state={state} />
      ))}
      <h2>At the end of each scenario</h2>
      {ended.map((state) => (
        <Tile key={state[0]} state={state} />
      ))}
    </div>
  )
}
