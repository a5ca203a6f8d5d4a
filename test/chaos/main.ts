import { fork } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, writeFileSync } from 'node:fs'
import { availableParallelism, tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { DIRECT_SIGHTS } from './direct/ledger.ts'
import { CALM, STORM } from './direct/plan.ts'
import { runDirectChaos } from './direct/run.ts'
import { STORE_MODES } from './direct/store.ts'
import type { Report } from './run.ts'
import { SIGHTS } from './tally.ts'

const text = { type: 'string' } as const
const { values } = parseArgs({
  options: { backend: text, store: text, seed: text, first: text, sessions: text, calm: { type: 'boolean' } },
})
const backend = oneOf(['aex', 'nah', 'ai-sdk', 'ag-ui'], values.backend ?? 'aex')
const isDirect = backend === 'ai-sdk' || backend === 'ag-ui'
if (!isDirect && (values.store || values.calm))
  throw new RangeError('--store and --calm are for ai-sdk and ag-ui.')
const store = oneOf(STORE_MODES, values.store ?? 'checks')
const first = count(values.seed ?? values.first ?? '1')
const sessions = values.seed ? 1 : count(values.sessions ?? '1000')
const results: Report[] = []
let folder: string | undefined

function oneOf<const Choice extends string>(choices: readonly Choice[], value: string): Choice {
  const choice = choices.find((each) => each === value)
  if (!choice) throw new RangeError(`"${value}" is not one of ${choices.join(', ')}.`)
  return choice
}

function count(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new RangeError(`"${value}" is not a whole number above 0.`)
  return Number(value)
}

function take(result: Report): void {
  const { seed, problems, story } = result
  if (results.push(result) % 100 === 0) console.log(`${results.length} of ${sessions}`)
  if (values.seed) console.log(story.join('\n'))
  if (!problems.length) return
  // A seed repeats the plan but not the timing, so a rare failure must leave its own evidence.
  const file = join((folder ??= mkdtempSync(join(tmpdir(), 'turnline-chaos-'))), `${seed}.txt`)
  writeFileSync(file, [...problems, ...story].join('\n'))
  console.log([`Seed ${seed} failed. See ${file}`, ...problems.slice(0, 5)].join('\n  '))
}

async function runInWorkers(): Promise<void> {
  const share = Math.ceil(sessions / Math.min(4, availableParallelism()))
  const exits = await Promise.all(
    Array.from({ length: Math.ceil(sessions / share) }, (_, index) => {
      const range = [first + index * share, Math.min(share, sessions - index * share)].map(String)
      const worker = fork(new URL('worker.ts', import.meta.url), [backend, ...range], {
        serialization: 'advanced',
      })
      return once(worker.on('message', take), 'close')
    }),
  )
  if (exits.some(([code]) => code !== 0)) process.exitCode = 1
}

const sum = (counts: number[]) => counts.reduce((total, each) => total + each, 0)
const kindOf = (problem: string) => problem.split(':', 1).join('')

/** A row for each name: how often it came up, and in how many sessions. */
function printTable(names: Iterable<string>, timesIn: (result: Report, name: string) => number): void {
  const rows = [...names].map((name) => {
    const counts = results.map((result) => timesIn(result, name)).filter((times) => times > 0)
    return [name, { times: sum(counts), sessions: counts.length }] as const
  })
  console.table(Object.fromEntries(rows))
}

if (isDirect)
  await runDirectChaos({ backend, store, plan: values.calm ? CALM : STORM, first, sessions, onResult: take })
else await runInWorkers()

const failed = results.filter(({ problems }) => problems.length)
const [messages, events] = [sum(results.map((it) => it.messages)), sum(results.map((it) => it.events))]
const seconds = Math.round(process.uptime())
printTable(isDirect ? DIRECT_SIGHTS : SIGHTS, ({ tally }, sight) => tally.get(sight) ?? 0)
if (failed.length) {
  const kinds = new Set(failed.flatMap(({ problems }) => problems.map(kindOf)))
  printTable(kinds, ({ problems }, kind) => problems.filter((problem) => kindOf(problem) === kind).length)
}
console.log(
  `${results.length} sessions, ${messages} messages, ${events} events, ${seconds} s: ${failed.length} failed`,
)
if (failed[0]) {
  const flags = [`--backend ${backend}`, values.store && `--store ${store}`, values.calm && '--calm']
  console.log(`To rerun one: npm run chaos -- ${flags.filter(Boolean).join(' ')} --seed ${failed[0].seed}`)
}
if (failed.length || results.length < sessions) process.exitCode = 1
