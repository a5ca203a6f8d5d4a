// What the browser's journal adds to a streaming frame: the same page with it and without, in turns.
import { createWriter } from './answers.ts'
import { median, printTable, round } from './report.ts'
import { startSite } from './site.ts'

const ROUNDS = 9
const write = createWriter(1)
const workloads = [
  { name: '20 KB at 1,000 tokens/s', text: write.mixed(20_000), rate: 1000, history: 0 },
  { name: '2 KB at 100 tokens/s', text: write.mixed(2000).slice(0, 2000), rate: 100, history: 0 },
  { name: 'The same after 2,000 messages', text: write.mixed(2000).slice(0, 2000), rate: 100, history: 2000 },
]
const site = await startSite(['turnline-journal'])

/** The main thread's time for each painted frame, in ms. */
async function measure(
  { text, rate, history }: (typeof workloads)[number],
  hasJournal: boolean,
): Promise<number> {
  const { page, metrics } = await site.open('turnline-journal', hasJournal ? 'journal' : '')
  await page.evaluate((count) => bench.prepare(count), history)
  await page.evaluate((hasHistory) => bench.open(hasHistory), history > 0)
  await page.evaluate(() => bench.begin(''))
  const before = await metrics()
  const { painted } = await page.evaluate(([text, rate]) => bench.stream(text, rate), [text, rate] as const)
  const after = await metrics()
  const databases = await page.evaluate(async () => (await indexedDB.databases()).length)
  const missing = await page.evaluate((answer) => bench.finish(answer), text)
  if (missing || databases !== Number(hasJournal))
    throw new Error('The page did not do what was to be measured.')
  await page.close()
  return ((after.TaskDuration! - before.TaskDuration!) * 1000) / painted
}

const rows = []
for (const workload of workloads) {
  const without: number[] = []
  const within: number[] = []
  for (let turn = 0; turn < ROUNDS; turn++) {
    without.push(await measure(workload, false))
    within.push(await measure(workload, true))
  }
  const added = within.map((ms, turn) => (ms / without[turn]! - 1) * 100)
  rows.push({
    Workload: workload.name,
    'No journal': median(without).toFixed(2),
    Journal: median(within).toFixed(2),
    'Added, %': round((median(within) / median(without) - 1) * 100),
    'Range of pairs, %': `${round(Math.min(...added))} to ${round(Math.max(...added))}`,
  })
}
printTable('Main-thread ms for each painted frame', rows)
await site.close()
