import { Chat, Timeline, TurnlineProvider } from 'turnline'
import { aex, aexTransport } from 'turnline/aex'
import { buildTimeline } from 'turnline/core'

const transport = aexTransport({ baseUrl: '/agent' })

export function page(id: string, records: unknown[]) {
  return (
    <>
      <Timeline timeline={buildTimeline(records, aex)} />
      <TurnlineProvider transport={transport}>
        <Chat sessionId={id} initialRecords={records} />
      </TurnlineProvider>
    </>
  )
}
