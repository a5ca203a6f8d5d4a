import { parseArgs } from 'node:util'
import { runChaos } from './run.ts'
import { SIGHTS } from './tally.ts'

const number = { type: 'string' } as const
const { values } = parseArgs({
  options: { seed: number, first: number, sessions: number, concurrency: number },
})
const [first, sessions, concurrency] = [
  values.seed ?? values.first ?? 1,
  values.seed ? 1 : (values.sessions ?? 1000),
  values.concurrency ?? 24,
].map((value) => {
  if (!/^[1-9]\d*$/.test(String(value))) throw new RangeError(`"${value}" is not a whole number above 0.`)
  return Number(value)
}) as [number, number, number]

const began = performance.now()
const elapsed = () => Math.round(performance.now() - began)
const results = await runChaos({
  first,
  sessions,
  concurrency,
  trace: values.seed ? (line) => console.log(`${elapsed()} ms  ${line}`) : undefined,
  onResult: ({ seed, problems }) =>
    problems.slice(0, 6).forEach((problem) => console.log(`seed ${seed}: ${problem}`)),
})

const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0)
const rows = SIGHTS.map((sight) => {
  const counts = results.flatMap(({ tally }) => tally.get(sight) ?? [])
  return [sight, { times: sum(counts), sessions: counts.length }] as const
})
const failed = results.filter(({ problems }) => problems.length)
const [messages, events] = [sum(results.map((it) => it.messages)), sum(results.map((it) => it.events))]
console.table(Object.fromEntries(rows))
console.log(
  `${results.length} sessions, ${messages} messages, ${events} events, ${Math.round(elapsed() / 1000)} s: ${failed.length} failed`,
)
if (failed[0]) console.log(`To trace one: npm run chaos -- --seed ${failed[0].seed}`)
process.exitCode = failed.length ? 1 : 0
