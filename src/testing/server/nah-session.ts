import { messageOf } from '../../util/fields.ts'
import { startNahRun } from '../nah-run.ts'
import type { NahAnswers, ScriptedNahEvent, ScriptedNahRun } from '../nah-types.ts'
import type { Settings } from './options.ts'
import { newId, type WireRecord } from './wire.ts'

export type NahTurnRequest = NahAnswers & { readonly input?: string }

const MAX_ERROR_LENGTH = 500
const FAILED = {
  type: 'finish',
  reason: 'error',
  text: '',
  usage: { inputTokens: 0, outputTokens: 0, totalTokens: 0 },
  pendingApprovals: [],
  pendingSuspensions: [],
}

/** One nah session: its numbered frames, and the run that is active or paused. */
export class NahSession {
  readonly id: string
  /** A frame's `seq` is its index plus one. */
  readonly frames: WireRecord[] = []
  readonly prompts: string[] = []
  readonly listeners: Set<() => void> = new Set()
  active: ScriptedNahRun | undefined
  #paused: { run: ScriptedNahRun; approvals: WireRecord[]; suspensions: WireRecord[] } | undefined
  #runId = newId('run')
  readonly #settings: Settings

  constructor(id: string, settings: Settings) {
    this.id = id
    this.#settings = settings
  }

  append(event: WireRecord): void {
    const stamp = { seq: this.frames.length + 1, sessionId: this.id, runId: this.#runId, at: Date.now() }
    this.frames.push({ ...stamp, ...event })
    for (const listener of this.listeners) listener()
  }

  /** Starts or resumes a run. As in nah, an invalid request starts none, and is answered with an `error` frame. */
  start(request: NahTurnRequest): ScriptedNahRun | undefined {
    this.#runId = newId('run')
    const error = this.#findError(request)
    if (error) {
      this.append({ type: 'error', error })
      this.append(FAILED)
      return undefined
    }
    const { input: prompt } = request
    if (prompt) this.prompts.push(prompt)
    const run = prompt
      ? startNahRun({ ...this.#settings, prompt, turn: this.prompts.length })
      : this.#paused?.run.resume(request)
    this.#paused = undefined
    this.active = run
    this.append({ type: 'turn-start', turnId: `turn_${this.prompts.length}`, resumed: !prompt })
    if (run) void this.#relay(run)
    return run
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

  async #relay(run: ScriptedNahRun): Promise<void> {
    // A failed run also sends an `error` event, so its rejection needs no handling.
    run.result.catch(() => {})
    const approvals: WireRecord[] = []
    const suspensions: WireRecord[] = []
    const finish = (event: ScriptedNahEvent) => {
      const pauses = event.reason === 'awaiting-approval' || event.reason === 'suspended'
      this.active = undefined
      this.#paused = pauses ? { run, approvals, suspensions } : undefined
      const pendingApprovals = this.#paused?.approvals ?? []
      const pendingSuspensions = this.#paused?.suspensions ?? []
      this.append(event.reason === 'error' ? FAILED : { ...event, pendingApprovals, pendingSuspensions })
    }
    for await (const event of run.events) {
      const { type, step: _, ...fields } = event
      if (type === 'tool-approval-request') approvals.push(fields)
      if (type === 'tool-suspended') suspensions.push(fields)
      if (type === 'finish') finish(event)
      else if (type === 'error') this.#appendError(event.error)
      else this.append(event)
    }
  }

  #appendError(thrown: unknown): void {
    const name = thrown instanceof Error ? thrown.name : 'Error'
    const error = { name, message: (messageOf(thrown) ?? '').slice(0, MAX_ERROR_LENGTH) }
    // nah's own endpoint can report one failure twice, so this one always does.
    this.append({ type: 'error', error })
    this.append({ type: 'error', error })
  }
}

function answersAll(answers: WireRecord, waiting: readonly WireRecord[] = [], key: string): boolean {
  const ids = Object.keys(answers)
  return (
    ids.length > 0 && ids.length === waiting.length && waiting.every((it) => ids.includes(String(it[key])))
  )
}
