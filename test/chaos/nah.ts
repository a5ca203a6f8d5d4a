import { nahTransport } from 'turnline/nah'
import type { WireRecord } from 'turnline/testing/server'
import type { Backend, Reading, Truth } from './backend.ts'

export const nah: Backend = {
  keepsPrompts: false,
  forgetsInRestart: true,
  // It has no sockets, and cannot say whose message began a turn.
  without: /both tabs|pongs|overtake|tickets|sockets/,
  open: async () => 'chaos',
  transport: ({ url }, { fetch }) =>
    nahTransport({ url: `${url}/nah`, fetch, retry: { baseDelayMs: 10, maxDelayMs: 100 }, silenceMs: 2500 }),
  idOf,
  read,
  narrow,
}

const OUTCOMES: Record<string, string> = {
  completed: 'succeeded',
  'stopped-by-caller': 'cancelled',
  // nah's frames do not say that a request dropped. These tabs share no storage, so only the one that made it may know.
  aborted: 'cancelled or failed',
  error: 'failed',
  'max-steps': 'limit-reached',
}

function idOf({ runId, seq }: WireRecord): string | undefined {
  return typeof seq === 'number' ? `${String(runId)} ${seq}` : undefined
}

/** The frames of each run, in the order in which the runs began. */
function runsIn(journal: readonly WireRecord[]): WireRecord[][] {
  return [...Map.groupBy(journal, ({ runId }) => runId).values()]
}

/** A tab must have every frame of the present process. Of one that is gone it may lack some, and must mark each hole. */
function narrow(truth: Truth, records: readonly WireRecord[]): Truth {
  const logged = new Set(records.map(idOf))
  const kept = new Set(
    truth.journal.filter((frame) => !truth.forgotten.has(frame) || logged.has(idOf(frame))),
  )
  const afterCuts = new Set(
    truth.journal.filter((frame, index) => frame.seq !== 1 && !kept.has(truth.journal[index - 1]!)),
  )
  const starts = truth.journal.filter(({ resumed }) => resumed === false)
  return {
    ...truth,
    afterCuts,
    journal: inLogOrder(truth.journal.filter((frame) => kept.has(frame))),
    prompts: starts.flatMap((start, index) => (kept.has(start) ? (truth.prompts[index] ?? []) : [])),
  }
}

const isRefusal = (run: readonly WireRecord[]) => run[0]?.type === 'error'

/** Run by run. A refusal of a late answer stays where it came, even in the midst of a run. */
function inLogOrder(journal: readonly WireRecord[]): WireRecord[] {
  const runs = runsIn(journal).filter((run) => !isRefusal(run))
  const ordered = [...journal]
  for (const [index, run] of runs.entries()) {
    const next = runs[index + 1]?.[0]
    if (!next) break
    const late = run.filter((frame) => journal.indexOf(frame) > journal.indexOf(next))
    for (const frame of late) ordered.splice(ordered.indexOf(frame), 1)
    ordered.splice(ordered.indexOf(next), 0, ...late)
  }
  return ordered
}

/** How a run ended. One with no `finish` died with its process. */
function outcomeOf(run: readonly WireRecord[], isLost: boolean): string {
  const finish = run.find(({ type }) => type === 'finish')
  if (!finish) return isLost ? 'failed' : 'running'
  const isStop = run.some(({ reason }) => reason === 'The user stopped this turn.')
  if (isStop && finish.reason === 'completed') return 'cancelled'
  // A pause that a restart has lost fails in a tab that tries to answer it, and the next prompt cancels it in others.
  if (isLost && finish.reason === 'awaiting-approval') return 'cancelled or failed'
  return OUTCOMES[String(finish.reason)] ?? String(finish.reason)
}

function read({ journal, prompts, forgotten, afterCuts }: Truth): Reading {
  const lines: string[] = []
  const outcomes: string[] = []
  const last = (type: string, id: unknown) =>
    journal.findLast((it) => it.type === type && it.toolCallId === id)
  const calls = new Set<unknown>()
  for (const run of runsIn(journal).filter((it) => !isRefusal(it))) {
    const outcome = outcomeOf(
      run,
      run.some((frame) => forgotten.has(frame)),
    )
    if (run[0]?.resumed) outcomes.splice(-1, 1, outcome)
    else {
      // nah takes a prompt in place of an answer, and a tab that has yet to read of the hold may send one.
      if (outcomes.at(-1) === 'awaiting-approval') outcomes.splice(-1, 1, 'cancelled')
      lines.push(`user ${prompts[outcomes.push(outcome) - 1]}`)
    }
    run.forEach(({ type, text, toolCallId: id, input }, index) => {
      if (afterCuts?.has(run[index]!)) lines.push('notice history-cut')
      if (type === 'text-delta') {
        lines.push(`${run[index - 1]?.type === type ? lines.pop() : 'text '}${String(text)}`)
      } else if (id !== undefined && !calls.has(id)) {
        calls.add(id)
        const result = last('tool-result', id)
        const ended = result?.isError ? 'failed' : result ? 'succeeded' : 'interrupted'
        const status = last('tool-approval-response', id)?.approved === false ? 'denied' : ended
        lines.push(`tool ${id as string} ${JSON.stringify(input)} ${status} ${String(result?.output)}`)
      }
    })
  }
  return { lines, outcomes }
}
