import type { Meter } from '../meter.ts'
import type { Pace } from '../pace.ts'
import type { ScriptedCall, ScriptedFile, Step, Wait } from '../script.ts'
import type { Journal } from './aex-journal.ts'

export type Pause = 'suspended' | 'awaiting_approval'

export type Ending =
  | { readonly outcome: 'succeeded' | 'cancelled' | 'timed_out' | Pause }
  | { readonly outcome: 'failed'; readonly failureClass: string; readonly failureMessage: string }

/** What a turn needs from its session. */
export interface TurnContext {
  readonly journal: Journal
  readonly meter: Meter
  readonly pace: Pace
  readonly gatedTools: readonly string[]
  sendsDeltas(): boolean
  disconnect(): void
  addFile(file: ScriptedFile): void
  /** Parks the turn, and resolves when it may go on. */
  pause(pause: Pause): Promise<void>
  /** Pauses if a client has asked for that over HTTP. */
  pauseIfRequested(): Promise<void>
}

const LIMITS = {
  steps: {
    outcome: 'failed',
    failureClass: 'step_budget_exceeded',
    failureMessage: 'The turn used all of its steps.',
  },
  tokens: {
    outcome: 'failed',
    failureClass: 'budget_exhausted',
    failureMessage: 'The turn used all of its budget.',
  },
  time: { outcome: 'timed_out' },
} as const

/** Plays a script as aex events, up to but not including the event that ends the turn. */
export async function playTurn(script: readonly Step[], context: TurnContext): Promise<Ending> {
  const { journal, meter, pace } = context
  let messageCount = 0
  let callCount = 0
  let modelIsWriting = false

  async function callModel(): Promise<void> {
    if (!modelIsWriting) await pace.think()
    modelIsWriting = true
  }

  function billModel(): void {
    if (modelIsWriting) meter.bill()
    modelIsWriting = false
  }

  async function say(message: string | readonly (string | Wait)[]): Promise<void> {
    await callModel()
    messageCount++
    const messageId = `msg_${journal.turnSeq}_${messageCount}`
    let text = ''
    try {
      await pace.speak(message, (token) => {
        text += token
        if (context.sendsDeltas()) journal.delta(token, messageId)
      })
    } finally {
      // aex stores the whole message after its deltas, even when a cancel cuts it short.
      if (text) journal.text(text, messageId)
      meter.write(text)
    }
  }

  async function execute(call: ScriptedCall): Promise<void> {
    await pace.work(call)
    const { id, output = '', isError } = call
    const content = typeof output === 'string' ? [{ type: 'text', text: output }] : output
    meter.read(output)
    journal.append('agent', 'TOOL_CALL_RESULT', { id, content, ...(isError && { isError }) })
  }

  async function callTools(scripted: readonly ScriptedCall[]): Promise<void> {
    await callModel()
    const calls = scripted.map((call) => {
      callCount++
      return { id: `call_${journal.turnSeq}_${callCount}`, ...call }
    })
    for (const { id, name, input = {} } of calls) {
      meter.write(input)
      journal.append('agent', 'TOOL_CALL_START', { id, name, arguments: input }, { message: `tool ${name}` })
    }
    billModel()
    const gated = calls.filter((call) => call.needsApproval || context.gatedTools.includes(call.name))
    await Promise.all(calls.filter((call) => !gated.includes(call)).map(execute))
    if (gated.length > 0) await context.pause('awaiting_approval')
    await Promise.all(gated.map(execute))
  }

  async function perform(step: Step): Promise<Ending | void> {
    switch (step.type) {
      case 'say':
        return say(step.text)
      case 'tools':
        return callTools(step.calls)
      case 'wait':
        return pace.wait(step.until)
      case 'disconnect':
        return context.disconnect()
      case 'result':
        return journal.custom('aex', 'aex.result.decoded', { value: step.value })
      case 'file':
        return context.addFile(step)
      case 'suspend':
        billModel()
        return context.pause('suspended')
      case 'fail':
        return {
          outcome: 'failed',
          failureClass: step.failureClass ?? 'step_failed',
          failureMessage: step.message,
        }
      case 'limit':
        if (step.wrapUp) await say(step.wrapUp)
        return LIMITS[step.limit]
      default:
        // The other steps are the user's to take, or have no event in aex.
        return
    }
  }

  try {
    for (const step of script) {
      const ending = await perform(step)
      if (ending) return ending
      await context.pauseIfRequested()
    }
    return { outcome: 'succeeded' }
  } finally {
    billModel()
  }
}
