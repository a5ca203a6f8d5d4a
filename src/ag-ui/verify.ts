import type { AgUiEvent } from './shapes.ts'

/** What a run has open, by kind and id, with the agent that opened it. The parent agent is ''. */
export type Open = Record<(typeof KINDS)[number], Map<string, string>>

const KINDS = ['message', 'call', 'reasoning message', 'reasoning span', 'step', 'sub-agent'] as const

type Phase = 'opens' | 'continues' | 'closes'

const PAIRS = new Map<string, readonly [kind: keyof Open, phase: Phase, idField: string]>([
  ['TEXT_MESSAGE_START', ['message', 'opens', 'messageId']],
  ['TEXT_MESSAGE_CONTENT', ['message', 'continues', 'messageId']],
  ['TEXT_MESSAGE_END', ['message', 'closes', 'messageId']],
  ['TOOL_CALL_START', ['call', 'opens', 'toolCallId']],
  ['TOOL_CALL_ARGS', ['call', 'continues', 'toolCallId']],
  ['TOOL_CALL_END', ['call', 'closes', 'toolCallId']],
  ['REASONING_MESSAGE_START', ['reasoning message', 'opens', 'messageId']],
  ['REASONING_MESSAGE_CONTENT', ['reasoning message', 'continues', 'messageId']],
  ['REASONING_MESSAGE_END', ['reasoning message', 'closes', 'messageId']],
  ['REASONING_START', ['reasoning span', 'opens', 'messageId']],
  ['REASONING_END', ['reasoning span', 'closes', 'messageId']],
  ['STEP_STARTED', ['step', 'opens', 'stepName']],
  ['STEP_FINISHED', ['step', 'closes', 'stepName']],
  ['SUBAGENT_STARTED', ['sub-agent', 'opens', 'subagentRunId']],
  ['SUBAGENT_FINISHED', ['sub-agent', 'closes', 'subagentRunId']],
  ['SUBAGENT_ERROR', ['sub-agent', 'closes', 'subagentRunId']],
])

export function createOpen(): Open {
  return Object.fromEntries(KINDS.map((kind) => [kind, new Map()])) as Open
}

/** Follows what an event opens and closes, and says which rule it breaks, if any. Content with no start counts as one. */
export function verify(event: AgUiEvent, open: Open): string | undefined {
  const pair = PAIRS.get(event.type)
  if (!pair) return undefined
  const [kind, phase, idField] = pair
  const tag = event.subagentRunId ?? undefined
  // Two agents may each have a step of one name.
  const id = kind === 'step' && tag ? `${String(event[idField])} of ${tag}` : (event[idField] as string)
  const owner = open[kind].get(id)
  if (phase === 'closes') open[kind].delete(id)
  else if (owner === undefined) open[kind].set(id, tag ?? '')
  if (phase === 'opens') return owner === undefined ? undefined : `The ${kind} ${id} is open already.`
  if (owner === undefined) return `${event.type} names the ${kind} ${id}, which is not open.`
  return (tag ?? owner) === owner
    ? undefined
    : `${event.type} names another agent than the one that opened the ${kind} ${id}.`
}

/** What a run that has finished should have closed. */
export function leftOpen(open: Open): string | undefined {
  const kind = KINDS.find((kind) => open[kind].size)
  return kind && `The run finished with the ${kind} ${[...open[kind].keys()][0]} still open.`
}
