import type { Dialect } from '../core/timeline/dialect.ts'
import type { Ending, TurnlineEvent } from '../core/timeline/events.ts'
import { toText } from '../util/fields.ts'
import { allInput, Meter, modelCostUsd } from './meter.ts'
import { PACE, tokensOf, workMs } from './pace.ts'
import type { ScriptedCall, Step, Wait } from './script.ts'

/** What one of a scenario's records says: an event, or a fact that only `play`'s transport acts on. */
export type Cue =
  | TurnlineEvent
  | { readonly type: 'connection'; readonly state: 'live' | 'reconnecting' }
  | { readonly type: 'file'; readonly name: string; readonly bytes: number }

export type ScriptedRecord = Cue & { readonly scripted: true; readonly at: number }

/** Reads the records that a scenario makes. The kit wrote them itself, so they are not checked. */
export const scripted: Dialect = {
  name: 'scripted',
  recognizes: (record) => record.scripted === true,
  start: () => undefined,
  read(record, emit) {
    if (record.type !== 'connection' && record.type !== 'file') emit(record as unknown as TurnlineEvent)
  },
}

export interface Performance {
  readonly records: readonly ScriptedRecord[]
  /** How many records come before each use of a gate. */
  readonly gates: ReadonlyMap<unknown, readonly number[]>
}

type Call = ScriptedCall & { readonly id: string }

const START = Date.parse('2026-03-02T09:30:00Z')
const USER_MS = 1500
const MODEL = 'scripted'
const LIMITS = {
  steps: { outcome: 'limit-reached', error: { code: 'max-steps' } },
  tokens: { outcome: 'limit-reached', error: { code: 'max-tokens' } },
  time: { outcome: 'timed-out' },
} as const

/** Turns steps into timed records, on a clock of its own. The same steps always give the same records. */
export function perform(steps: readonly Step[]): Performance {
  const records: ScriptedRecord[] = []
  const gates = new Map<unknown, number[]>()
  const meter = new Meter()
  const steers: string[] = []
  let now = START
  /** `unbilled` is a turn that has ended and has yet to report its cost. */
  let turn: 'running' | 'paused' | 'unbilled' | undefined
  let awaitingApproval: Call[] = []
  let callCount = 0
  let costPending = false

  function emit(cue: Cue): void {
    records.push({ scripted: true, at: now, ...cue })
  }

  function wait(until: Wait): void {
    if (typeof until === 'number') now += until
    else gates.set(until, [...(gates.get(until) ?? []), records.length])
  }

  function ensureRunning(): void {
    const [unanswered] = awaitingApproval
    if (unanswered)
      throw new Error(`The call to ${unanswered.name} needs approve() or deny() before the agent goes on.`)
    if (turn !== 'running') emit({ type: 'run-start', model: MODEL })
    turn = 'running'
  }

  function callModel(): void {
    ensureRunning()
    wait(PACE.thinkMs)
    for (const text of steers.splice(0)) emit({ type: 'message-delivered', text, delivery: 'steer' })
  }

  function speak(kind: 'text' | 'reasoning', parts: string | readonly (string | Wait)[]): void {
    callModel()
    for (const part of [parts].flat()) {
      if (typeof part !== 'string') {
        wait(part)
        continue
      }
      for (const text of tokensOf(part)) {
        wait(PACE.tokenMs)
        emit({ type: 'delta', kind, text })
        meter.write(text)
      }
    }
    emit({ type: 'text-end' })
    meter.bill()
  }

  function execute(calls: readonly Call[]): void {
    const start = now
    const msOf = (call: Call) =>
      typeof call.duration === 'number' ? call.duration : workMs(call, PACE.toolMs)
    const returning = calls.filter((call) => call.duration !== Infinity)
    for (const call of returning.toSorted((a, b) => msOf(a) - msOf(b))) {
      const { id: toolCallId, output = '', isError, duration = 0 } = call
      wait(duration)
      now = start + Math.round(msOf(call))
      meter.read(output)
      emit({ type: 'tool-result', toolCallId, isError, output: toText(output) })
    }
  }

  function callTools(scripted: readonly ScriptedCall[]): void {
    callModel()
    const calls = scripted.map((call, index) => ({ id: `call_${callCount + index + 1}`, ...call }))
    callCount += calls.length
    for (const { id: toolCallId, name, input = {}, needsApproval } of calls) {
      meter.write(input)
      emit({ type: 'tool-call', toolCallId, name, input })
      if (needsApproval)
        emit({
          type: 'approval-request',
          toolCallId,
          reason: needsApproval === true ? undefined : needsApproval,
        })
    }
    meter.bill()
    execute(calls.filter((call) => !call.needsApproval))
    awaitingApproval = calls.filter((call) => call.needsApproval)
    if (awaitingApproval.length) pause('awaiting-approval')
  }

  function answer(approved: boolean, reason?: string): void {
    const calls = awaitingApproval.splice(0)
    if (!calls.length) throw new Error('approve() and deny() must follow a call that has needsApproval.')
    wait(USER_MS)
    for (const { id } of calls) emit({ type: 'approval-answer', toolCallId: id, approved, reason })
    ensureRunning()
    if (approved) execute(calls)
  }

  function pause(outcome: 'awaiting-approval' | 'suspended'): void {
    bill()
    emit({ type: 'run-end', outcome })
    turn = 'paused'
  }

  function end(ending: Ending): void {
    emit({ type: 'run-end', ...ending })
    dropWaiting()
    turn = 'unbilled'
  }

  /** Steers and approvals do not outlast their turn. */
  function dropWaiting(): void {
    steers.length = 0
    awaitingApproval = []
  }

  function setCostPending(pending: boolean): void {
    costPending = pending
    emit({ type: 'cost-pending', pending })
  }

  function settle(usd?: number | 'pending' | 'unavailable'): void {
    if (turn === 'running') end({ outcome: 'succeeded' })
    turn = undefined
    if (usd === 'pending') return setCostPending(true)
    if (costPending) wait(USER_MS)
    bill(usd)
    if (costPending) setCostPending(false)
  }

  function bill(usd: number | 'unavailable' = modelCostUsd(meter.total)): void {
    const { total } = meter
    const tokens = {
      inputTokens: allInput(total),
      outputTokens: total.output,
      cachedInputTokens: total.cacheRead,
    }
    emit({
      type: 'usage',
      models: [{ model: MODEL, ...tokens }],
      costUsd: usd === 'unavailable' ? undefined : usd,
    })
    meter.restart()
  }

  function finishTurn(): void {
    if (turn === 'running' || turn === 'unbilled') settle()
  }

  function take(step: Step): void {
    switch (step.type) {
      case 'user':
        finishTurn()
        dropWaiting()
        if (records.length) wait(USER_MS)
        meter.read(step.text)
        emit({ type: 'prompt', text: step.text, files: step.files, messageId: `prompt_${records.length}` })
        return ensureRunning()
      case 'steer':
        ensureRunning()
        steers.push(step.text)
        return emit({ type: 'message-queued', text: step.text, delivery: 'steer' })
      case 'answer':
        return answer(step.approved, step.reason)
      case 'cancel':
        return end({ outcome: 'cancelled' })
      case 'say':
        return speak('text', step.text)
      case 'think':
        return speak('reasoning', step.text)
      case 'tools':
        return callTools(step.calls)
      case 'wait':
        return wait(step.until)
      case 'compact':
        return emit({ type: 'notice', notice: { type: 'compaction', dropped: 14, kept: 4 } })
      case 'notice':
        return emit({ type: 'notice', notice: step.notice })
      case 'result':
        return emit({ type: 'notice', notice: { type: 'result', value: step.value } })
      case 'file':
        return emit({ type: 'file', name: step.name, bytes: new Blob([step.content]).size })
      case 'suspend':
        return pause('suspended')
      case 'fail':
        return end({ outcome: 'failed', error: { code: step.failureClass, message: step.message } })
      case 'limit':
        if (step.wrapUp) {
          emit({ type: 'notice', notice: { type: 'wrap-up' } })
          speak('text', step.wrapUp)
        }
        return end(LIMITS[step.limit])
      case 'cost':
        return settle(step.usd)
      case 'disconnect':
        emit({ type: 'connection', state: 'reconnecting' })
        wait(step.ms)
        return emit({ type: 'connection', state: 'live' })
    }
  }

  steps.forEach(take)
  finishTurn()
  return { records, gates }
}
