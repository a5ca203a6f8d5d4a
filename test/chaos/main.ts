import { fork } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, writeFileSync } from 'node:fs'
import { availableParallelism, tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import type { Result } from './session.ts'
import { SIGHTS } from './tally.ts'

const text = { type: 'string' } as const
const { values } = parseArgs({
  options: { seed: text, first: text, sessions: text, nah: { type: 'boolean' } },
})
const first = count(values.seed ?? values.first ?? '1')
const sessions = values.seed ? 1 : count(values.sessions ?? '1000')
const results: Result[] = []
let folder: string | undefined

function count(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new RangeError(`"${value}" is not a whole number above 0.`)
  return Number(value)
}

function take(result: Result): void {
  const { seed, problems, story } = result
  if (results.push(result) % 100 === 0) console.log(`${results.length} of ${sessions}`)
  if (values.seed) console.log(story.join('\n'))
  if (!problems.length) return
  // A seed repeats the plan but not the timing, so a rare failure must leave its own evidence.
  const file = join((folder ??= mkdtempSync(join(tmpdir(), 'turnline-chaos-'))), `${seed}.txt`)
  writeFileSync(file, [...problems, ...story].join('\n'))
  console.log([`Seed ${seed} failed. See ${file}`, ...problems.slice(0, 5)].join('\n  '))
}

const share = Math.ceil(sessions / Math.min(4, availableParallelism()))
const exits = await Promise.all(
  Array.from({ length: Math.ceil(sessions / share) }, (_, index) => {
    const range = [first + index * share, Math.min(share, sessions - index * share)].map(String)
    const worker = fork(new URL('worker.ts', import.meta.url), [values.nah ? 'nah' : 'aex', ...range], {
      serialization: 'advanced',
    })
    return once(worker.on('message', take), 'close')
  }),
)

const sum = (counts: number[]) => counts.reduce((total, each) => total + each, 0)
const rows = SIGHTS.map((sight) => {
  const counts = results.flatMap(({ tally }) => tally.get(sight) ?? [])
  return [sight, { times: sum(counts), sessions: counts.length }] as const
})
const failed = results.filter(({ problems }) => problems.length)
const [messages, events] = [sum(results.map((it) => it.messages)), sum(results.map((it) => it.events))]
const seconds = Math.round(process.uptime())
console.table(Object.fromEntries(rows))
console.log(
  `${results.length} sessions, ${messages} messages, ${events} events, ${seconds} s: ${failed.length} failed`,
)
if (failed[0])
  console.log(`To rerun one: npm run chaos -- ${values.nah ? '--nah ' : ''}--seed ${failed[0].seed}`)
process.exitCode = failed.length || results.length < sessions || exits.some(([code]) => code !== 0) ? 1 : 0
