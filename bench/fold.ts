// Folding beside JSON.parse of the same records. It needs node's --expose-gc.
import { aex } from 'turnline/aex'
import { agUi } from 'turnline/ag-ui'
import { aiSdk } from 'turnline/ai-sdk'
import { buildTimeline, createFold, type Dialect, readLog } from 'turnline/core'
import { nah } from 'turnline/nah'
import { prepareAgUi, prepareAiSdk } from './foldPeers.ts'
import { median, printTable, round } from './report.ts'
import { aexLog, agUiLog, aiSdkLog, nahLog } from './sessions.ts'

const LOGS: [string, Dialect, (count: number) => unknown[]][] = [
  ['aex, streamed', aex, (count) => aexLog(count, 100)],
  ['aex, stored', aex, (count) => aexLog(count, 0)],
  ['nah, SSE frames', nah, (count) => nahLog(count, true)],
  ['nah, in process', nah, (count) => nahLog(count, false)],
  ['AG-UI', agUi, agUiLog],
  ['AI SDK', aiSdk, aiSdkLog],
]

function time<T>(task: () => T): [number, T] {
  gc!()
  const start = performance.now()
  const result = task()
  return [performance.now() - start, result]
}

function heapOfFold(records: unknown[], dialect: Dialect) {
  gc!()
  const before = process.memoryUsage().heapUsed
  const fold = createFold(dialect)
  fold.add(records)
  fold.timeline()
  gc!()
  const used = process.memoryUsage().heapUsed - before
  return fold.records().length && used
}

const rows = LOGS.flatMap(([log, dialect, generate]) =>
  [25_000, 100_000, 400_000].map((count) => {
    const lines = generate(count).map((record) => JSON.stringify(record))
    const file = lines.join('\n')
    const runs = Array.from({ length: 5 }, () => {
      const [parse, records] = time(() => lines.map((line) => JSON.parse(line)))
      const [fold, { diagnostics }] = time(() => buildTimeline(records, dialect))
      if (diagnostics.length) throw new Error(`${log}: ${diagnostics[0]?.message}`)
      return { parse, fold, read: time(() => readLog(file))[0] }
    })
    const [parse, fold, read] = (['parse', 'fold', 'read'] as const).map((key) =>
      median(runs.map((run) => run[key])),
    )
    return {
      log,
      records: count,
      'parse ms': round(parse!),
      'fold ms': round(fold!),
      'fold / parse': round(fold! / parse!),
      'readLog / parse': round(read! / parse!),
      'heap bytes / record': round(heapOfFold(readLog(file).records, dialect) / count),
    }
  }),
)
printTable('Folding a log', rows)

/** Each protocol's own reader, beside ours, on the same events. */
const PEERS = [
  ['AI SDK', aiSdk, aiSdkLog, prepareAiSdk],
  ['@ag-ui/client', agUi, agUiLog, prepareAgUi],
] as const
const peerRows = []
for (const [name, dialect, generate, prepare] of PEERS) {
  const all = JSON.parse(JSON.stringify(generate(100_000))) as { type: string }[]
  const events = all.slice(0, all.findLastIndex(({ type }) => /^(finish|RUN_FINISHED)$/.test(type)) + 1)
  const ours = async () =>
    buildTimeline(events, dialect).items.reduce(
      (sum, item) => sum + (item.kind === 'text' ? item.text.length : 0),
      0,
    )
  const expected = await ours()
  const folders = [ours, prepare(events)]
  const times = folders.map((): number[] => [])
  for (let run = 0; run < 3; run++) {
    for (const [index, fold] of folders.entries()) {
      gc!()
      const start = performance.now()
      if ((await fold()) !== expected) throw new Error(`${name} did not fold the whole text.`)
      times[index]!.push(performance.now() - start)
    }
  }
  const [own = NaN, peer = NaN] = times.map(median)
  peerRows.push({
    Peer: name,
    'turnline ms': round(own),
    'Peer ms': round(peer),
    'Times turnline': round(peer / own),
  })
}
printTable('Folding 100,000 events', peerRows)
