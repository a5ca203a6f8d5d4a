import { defaultAgent } from './default-agent.ts'
import { Meter } from './meter.ts'
import type {
  NahAnswers,
  NahRunOptions,
  NahStopReason,
  ScriptedNahEvent,
  ScriptedNahResult,
  ScriptedNahRun,
} from './nah-types.ts'
import { nahRequestUsage, nahUsage } from './nah-usage.ts'
import { createPace } from './pace.ts'
import { Queue } from './queue.ts'
import type { ScriptedCall, Step, Wait } from './script.ts'

type Call = ScriptedCall & { readonly id: string; readonly suspends?: boolean }

/** What a paused run hands to the run that resumes it. */
interface Turn {
  readonly meter: Meter
  readonly messages: ScriptedNahResult['messages'][number][]
  script: Step[]
  /** The calls that wait for an approval or an answer. */
  pausedCalls: Call[]
  callCount: number
}

const MAX_ENCODED_OUTPUT = 2000

/** Plays one scripted turn as an in-process nah run. */
export function startNahRun(options: NahRunOptions): ScriptedNahRun {
  return launch(options, { meter: new Meter(), messages: [], script: [], pausedCalls: [], callCount: 0 })
}

function launch(options: NahRunOptions, turn: Turn, answers?: NahAnswers): ScriptedNahRun {
  const { agent = defaultAgent, abortSignal, turn: turnNumber = 1 } = options
  const { meter, messages } = turn
  const stop = new AbortController()
  const interrupt = () => stop.abort()
  const pace = createPace(options, stop.signal)
  const queued = { steer: [] as string[], 'follow-up': [] as string[] }
  const events = new Queue<ScriptedNahEvent>()
  /** The text of each step so far. The list's length is therefore the current step's number. */
  const texts: string[] = []
  let stepIsOpen = false
  let compactions = 0

  const emit = (type: string, fields: object) => events.push({ type, ...fields })
  const emitInStep = (type: string, fields: object) => emit(type, { step: texts.length, ...fields })

  function enqueue(delivery: keyof typeof queued, message: string): boolean {
    const text = message.trim()
    if (!text || events.isClosed) return false
    queued[delivery].push(text)
    emit('user-message', { text, delivery, phase: 'queued' })
    return true
  }

  function receive(content: string, delivery?: keyof typeof queued): void {
    if (delivery) emit('user-message', { text: content, delivery, phase: 'delivered' })
    messages.push({ role: 'user', content })
    meter.read(content)
    if (delivery !== 'steer') turn.script = [...agent(content, { backend: 'nah', turn: turnNumber })]
  }

  async function openStep(): Promise<void> {
    if (stepIsOpen) return
    const steers = queued.steer.splice(0)
    for (const text of steers) receive(text, 'steer')
    stepIsOpen = true
    texts.push('')
    emitInStep('step-start', {})
    await pace.think()
    if (steers.length > 0) await say('Understood, I will take that into account.')
  }

  function closeStep(): void {
    if (!stepIsOpen) return
    stepIsOpen = false
    const content = texts.at(-1)
    if (content) messages.push({ role: 'assistant', content })
    meter.write(content)
    const request = nahRequestUsage(meter.bill())
    emitInStep('step-finish', { usage: nahUsage(meter.total), request })
  }

  async function say(message: string | readonly (string | Wait)[]): Promise<void> {
    await openStep()
    const write = (text: string) => {
      texts[texts.length - 1] += text
      emitInStep('text-delta', { text })
    }
    // nah has no message boundary within a step.
    if (texts.at(-1)) write('\n\n')
    await pace.speak(message, write)
  }

  async function execute(call: Call): Promise<void> {
    await pace.work(call)
    const { output: raw = '', isError = false } = call
    const output = typeof raw === 'string' ? raw : JSON.stringify(raw).slice(0, MAX_ENCODED_OUTPUT)
    meter.read(output)
    emitInStep('tool-result', { toolCallId: call.id, toolName: call.name, output, isError })
  }

  async function callTools(scripted: readonly Omit<Call, 'id'>[]): Promise<NahStopReason | undefined> {
    await openStep()
    const calls = scripted.map((call) => {
      turn.callCount++
      return { id: `call_${turnNumber}_${turn.callCount}`, ...call }
    })
    for (const { id, name, input = {}, needsApproval, suspends } of calls) {
      const fields = { toolCallId: id, toolName: name, input }
      meter.write(input)
      emitInStep('tool-call', fields)
      if (suspends) emitInStep('tool-suspended', { ...fields, payload: input })
      if (needsApproval) {
        const reason = needsApproval === true ? undefined : needsApproval
        emitInStep('tool-approval-request', {
          ...fields,
          approvalId: `approval_${id}`,
          isAutomatic: false,
          reason,
        })
      }
    }
    const pausedCalls = calls.filter((call) => call.needsApproval || call.suspends)
    await Promise.all(calls.filter((call) => !pausedCalls.includes(call)).map(execute))
    closeStep()
    turn.pausedCalls = pausedCalls
    if (!pausedCalls[0]) return undefined
    return pausedCalls[0].suspends ? 'suspended' : 'awaiting-approval'
  }

  async function resumeCalls({ approvals, resumeData }: NahAnswers): Promise<void> {
    await openStep()
    const calls = turn.pausedCalls.splice(0).map((call): Call => {
      if (call.suspends) {
        emitInStep('tool-resumed', { toolCallId: call.id, toolName: call.name })
        return { ...call, output: resumeData?.[call.id] }
      }
      const approvalId = `approval_${call.id}`
      const answer = approvals?.[approvalId] ?? { approved: false }
      emitInStep('tool-approval-response', { approvalId, toolCallId: call.id, ...answer })
      if (answer.approved) return call
      const [next] = turn.script
      // Unless the script expects this denial, its next steps assume that the call ran, so they are replaced.
      if (next?.type !== 'answer' || next.approved)
        turn.script = [{ type: 'say', text: `The \`${call.name}\` call was denied, so I stopped there.` }]
      return { ...call, output: answer.reason ?? 'The call was denied.', isError: true, duration: 0 }
    })
    await Promise.all(calls.map(execute))
    closeStep()
  }

  async function perform(step: Step): Promise<NahStopReason | void> {
    switch (step.type) {
      case 'say':
        return say(step.text)
      case 'tools':
        return callTools(step.calls)
      case 'wait':
        await openStep()
        return pace.wait(step.until)
      case 'compact':
        closeStep()
        compactions++
        return emit('compacted', { droppedMessages: 14, keptMessages: 4, summaryChars: 1180 })
      case 'result':
        return say(`\`\`\`json\n${JSON.stringify(step.value, null, 2)}\n\`\`\``)
      case 'file':
        return callTools([
          { name: 'write', input: { path: step.name, content: step.content }, output: `Wrote ${step.name}` },
        ])
      case 'suspend':
        return callTools([{ name: 'ask', input: { question: step.question ?? 'Go on?' }, suspends: true }])
      case 'fail':
        throw new Error(step.message)
      case 'limit': {
        if (step.limit === 'time') throw new DOMException('The run took too long.', 'TimeoutError')
        const reason = `max-${step.limit}` as const
        closeStep()
        if (step.wrapUp) {
          emit('wrap-up', { reason })
          await say(step.wrapUp)
          closeStep()
        }
        return reason
      }
      default:
        // The other steps are the user's to take, or have no event in nah.
        return
    }
  }

  async function play(): Promise<NahStopReason> {
    const { stepBudget = 32, tokenBudget = 400_000 } = options
    meter.restart()
    emit('run-start', { stepBudget, tokenBudget })
    if (answers) await resumeCalls(answers)
    else receive(options.prompt)
    while (true) {
      stop.signal.throwIfAborted()
      const step = turn.script.shift()
      if (step) {
        const reason = await perform(step)
        if (reason) return reason
        continue
      }
      closeStep()
      if (queued.steer.length > 0) await openStep()
      else if (queued['follow-up'].length > 0) receive(queued['follow-up'].shift() ?? '', 'follow-up')
      else return 'completed'
    }
  }

  function finish(reason: NahStopReason, text: string): ScriptedNahResult {
    const usage = nahUsage(meter.total)
    emit('finish', { reason, text, usage })
    events.close()
    abortSignal?.removeEventListener('abort', interrupt)
    // A failure can leave parallel tools waiting on timers.
    interrupt()
    return { text, reason, steps: texts.length, usage, messages: [...messages], compactions }
  }

  async function run(): Promise<ScriptedNahResult> {
    try {
      return finish(await play(), texts.findLast(Boolean) ?? '')
    } catch (error) {
      if (stop.signal.aborted) return finish('aborted', texts.join(''))
      emit('error', { error })
      finish('error', '')
      throw error
    }
  }

  if (abortSignal?.aborted) interrupt()
  abortSignal?.addEventListener('abort', interrupt)
  return {
    events: events.read(),
    result: run(),
    steer: (text) => enqueue('steer', text),
    followUp: (text) => enqueue('follow-up', text),
    interrupt,
    pending: () => ({ steer: [...queued.steer], followUp: [...queued['follow-up']] }),
    resume(given) {
      if (turn.pausedCalls.length === 0) throw new Error('Only a paused run can be resumed.')
      return launch(options, { ...turn, pausedCalls: turn.pausedCalls.splice(0) }, given)
    },
  }
}
