// Opening and using a large log in the inspector.
import type { InspectorBench } from './pages/inspector.tsx'
import { median, printTable, round } from './report.ts'
import { startSite } from './site.ts'

declare const inspector: InspectorBench

const site = await startSite(['inspector'])
const cases = [
  ['aex, streamed', 100_000],
  ['nah', 100_000],
  ['aex, stored', 25_000],
  ['aex, stored', 100_000],
  ['aex, stored', 400_000],
] as const
const rows = []
for (const [log, count] of cases) {
  const runs: Record<string, number>[] = []
  for (let run = 0; run < 3; run++) {
    const { page, cdp, metrics } = await site.open('inspector')
    const heap = () =>
      cdp.send('HeapProfiler.collectGarbage').then(async () => (await metrics()).JSHeapUsedSize! / 1e6)
    const bytes = await page.evaluate(([log, count]) => inspector.prepare(log, count), [log, count] as const)
    await heap()
    const parse = await page.evaluate(() => inspector.parse())
    const before = await heap()
    const { ms, longest } = await page.evaluate(() => inspector.open())
    const held = (await heap()) - before
    const { steps, leaps, filters, searches } = await page.evaluate((count) => inspector.use(count), count)
    runs.push({
      'File MB': bytes / 1e6,
      'Parse ms': parse,
      'Open ms': ms,
      'Open / parse': ms / parse,
      'Longest task': longest,
      'Heap MB': held,
      Step: Math.max(...steps),
      Leap: Math.max(...leaps),
      Filter: Math.max(...filters),
      Search: Math.max(...searches),
    })
    await page.close()
  }
  const medians = Object.keys(runs[0]!).map((column) => [
    column,
    round(median(runs.map((figures) => figures[column]!))),
  ])
  rows.push({ Log: log, Records: count, ...Object.fromEntries(medians) })
}
printTable('The inspector. Step, leap, filter and search are the slowest of several, in milliseconds', rows)
await site.close()
