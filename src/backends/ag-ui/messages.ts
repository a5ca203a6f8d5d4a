import type { RecordObject } from '../../core/log/record.ts'
import { shownRecords } from '../../core/log/versions.ts'
import { localKindOf, readFiles } from '../../core/timeline/local.ts'
import { equal } from '../../util/data.ts'
import { asFields, asText, isObject, toText } from '../../util/fields.ts'
import { currentContent, toContent } from './content.ts'
import { endsRun } from './ending.ts'
import { createShorthand, expand } from './expand.ts'
import { blockingPausesOf, keptPausesIn, outlineOf } from './interrupts/blocking.ts'
import { type Confirmations, settleConfirmations } from './interrupts/confirmations.ts'
import { isAnnouncement, pausesOf } from './interrupts/pause.ts'
import { callsDeniedByStop, takeDenials } from './interrupts/stop.ts'
import {
  type AgUiMessage,
  type Call,
  copyOf,
  reconcile,
  toolMessage,
  withResultsBesideCalls,
} from './messageList.ts'
import { applyPatch } from './patch.ts'
import type { AgUiEvent } from './shapes.ts'
import { amendmentOf, amendmentsOf, isAmendment } from './snapshot/amend.ts'
import { snapshotBefore } from './snapshot/read.ts'
import { addSplit, dropUnusedSplit } from './splits.ts'

/** The messages that AG-UI's own client would hold for the versions that a log shows, encrypted values included. */
export function toAgUiMessages(records: readonly unknown[]): AgUiMessage[] {
  return messagesOf(shownRecords(records, { before: snapshotBefore }))
}

/** What a snapshot did to the messages. They go on changing, so this holds only while it is being observed. */
export interface SnapshotEffect {
  /** An amendment that would have done the same to the messages, and to how later events are read. */
  readonly asAmendment: () => RecordObject | undefined
  /** Whether another snapshot in its place would have given the same messages. */
  readonly isSameAs: (other: RecordObject) => boolean
}

/** The messages of one path. */
export function messagesOf(
  records: readonly unknown[],
  onSnapshot?: (snapshot: RecordObject, effect: SnapshotEffect) => void,
): AgUiMessage[] {
  let messages: AgUiMessage[] = []
  const byId = new Map<unknown, AgUiMessage>()
  /** The latest call with each id, until it has a result. */
  const calls = new Map<unknown, Call>()
  const allCalls = new Map<unknown, Call>()
  const results = new Map<unknown, AgUiMessage>()
  /** Calls that were announced again, whose arguments start over. */
  const repeated = new Set<Call>()
  /** The ids of the messages and calls that are still streaming. */
  const open = new Set<string>()
  /** The turn's calls that were denied before they were streamed, as Mastra's are. */
  const deniedAhead = new Set<unknown>()
  const confirmations: Confirmations = new Map()
  /** The events of this run that have announced a pause. */
  let announcements: RecordObject[] = []
  let deniedByStop: string[] = []
  /** The last prompt, which a server may echo. */
  let promptId: string | undefined
  let ownPrompts = false
  const shorthand = createShorthand()

  function push(message: AgUiMessage): AgUiMessage {
    messages.push(message)
    if (message.role === 'tool') {
      calls.delete(message.toolCallId)
      results.set(message.toolCallId, message)
    } else byId.set(message.id, message)
    for (const call of message.toolCalls ?? []) track(call)
    return message
  }

  function track(call: Call): Call {
    calls.set(call.id, call)
    allCalls.set(call.id, call)
    return call
  }

  function replaceAll(next: readonly AgUiMessage[]): void {
    const denied = [...allCalls.values()].filter((call) => call.denied)
    messages = []
    for (const map of [byId, calls, allCalls, results]) map.clear()
    next.forEach(push)
    for (const { id } of denied) markDenied(id)
  }

  function markDenied(toolCallId: unknown): void {
    const call = allCalls.get(toolCallId)
    if (call) call.denied = true
  }

  function readLocal(record: RecordObject): void {
    const { messageId, toolCallId, output } = record
    const kind = localKindOf(record)
    if (kind === 'run' || kind === 'prompt') {
      ownPrompts = true
      shorthand.lanes.clear()
      open.clear()
    }
    if (kind === 'prompt') {
      const content = toContent(asText(record.text) ?? '', readFiles(record.files))
      promptId = push({ id: asText(messageId) ?? `prompt-${messages.length}`, role: 'user', content }).id
      calls.clear()
      deniedAhead.clear()
    }
    takeDenials(deniedByStop, record).forEach(markDenied)
    if (kind === 'answer' && record.approved === false) {
      if (!allCalls.has(toolCallId)) deniedAhead.add(toolCallId)
      markDenied(toolCallId)
    }
    for (const [id, result] of settleConfirmations(
      confirmations,
      record,
      (id) => calls.get(id)?.function.name,
    ))
      push(toolMessage(id, result, false, messages.length))
    if (kind === 'result') push(toolMessage(toolCallId, output, record.isError === true, messages.length))
  }

  /** Returns the message or the call that the event is about. */
  function apply(event: AgUiEvent): Record<string, unknown> | undefined {
    const { type } = event
    const owned = event.subagentRunId ? { subagentRunId: event.subagentRunId } : {}
    if (/^(TEXT|REASONING)_MESSAGE_/.test(type)) return readText(event, owned)
    if (/^TOOL_CALL_(START|ARGS|END)/.test(type)) return readCall(event, owned)
    if (type.startsWith('ACTIVITY_')) return readActivity(event, owned)
    if (type === 'TOOL_CALL_RESULT') return readResult(event, owned)
    if (type === 'REASONING_ENCRYPTED_VALUE') {
      const entity = (event.subtype === 'tool-call' ? allCalls : byId).get(event.entityId)
      if (entity) entity.encryptedValue = event.encryptedValue
    }
    if (type === 'MESSAGES_SNAPSHOT') readSnapshot(event)
    if (isAnnouncement(event)) announcements.push(event)
    const kept = keptPausesIn(event)
    if (kept) deniedByStop = callsDeniedByStop(kept)
    if (endsRun(event)) deniedByStop = callsDeniedByStop(pausesOf(announcements, event))
    if (type.startsWith('RUN_')) {
      open.clear()
      announcements = []
    }
    if (type === 'RUN_STARTED' && !ownPrompts) readInput(event)
    return undefined
  }

  function readSnapshot(event: AgUiEvent): void {
    if (isAmendment(event)) return amend(event)
    const before = withResultsBesideCalls(messages)
    const callsBefore = [...calls.keys()]
    replaceAll(reconcile(before, event, isOpen))
    onSnapshot?.(event, {
      asAmendment: () =>
        equal(callsBefore, [...calls.keys()])
          ? amendmentOf(before, withResultsBesideCalls(messages))
          : undefined,
      isSameAs: (other) => equal(messages, reconcile(before, other, isOpen)),
    })
  }

  function amend(event: AgUiEvent): void {
    for (const [id, fields] of amendmentsOf(event)) {
      const message = messages.findLast((known) => known.id === id)
      if (!message) continue
      const wasListed = byId.delete(id)
      Object.assign(message, fields)
      if (wasListed) byId.set(message.id, message)
    }
  }

  function isOpen({ id, toolCalls = [] }: AgUiMessage): boolean {
    return open.has(id) || toolCalls.some((call) => open.has(call.id))
  }

  /** A log that was not made by the kit has no other trace of its prompts. */
  function readInput({ input }: AgUiEvent): void {
    const sent = copyOf(asFields(input).messages)
    const known = new Set(sent.length ? messages.map(({ id }) => id) : [])
    for (const message of sent) if (!known.has(message.id)) push(message)
    promptId = sent.findLast(({ role }) => role === 'user')?.id ?? promptId
  }

  function readText(event: AgUiEvent, owned: object) {
    const { type, messageId, name, delta } = event
    const isReasoning = type.startsWith('REASONING')
    const role = isReasoning ? 'reasoning' : (asText(event.role) ?? 'assistant')
    // Reasoning and an answer that share an id must not become one message.
    const namesake = byId.get(messageId)
    const id =
      namesake && (namesake.role === 'reasoning') !== isReasoning ? `${messageId}-${role}` : messageId
    if (type.endsWith('END')) {
      open.delete(id)
      return byId.get(id)
    }
    open.add(id)
    const message = byId.get(id) ?? push({ id, role, content: '', ...(asText(name) && { name }), ...owned })
    if (typeof delta === 'string' && message.role !== 'activity' && id !== promptId)
      message.content = (asText(message.content) ?? '') + delta
    return message
  }

  function readCall(event: AgUiEvent, owned: object) {
    const { type, toolCallId: id } = event
    if (type === 'TOOL_CALL_END') open.delete(id)
    if (type !== 'TOOL_CALL_START') {
      const call = allCalls.get(id)
      if (call && type === 'TOOL_CALL_ARGS' && event.delta) {
        const startsOver = repeated.delete(call)
        call.function.arguments =
          (startsOver ? '' : toText(call.function.arguments)) + (event.delta as string)
      }
      return call
    }
    // A second start of a call that is still streaming changes nothing.
    if (open.has(id) && allCalls.has(id)) return allCalls.get(id)
    open.add(id)
    const name = asText(event.toolCallName) ?? ''
    const known = calls.get(id)
    if (known?.function.name === name) {
      repeated.add(known)
      return known
    }
    const parentId = asText(event.parentMessageId)
    const parent = byId.get(parentId)
    const spare = byId.has(id) ? `${id}-${messages.length}` : id
    const holder =
      parent?.role === 'assistant'
        ? parent
        : push({ id: parent ? spare : (parentId ?? spare), role: 'assistant', ...owned })
    const call = track({ id, type: 'function', function: { name, arguments: '' } })
    holder.toolCalls ??= []
    holder.toolCalls.push(call)
    if (deniedAhead.delete(id)) call.denied = true
    splitTexts(holder, id)
    return call
  }

  /** Text may go on after a call, in the message that holds the call or in another that its agent has open. */
  function splitTexts(holder: AgUiMessage, toolCallId: string): void {
    const streaming = [...open].flatMap((id) => byId.get(id) ?? [])
    for (const message of new Set([holder, ...streaming])) {
      if (message.role === 'assistant' && message.subagentRunId === holder.subagentRunId)
        addSplit(message, toolCallId)
    }
  }

  function readResult({ messageId: id, toolCallId, content: given }: AgUiEvent, owned: object) {
    const content = currentContent(given)
    // A snapshot may have held the result already.
    const known = calls.has(toolCallId) ? undefined : results.get(toolCallId)
    if (known?.id !== id) return push({ id, role: 'tool', toolCallId, content, ...owned })
    known.content = content
    return known
  }

  function readEvent(_reader: unknown, event: AgUiEvent): void {
    const target = apply(event)
    if (target && isObject(event.metadata))
      target.metadata = { ...asFields(target.metadata), ...event.metadata }
  }

  function readActivity(
    { type, messageId: id, activityType, content, patch, replace }: AgUiEvent,
    owned: object,
  ) {
    const known = byId.get(id)
    if (!known)
      return type === 'ACTIVITY_SNAPSHOT'
        ? push({ id, role: 'activity', activityType, content, ...owned })
        : undefined
    if (known.role !== 'activity' || replace === false) return known
    try {
      known.content = type === 'ACTIVITY_DELTA' ? applyPatch(known.content, patch) : content
      known.activityType = activityType
    } catch {
      // The timeline has the diagnostic.
    }
    return known
  }

  // The timeline has the diagnostics.
  const expander = { state: shorthand, emit: () => {} }
  for (const record of records) {
    if (isObject(record) && localKindOf(record)) readLocal(record)
    else if (isObject(record)) expand(record, expander, readEvent)
  }
  messages.forEach(dropUnusedSplit)
  const ordered = withResultsBesideCalls(messages)
  const last = ordered.at(-1)
  const pauses = blockingPausesOf(records).map(outlineOf)
  if (last && pauses.length) last.pauses = pauses
  return ordered
}
