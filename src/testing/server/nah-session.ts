import { messageOf } from '../../util/fields.ts'
import { startNahRun } from '../nah-run.ts'
import type { NahAnswers, ScriptedNahEvent, ScriptedNahRun } from '../nah-types.ts'
import type { Settings } from './options.ts'
import { newId, type WireRecord } from './wire.ts'

export type NahTurnRequest = NahAnswers & { readonly input?: string }

interface ActiveRun {
  readonly run: ScriptedNahRun
  /** The `abort` action has reached it, as opposed to the end of its request. */
  wasStopped: boolean
}

interface Pause {
  readonly run: ScriptedNahRun
  readonly approvals: WireRecord[]
  readonly suspensions: WireRecord[]
}

const MAX_ERROR_LENGTH = 500
const FAILED = {
  type: 'finish',
  reason: 'error',
  text: '',
  usage: { inputTokens: 0, outputTokens: 0, totalTokens: 0 },
  pendingApprovals: [],
  pendingSuspensions: [],
}

/** One nah session: its numbered frames, and the runs that are active or paused. */
export class NahSession {
  readonly id: string
  /** Every frame there has been, for a test to look at. A client gets only those in `log`. */
  readonly frames: WireRecord[] = []
  /** The frames that a GET can replay: the last ones since the last restart. */
  readonly log: WireRecord[] = []
  readonly prompts: string[] = []
  readonly listeners: Set<(frame: WireRecord) => void> = new Set()
  /** By `runId`, oldest first. */
  readonly #active = new Map<string, ActiveRun>()
  #paused: Pause | undefined
  #seq = 0
  #lastRunId = newId('run')
  readonly #settings: Settings

  constructor(id: string, settings: Settings) {
    this.id = id
    this.#settings = settings
  }

  get isRunning(): boolean {
    return this.#active.size > 0
  }

  append(event: WireRecord, runId: string = this.#lastRunId): void {
    this.#seq++
    const frame = { seq: this.#seq, sessionId: this.id, runId, at: Date.now(), ...event }
    this.frames.push(frame)
    this.log.push(frame)
    if (this.log.length > this.#settings.logFrames) this.log.shift()
    for (const listener of this.listeners) listener(frame)
  }

  /** Starts or resumes a run. As in nah, an invalid request starts none, and is answered with an `error` frame. */
  start(request: NahTurnRequest, runId: string): void {
    this.#lastRunId = runId
    const error = this.#findError(request)
    if (error) {
      this.append({ type: 'error', error })
      this.append(FAILED)
      return
    }
    const { input: prompt } = request
    if (prompt) this.prompts.push(prompt)
    const run = prompt
      ? startNahRun({ ...this.#settings, prompt, turn: this.prompts.length })
      : this.#paused?.run.resume(request)
    if (!run) return
    this.#paused = undefined
    const active = { run, wasStopped: false }
    this.#active.set(runId, active)
    this.append({ type: 'turn-start', turnId: `turn_${this.prompts.length}`, resumed: !prompt })
    void this.#relay(active, runId)
  }

  /** Steers the newest run. Says whether it took the text. */
  steer(text: string): boolean {
    return this.#newest()?.run.steer(text) ?? false
  }

  /** Stops the newest run. */
  abort(): void {
    const newest = this.#newest()
    if (!newest) return
    newest.wasStopped = true
    newest.run.interrupt()
  }

  /** The request that started this run has ended. */
  disconnect(runId: string): void {
    this.#active.get(runId)?.run.interrupt()
  }

  /** Loses all that nah keeps in its process. A run that was active gets no `finish`. */
  crash(): void {
    for (const { run } of this.#active.values()) run.interrupt()
    this.#active.clear()
    this.#paused = undefined
    this.#seq = 0
    this.log.length = 0
  }

  #newest(): ActiveRun | undefined {
    return [...this.#active.values()].at(-1)
  }

  #findError({ input, approvals, resumeData }: NahTurnRequest): WireRecord | undefined {
    if (!approvals && !resumeData) {
      return input?.trim() ? undefined : { name: 'EmptyTurn', message: 'The turn has no input.' }
    }
    if (input !== undefined) {
      return { name: 'ConflictingRequest', message: 'Send either input or answers, not both.' }
    }
    if (approvals && !answersAll(approvals, this.#paused?.approvals, 'approvalId')) {
      return { name: 'StaleApproval', message: 'These are not the approvals that are waiting.' }
    }
    if (resumeData && !answersAll(resumeData, this.#paused?.suspensions, 'toolCallId')) {
      return { name: 'StaleResume', message: 'These are not the calls that are suspended.' }
    }
    return undefined
  }

  async #relay(active: ActiveRun, runId: string): Promise<void> {
    const { run } = active
    // A failed run also sends an `error` event, so its rejection needs no handling.
    run.result.catch(() => {})
    const pause: Pause = { run, approvals: [], suspensions: [] }
    for await (const event of run.events) {
      if (!this.#active.has(runId)) return
      const { type, step: _, ...fields } = event
      if (type === 'tool-approval-request') pause.approvals.push(fields)
      if (type === 'tool-suspended') pause.suspensions.push(fields)
      if (type === 'finish') this.#finish(event, pause, runId)
      else if (type === 'error') this.#appendError(event.error, runId)
      else this.append(event, runId)
    }
  }

  #finish(event: ScriptedNahEvent, pause: Pause, runId: string): void {
    const wasStopped = event.reason === 'aborted' && this.#active.get(runId)?.wasStopped
    const reason = wasStopped ? 'stopped-by-caller' : event.reason
    const pauses = reason === 'awaiting-approval' || reason === 'suspended'
    this.#active.delete(runId)
    if (pauses) this.#paused = pause
    const pendingApprovals = pauses ? pause.approvals : []
    const pendingSuspensions = pauses ? pause.suspensions : []
    const frame = reason === 'error' ? FAILED : { ...event, reason, pendingApprovals, pendingSuspensions }
    this.append(frame, runId)
  }

  #appendError(thrown: unknown, runId: string): void {
    const name = thrown instanceof Error ? thrown.name : 'Error'
    const error = { name, message: (messageOf(thrown) ?? '').slice(0, MAX_ERROR_LENGTH) }
    // nah's own endpoint can report one failure twice, so this one always does.
    this.append({ type: 'error', error }, runId)
    this.append({ type: 'error', error }, runId)
  }
}

function answersAll(answers: WireRecord, waiting: readonly WireRecord[] = [], key: string): boolean {
  const ids = Object.keys(answers)
  return (
    ids.length > 0 && ids.length === waiting.length && waiting.every((it) => ids.includes(String(it[key])))
  )
}
