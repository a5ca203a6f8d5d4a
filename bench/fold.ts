// Folding beside JSON.parse of the same records. Run with: node --expose-gc --import tsx bench/fold.ts
import { aex } from 'turnline/aex'
import { buildTimeline, createFold, type Dialect, readLog } from 'turnline/core'
import { nah } from 'turnline/nah'
import { aexLog, nahLog } from './sessions.ts'

const LOGS: [string, Dialect, (count: number) => unknown[]][] = [
  ['aex, streamed', aex, (count) => aexLog(count, 100)],
  ['aex, stored', aex, (count) => aexLog(count, 0)],
  ['nah, SSE frames', nah, (count) => nahLog(count, true)],
  ['nah, in process', nah, (count) => nahLog(count, false)],
]

function time<T>(task: () => T): [number, T] {
  gc!()
  const start = performance.now()
  const result = task()
  return [performance.now() - start, result]
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!
const round = (value: number) => Number(value.toPrecision(3))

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
  [10_000, 100_000, 400_000].map((count) => {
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
console.table(rows)
