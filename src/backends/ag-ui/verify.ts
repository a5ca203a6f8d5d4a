import { asFields, asList, asText } from '../../util/fields.ts'
import type { AgUiEvent } from './shapes.ts'

/** By kind and id, the agent that each thing in a run belongs to. The parent agent is ''. */
export interface Ledger {
  readonly open: Record<Kind, Map<string, string>>
  /** Closed ones too: they stay their first agent's, even when they are reopened with no tag. */
  readonly owners: Record<Kind, Map<string, string>>
}

type Kind = (typeof KINDS)[number]

const KINDS = [
  'message',
  'call',
  'reasoning message',
  'reasoning span',
  'step',
  'sub-agent',
  'activity',
] as const

type Phase = 'opens' | 'continues' | 'closes'

const PAIRS = new Map<string, readonly [kind: Kind, phase: Phase, idField: string]>([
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

export function createLedger(): Ledger {
  const maps = () => Object.fromEntries(KINDS.map((kind) => [kind, new Map()])) as Ledger['open']
  return { open: maps(), owners: maps() }
}

/** Follows what an event opens and closes, and says which rule it breaks, if any. Content with no start counts as one. */
export function verify(event: AgUiEvent, ledger: Ledger): string | undefined {
  const pair = PAIRS.get(event.type)
  if (!pair) return verifyUnpaired(event, ledger)
  const [kind, phase, idField] = pair
  const open = ledger.open[kind]
  const tag = event.subagentRunId ?? undefined
  // Two agents may each have a step of one name.
  const id = kind === 'step' && tag ? `${String(event[idField])} of ${tag}` : (event[idField] as string)
  const owner = open.get(id)
  if (owner === undefined) {
    const broken = phase === 'closes' ? undefined : begin(event, kind, id, ledger)
    return phase === 'opens' ? broken : `${event.type} names the ${kind} ${id}, which is not open.`
  }
  if (phase === 'closes') open.delete(id)
  return phase === 'opens' ? `The ${kind} ${id} is open already.` : mistagged(event, kind, id, owner)
}

function begin(event: AgUiEvent, kind: Kind, id: string, { open, owners }: Ledger): string | undefined {
  const earlier = owners[kind].get(id)
  // A call belongs to the message that carries it.
  const carrier = kind === 'call' ? owners.message.get(event.parentMessageId as string) : undefined
  const owner = event.subagentRunId ?? carrier ?? earlier ?? ''
  const above = asText(event.parentSubagentRunId)
  const orphaned = above && !owners[kind].has(above)
  open[kind].set(id, owner)
  owners[kind].set(id, owner)
  if (kind === 'sub-agent' && earlier) return `The sub-agent ${id} has run already.`
  if (kind === 'sub-agent' && orphaned) return `The sub-agent ${above} has not started.`
  if ((earlier ?? owner) === owner && (carrier ?? owner) === owner) return undefined
  return `${event.type} gives the ${kind} ${id} to another agent than its own.`
}

function verifyUnpaired(event: AgUiEvent, { open, owners }: Ledger): string | undefined {
  const { messageId } = event
  switch (event.type) {
    case 'RUN_STARTED':
      return noteOwners(asFields(event.input).messages, owners)
    case 'MESSAGES_SNAPSHOT':
      return noteOwners(event.messages, owners)
    case 'ACTIVITY_SNAPSHOT':
      if (event.replace !== false || !owners.activity.has(messageId))
        owners.activity.set(messageId, event.subagentRunId ?? '')
      return undefined
    case 'ACTIVITY_DELTA':
      return mistagged(event, 'activity', messageId, owners.activity.get(messageId))
    case 'REASONING_ENCRYPTED_VALUE': {
      const id = event.entityId as string
      const messageKind = owners.message.has(id) ? 'message' : 'reasoning message'
      const kind = event.subtype === 'tool-call' ? 'call' : messageKind
      return mistagged(event, kind, id, owners[kind].get(id))
    }
    case 'RUN_FINISHED': {
      const kind = KINDS.find((kind) => open[kind].size)
      return kind && `The run finished with the ${kind} ${[...open[kind].keys()][0]} still open.`
    }
    default:
      return undefined
  }
}

function noteOwners(messages: unknown, owners: Ledger['owners']): undefined {
  for (const { id, role, subagentRunId, toolCalls } of asList(messages).map(asFields)) {
    const owner = asText(subagentRunId) ?? ''
    owners[kindOfRole(role)].set(String(id), owner)
    for (const call of asList(toolCalls)) owners.call.set(String(asFields(call).id), owner)
  }
}

function kindOfRole(role: unknown): Kind {
  if (role === 'activity') return 'activity'
  return role === 'reasoning' ? 'reasoning message' : 'message'
}

/** The rule that an event breaks if it names another agent than the one that its subject belongs to. */
function mistagged(
  { type, subagentRunId }: AgUiEvent,
  kind: Kind,
  id: string,
  owner?: string,
): string | undefined {
  if (owner === undefined || (subagentRunId ?? owner) === owner) return undefined
  return `${type} names another agent than the one that the ${kind} ${id} belongs to.`
}
