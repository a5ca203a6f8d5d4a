import { messageOf } from '../../util/fields.ts'
import { allInput, Meter, modelCostUsd } from '../meter.ts'
import { createPace, type Pace } from '../pace.ts'
import { deferred, type ScriptedFile } from '../script.ts'
import type { SessionConfig } from './aex-config.ts'
import { Journal } from './aex-journal.ts'
import { type Ending, type Pause, playTurn } from './aex-turn.ts'
import type { Faults } from './faults.ts'
import type { Settings } from './options.ts'
import { ApiError } from './http.ts'
import { newId, now, type WireRecord } from './wire.ts'

export interface StoredFile extends ScriptedFile {
  readonly id: string
  readonly createdAt: string
}

interface ActiveTurn {
  readonly stop: AbortController
  readonly pace: Pace
  requestedPause?: Pause
  /** Set while the turn is paused. */
  resume?: () => void
}

const ACCEPTS_MESSAGES = new Set(['idle', 'error', 'succeeded', 'failed', 'timed_out', 'cancelled'])
const IDLE_REASONS: Partial<Record<Ending['outcome'], string>> = {
  succeeded: 'completed',
  cancelled: 'cancel_requested',
}
const PLATFORM_MICRO_USD = { perRun: 400, perModelCall: 700 }

/** One aex session's life: its status, its turns, and the record that reports them. */
export class AexSession {
  readonly id: string
  readonly createdAt: string = now()
  readonly journal: Journal
  readonly files: StoredFile[] = []
  status = 'idle'
  checkpoint: WireRecord | undefined
  readonly #config: SessionConfig
  readonly #settings: Settings
  readonly #faults: Faults
  readonly #isParkGeneration: boolean
  readonly #meter = new Meter()
  #turn: ActiveTurn | undefined
  #run: WireRecord | undefined
  #lastRun: WireRecord | undefined
  #updatedAt = now()
  /** The last ending's failure and cost, which the next run clears. */
  #report: WireRecord = {}
  #busyUntil = 0
  #settleTimer: ReturnType<typeof setTimeout> | undefined

  constructor(id: string, config: SessionConfig, settings: Settings, faults: Faults) {
    this.id = id
    this.journal = new Journal(id, settings.generation)
    this.#config = config
    this.#settings = settings
    this.#faults = faults
    this.#isParkGeneration = settings.generation !== 'run-terminal'
  }

  /** The status on the session record, which still says `running` for `busyMs` after a park. */
  get reportedStatus(): string {
    return Date.now() < this.#busyUntil ? 'running' : this.status
  }

  record(): WireRecord {
    const { id, createdAt, reportedStatus: status } = this
    const { provider, model, idleTtl } = this.#config
    const shared = { id, status, model, idleTtl, createdAt, updatedAt: this.#updatedAt, ...this.#report }
    if (this.#isParkGeneration) return { ...shared, sessionId: id, turnSeq: this.journal.turnSeq }
    const runs = { currentRun: this.#run, lastRun: this.#lastRun }
    return { ...shared, ...runs, provider, acceptsMessages: ACCEPTS_MESSAGES.has(status) }
  }

  send(prompt: string): WireRecord {
    const status = this.reportedStatus
    if (!ACCEPTS_MESSAGES.has(status)) {
      throw new ApiError(409, 'session_busy', `The session is ${status}.`, { status })
    }
    this.journal.addPrompt(prompt)
    this.#meter.restart()
    this.#meter.read(prompt)
    const { turnSeq, sequence: eventCursor } = this.journal
    const stop = new AbortController()
    const turn = { stop, pace: createPace(this.#settings, stop.signal) }
    this.#turn = turn
    this.#begin('new-turn')
    const accepted = this.#isParkGeneration
      ? { turn: { sessionId: this.id, turnSeq, status: 'running', startedAt: now(), eventCursor } }
      : { run: { ...this.#run, eventCursor } }
    void this.#play(prompt, turn)
    return { session: this.record(), ...accepted, eventCursor }
  }

  cancel(): void {
    const turn = this.#turn
    if (!turn) return
    // A paused run has already sent its terminal event, so a new run starts in order to end as cancelled.
    if (turn.resume) this.#begin('same-turn')
    turn.resume = undefined
    this.status = 'cancelling'
    turn.stop.abort()
  }

  /** A running turn pauses after its current step. */
  requestPause(pause: Pause): void {
    if (!this.#turn) this.status = pause
    else if (this.status === 'running') {
      this.#turn.requestedPause = pause
      if (pause === 'suspended') this.status = 'suspending'
    }
  }

  endPause(pause: Pause, verdict: 'continue' | 'cancel'): void {
    if (this.status !== pause) {
      throw new ApiError(400, 'bad_request', `The session is ${this.status}, not ${pause}.`)
    }
    const turn = this.#turn
    if (!turn) this.status = 'idle'
    else if (verdict === 'cancel') this.cancel()
    else {
      this.#begin('same-turn')
      turn.resume?.()
      turn.resume = undefined
    }
  }

  dispose(): void {
    this.status = 'deleted'
    this.#busyUntil = 0
    this.#turn?.stop.abort()
    clearTimeout(this.#settleTimer)
  }

  async #play(prompt: string, turn: ActiveTurn): Promise<void> {
    const pause = (outcome: Pause) => {
      turn.stop.signal.throwIfAborted()
      const { promise, resolve } = deferred<void>()
      turn.requestedPause = undefined
      turn.resume = resolve
      this.#end({ outcome })
      return turn.pace.wait(promise)
    }
    let ending: Ending
    try {
      const script = this.#settings.agent(prompt, { backend: 'aex', turn: this.journal.turnSeq })
      ending = await playTurn(script, {
        journal: this.journal,
        meter: this.#meter,
        pace: turn.pace,
        gatedTools: this.#config.gatedTools,
        sendsDeltas: () => this.#config.streams && !this.#faults.noDeltas,
        addFile: (file) => {
          this.files.push({ ...file, id: newId('file'), createdAt: now() })
        },
        disconnect: () => this.#faults.drop(),
        pause,
        pauseIfRequested: async () => turn.requestedPause && pause(turn.requestedPause),
      })
    } catch (error) {
      const failureMessage = messageOf(error) ?? 'The script threw.'
      ending = { outcome: 'failed', failureClass: 'internal_error', failureMessage }
    }
    this.#turn = undefined
    if (this.status !== 'deleted') this.#end(turn.stop.signal.aborted ? { outcome: 'cancelled' } : ending)
    // A script that threw can leave parallel tools waiting on timers.
    turn.stop.abort()
  }

  /** Starts a run. In the park generations, a turn that goes on after a pause stays in its run. */
  #begin(of: 'new-turn' | 'same-turn'): void {
    clearTimeout(this.#settleTimer)
    this.status = 'running'
    this.#updatedAt = now()
    this.#busyUntil = 0
    this.#report = {}
    if (this.#isParkGeneration && of === 'same-turn') return
    this.#meter.restart()
    this.journal.nextRun()
    const { turnSeq, runId } = this.journal
    const { provider, model } = this.#config
    this.#run = { sessionId: this.id, turnSeq, runId, phase: 'running', startedAt: now() }
    this.journal.append('runtime', 'RUN_STARTED', { turnSeq, provider, model })
  }

  #end(ending: Ending): void {
    this.#updatedAt = now()
    if (ending.outcome === 'failed') {
      this.#report = { errorMessage: ending.failureMessage, failureClass: ending.failureClass }
    }
    if (this.#isParkGeneration) this.#park(ending)
    else this.#finishRun(ending)
  }

  /** Ends a run as the park generations do: with a park event now, and the cost on the record later. */
  #park(ending: Ending): void {
    const { parkAs, failAs, busyMs, settleMs, generation } = this.#settings
    const { outcome, ...failure } = ending
    const idleReason = IDLE_REASONS[outcome]
    const reason = ending.outcome === 'failed' ? ending.failureMessage : idleReason
    this.status = idleReason && parkAs === 'idle' ? 'idle' : outcome
    this.#busyUntil = Date.now() + busyMs
    if (outcome === 'failed' && failAs !== 'park') {
      this.journal.append('runtime', 'RUN_ERROR', { reason: 'error', ...failure })
    }
    if (outcome !== 'failed' || failAs !== 'error') {
      this.journal.custom('runtime', `aex.session.${this.status}`, { turnSeq: this.journal.turnSeq, reason })
    }
    if (settleMs === 'never') return
    const settle = () => {
      const { costUsd, providerUsage } = this.#cost()
      const stamp = { settledAt: now(), ...(!isPause(outcome) && { lastTurnOutcome: outcome }) }
      this.#report = { ...this.#report, ...stamp, costUsd, costTelemetry: { providerUsage } }
      this.#busyUntil = 0
      if (generation === 'park-renamed' && !isPause(outcome)) {
        this.journal.custom('aex', 'aex.session.settled', { runId: this.id, outcome })
      }
    }
    const delay = Math.max(settleMs, busyMs)
    if (delay === 0) settle()
    else this.#settleTimer = setTimeout(settle, delay)
  }

  /** Ends a run as the run-terminal generation does: with one event that has the outcome and the cost. */
  #finishRun(ending: Ending): void {
    const failed = ending.outcome === 'failed'
    const outcome = isPause(ending.outcome) ? 'interrupted' : ending.outcome
    const { turnSeq, runId, sequence: throughSeq } = this.journal
    const { costUsd, providerUsage } = this.#cost()
    const checkpointId = newId('cp')
    const checkpoint = { checkpointId, runId, turnSeq, committedAt: now(), throughSeq }
    this.checkpoint = checkpoint
    const phase = failed ? 'error' : 'finished'
    this.#lastRun = { ...this.#run, phase, outcome, finishedAt: now(), checkpoint }
    this.#run = undefined
    this.status = statusAfterRun(ending)
    const costTelemetry = { basis: 'session_turn', turnSeq, providerUsage }
    this.#report = { ...this.#report, costUsd, costTelemetry }
    const data = { ...ending, outcome, costUsd, providerUsage, checkpoint: { checkpointId } }
    this.journal.append('runtime', failed ? 'RUN_ERROR' : 'RUN_FINISHED', data)
  }

  #cost(): { costUsd: number; providerUsage: WireRecord[] } {
    const { total, calls } = this.#meter
    const { provider, model } = this.#config
    const platform = PLATFORM_MICRO_USD.perRun + PLATFORM_MICRO_USD.perModelCall * calls
    const usage = {
      provider,
      model,
      inputTokens: total.fresh,
      outputTokens: total.output,
      cacheReadInputTokens: total.cacheRead,
      cacheCreationInputTokens: total.cacheWrite,
      totalTokens: allInput(total) + total.output,
    }
    const microUsd = platform + (this.#isParkGeneration ? 0 : modelCostUsd(total) * 1e6)
    return { costUsd: Math.round(microUsd) / 1e6, providerUsage: [usage] }
  }
}

function statusAfterRun({ outcome }: Ending): string {
  if (isPause(outcome)) return outcome
  return outcome === 'failed' ? 'error' : 'idle'
}

function isPause(outcome: Ending['outcome']): outcome is Pause {
  return outcome === 'suspended' || outcome === 'awaiting_approval'
}
