import { equal } from '../core/data.ts'
import type { RecordObject } from '../core/dialect.ts'
import { isObject } from '../core/errors.ts'
import { factOf, readFiles } from '../core/local.ts'
import { parseJson } from '../core/scan.ts'
import { asFields, asList, asText } from '../core/shape.ts'
import { parsePartial } from '../core/toolInput.ts'
import { ownsActivity, toContent } from './content.ts'
import { createShorthand, expand } from './expand.ts'
import { applyPatch } from './patch.ts'
import type { AgUiEvent } from './shapes.ts'

/** AG-UI's `Message`, as far as the kit needs to know it. */
export interface AgUiMessage {
  id: string
  role: string
  content?: unknown
  toolCalls?: Call[]
  [field: string]: unknown
}

interface Call {
  id: string
  type: 'function'
  function: { name: string; arguments: string }
  [field: string]: unknown
}

/** The messages that AG-UI's own client would hold after these records, encrypted values and metadata included. */
export function messagesOf(records: readonly unknown[]): AgUiMessage[] {
  let messages: AgUiMessage[] = []
  const byId = new Map<unknown, AgUiMessage>()
  /** The latest call with each id, until it has a result. */
  const calls = new Map<unknown, Call>()
  const allCalls = new Map<unknown, Call>()
  /** Calls that were announced again, whose arguments start over. */
  const repeated = new Set<Call>()
  /** The last one, which a server may echo. */
  let prompt: AgUiMessage | undefined
  let shorthand = createShorthand()

  function push(message: AgUiMessage): AgUiMessage {
    messages.push(message)
    if (message.role === 'tool') calls.delete(message.toolCallId)
    else byId.set(message.id, message)
    for (const call of message.toolCalls ?? []) track(call)
    return message
  }

  function track(call: Call): Call {
    calls.set(call.id, call)
    allCalls.set(call.id, call)
    return call
  }

  function replaceAll(next: readonly AgUiMessage[]): void {
    messages = []
    for (const map of [byId, calls, allCalls]) map.clear()
    next.forEach(push)
  }

  function readLocal(record: RecordObject): void {
    const { messageId, toolCallId, output } = record
    const fact = factOf(record)
    if (fact === 'run') shorthand = { ...shorthand, lanes: new Map() }
    if (fact === 'prompt') {
      const content = toContent(asText(record.text) ?? '', readFiles(record.files))
      prompt = push({ id: asText(messageId) ?? `prompt-${messages.length}`, role: 'user', content })
      calls.clear()
    }
    if (fact === 'result') push(toolMessage(toolCallId, output, record.isError === true, messages.length))
    const rewound = fact === 'rewind' ? messages.findLastIndex(({ id }) => id === messageId) : -1
    if (rewound >= 0) replaceAll(messages.slice(0, rewound))
  }

  function readEvent(event: AgUiEvent): void {
    const { type, messageId: id, toolCallId } = event
    const owned = event.subagentRunId ? { subagentRunId: event.subagentRunId } : {}
    let target: Record<string, unknown> | undefined
    if (/^(TEXT|REASONING)_MESSAGE_/.test(type)) {
      const role = type.startsWith('TEXT') ? (asText(event.role) ?? 'assistant') : 'reasoning'
      const known = byId.get(id)
      if (!known && type.endsWith('END')) return
      target =
        known ?? push({ id, role, content: '', ...(asText(event.name) && { name: event.name }), ...owned })
      if (typeof event.delta === 'string' && target.role !== 'activity' && target !== prompt)
        target.content = (asText(target.content) ?? '') + event.delta
    } else if (type === 'TOOL_CALL_START') {
      const name = asText(event.toolCallName) ?? ''
      const known = calls.get(toolCallId)
      if (known?.function.name === name) repeated.add((target = known))
      else {
        const parentId = asText(event.parentMessageId)
        const parent = parentId === undefined ? undefined : byId.get(parentId)
        const fallback = byId.has(toolCallId) ? `${toolCallId}-${messages.length}` : toolCallId
        const holder =
          parent?.role === 'assistant'
            ? parent
            : push({ id: parent ? fallback : (parentId ?? fallback), role: 'assistant', ...owned })
        ;(holder.toolCalls ??= []).push(
          (target = track({ id: toolCallId, type: 'function', function: { name, arguments: '' } })),
        )
      }
    } else if (type === 'TOOL_CALL_ARGS' || type === 'TOOL_CALL_END') {
      const call = (target = allCalls.get(toolCallId))
      if (call && type === 'TOOL_CALL_ARGS')
        call.function.arguments = (repeated.delete(call) ? '' : call.function.arguments) + String(event.delta)
    } else if (type === 'TOOL_CALL_RESULT')
      target = push({ id, role: 'tool', toolCallId, content: event.content, ...owned })
    else if (type === 'REASONING_ENCRYPTED_VALUE') {
      const entity = (event.subtype === 'tool-call' ? allCalls : byId).get(event.entityId)
      if (entity) entity.encryptedValue = event.encryptedValue
    } else if (type === 'ACTIVITY_SNAPSHOT' || type === 'ACTIVITY_DELTA') target = readActivity(event, owned)
    else if (type === 'MESSAGES_SNAPSHOT') replaceAll(reconcile(messages, event))
    else if (type === 'RUN_STARTED')
      for (const message of copyOf(asFields(event.input).messages))
        if (!byId.has(message.id) && message.role === 'user') push(message)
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
      return Object.assign(known, {
        content: type === 'ACTIVITY_DELTA' ? applyPatch(known.content, patch) : content,
        activityType,
      })
    } catch {
      // The timeline has the diagnostic.
      return known
    }
  }

  const visit = { event: readEvent, violation() {}, unknown() {} }
  for (const record of records) {
    if (isObject(record) && factOf(record)) readLocal(record)
    else if (isObject(record)) expand(record, shorthand, visit)
  }
  return withResultsBesideCalls(messages)
}

/** The history for a request. A model refuses one in which a call has no result, or a result no call. */
export function forRequest(messages: readonly AgUiMessage[]): AgUiMessage[] {
  const sent: AgUiMessage[] = []
  const open = new Set<unknown>()
  const lastPrompt = messages.findLastIndex(({ role }) => role === 'user')
  messages.forEach((message, index) => {
    if (message.role === 'activity') return
    if (message.role === 'tool') {
      if (open.delete(message.toolCallId)) sent.push(message)
      return
    }
    // A call in the turn that is going on may be the server's to answer in this run.
    if (index <= lastPrompt)
      for (const id of open) sent.push(toolMessage(id, 'The call was interrupted.', true, index))
    open.clear()
    for (const { id } of message.toolCalls ?? []) open.add(id)
    sent.push(
      message.toolCalls ? { ...message, toolCalls: message.toolCalls.map(withValidArguments) } : message,
    )
  })
  return sent
}

function withValidArguments(call: Call): Call {
  const text = call.function.arguments
  const whole = parseJson(text) === undefined ? JSON.stringify(parsePartial(text) ?? {}) : text
  return { ...call, function: { ...call.function, arguments: whole } }
}

function toolMessage(toolCallId: unknown, content: unknown, isError: boolean, serial: number): AgUiMessage {
  return {
    id: `${String(toolCallId)}-result-${serial}`,
    role: 'tool',
    toolCallId,
    content,
    ...(isError && { error: content }),
  }
}

/** Messages from a record, which the builder may then change. */
function copyOf(list: unknown): AgUiMessage[] {
  return asList(list)
    .filter(isObject)
    .map(({ toolCalls, ...message }) => {
      const calls = asList(toolCalls)
        .filter(isObject)
        .map((call) => ({ ...call, function: { name: '', arguments: '', ...asFields(call.function) } }))
      const present = Object.entries(message).filter(([, value]) => value !== null)
      return { ...Object.fromEntries(present), ...(calls.length > 0 && { toolCalls: calls }) } as AgUiMessage
    })
}

/** A snapshot's messages, with those that only the client knows kept after the message that they followed. */
function reconcile(messages: readonly AgUiMessage[], snapshot: RecordObject): AgUiMessage[] {
  const told = copyOf(snapshot.messages)
  const ids = new Set(told.map(({ id }) => id))
  const hasReasoning = told.some(({ role }) => role === 'reasoning')
  const owns = ownsActivity(snapshot)
  const after = new Map<string | undefined, AgUiMessage[]>()
  const lastPrompt = messages.findLast(({ role }) => role === 'user')
  const unsaid =
    lastPrompt &&
    !ids.has(lastPrompt.id) &&
    !told.some((message) => message.role === 'user' && equal(message.content, lastPrompt.content))
  const tail: AgUiMessage[] = []
  let kept = after.set(undefined, []).get(undefined) ?? []
  for (const message of messages) {
    const { id, role, activityType } = message
    if (ids.has(id)) after.set(id, (kept = after.get(id) ?? []))
    else if (unsaid && message === lastPrompt) (kept = tail).push(message)
    else if ((role === 'reasoning' && !hasReasoning) || (role === 'activity' && !owns(String(activityType))))
      kept.push(message)
  }
  return [
    ...(after.get(undefined) ?? []),
    ...told.flatMap((message) => [message, ...(after.get(message.id)?.splice(0) ?? [])]),
    ...tail,
  ]
}

/** A model expects each result straight after the message with its call. */
function withResultsBesideCalls(messages: readonly AgUiMessage[]): AgUiMessage[] {
  const groups: AgUiMessage[][] = []
  const waiting = new Map<unknown, AgUiMessage[]>()
  const early = new Map<unknown, AgUiMessage[]>()
  for (const message of messages) {
    const group = message.role === 'tool' ? waiting.get(message.toolCallId) : undefined
    if (group && waiting.delete(message.toolCallId)) {
      group.push(message)
      continue
    }
    const own = [message]
    groups.push(own)
    if (message.role === 'tool') early.set(message.toolCallId, own)
    for (const { id } of message.toolCalls ?? []) {
      const result = early.get(id)?.pop()
      if (result) own.push(result)
      else waiting.set(id, own)
    }
  }
  return groups.flat()
}
