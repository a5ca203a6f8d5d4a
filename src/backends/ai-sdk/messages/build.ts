import type { RecordObject } from '../../core/log/record.ts'
import { shownRecords } from '../../core/log/versions.ts'
import { localKindOf, readFiles } from '../../core/timeline/local.ts'
import { asFields, asList, asText, isObject, toText } from '../../util/fields.ts'
import { parseJson } from '../../util/json.ts'
import { unlessTooDeep } from '../../util/limits.ts'
import { isSavedRun } from '../runs/savedRun.ts'
import { parsePartial } from '../runs/toolInput.ts'
import { CANCELLED, INTERRUPTED, isMessage, isToolPart, messagesBefore } from './content.ts'

type Part = Record<string, unknown>

/** The AI SDK's `UIMessage`, as far as the kit needs to know it. */
export interface UIMessage {
  id: string
  role: 'system' | 'user' | 'assistant'
  metadata?: unknown
  parts: Part[]
}

/** What the SDK's own `UIMessage`, or an app's, has in common with the kit's. */
export type MessageLike = Omit<UIMessage, 'parts'> & { parts: readonly object[] }

/** The messages that `useChat` would hold for the versions that a log shows, signatures and structured outputs included. */
export function toUIMessages<Message extends MessageLike = UIMessage>(
  records: readonly unknown[],
): Message[] {
  return messagesOf(shownRecords(records, { before: messagesBefore })) as unknown as Message[]
}

/** The messages of one path. */
export function messagesOf(records: readonly unknown[]): UIMessage[] {
  const messages: UIMessage[] = []
  /** The latest part for each call. */
  const calls = new Map<unknown, Part>()
  /** The calls and data parts of the last message, and the texts of its last step, that a chunk can name. */
  const named = new Map<string, Part>()
  const texts = new Map<string, Part>()
  const earlyResults = new Map<unknown, RecordObject>()
  let runId: string | undefined

  function push(message: UIMessage): UIMessage {
    messages.push(message)
    for (const map of [named, texts, earlyResults]) map.clear()
    for (const part of message.parts) {
      if (isToolPart(part)) track(part)
      else if (toText(part.type).startsWith('data-')) named.set(dataKey(part), part)
    }
    return message
  }

  function track(call: Part): Part {
    calls.set(call.toolCallId, call)
    named.set(callKey(call), call)
    return call
  }

  function reply(): UIMessage {
    const last = messages.at(-1)
    return last?.role === 'assistant'
      ? last
      : push({ id: runId ?? `reply-${messages.length}`, role: 'assistant', parts: [] })
  }

  function add(part: Part): Part {
    reply().parts.push(part)
    return part
  }

  function readLocal(record: RecordObject): void {
    const call = calls.get(record.toolCallId)
    const { text, output, approved, reason } = record
    switch (localKindOf(record)) {
      case 'run':
        runId = isSavedRun(record.runId) ? undefined : asText(record.runId)
        return
      case 'cancel':
        // Open calls are closed, or a reload would ask again for approvals that the user has called off.
        return messages.at(-1)?.parts.forEach((part) => interrupt(part, CANCELLED))
      case 'prompt': {
        if (isObject(record.message)) return readSaved(record.message)
        const files = (readFiles(record.files) ?? []).map(({ name, ...file }) => ({
          type: 'file',
          filename: name,
          ...file,
        }))
        const parts = asText(text) ? [...files, { type: 'text', text }] : files
        push({ id: asText(record.messageId) ?? `prompt-${messages.length}`, role: 'user', parts })
        return
      }
      case 'answer':
        return change(call, {
          state: 'approval-responded',
          approval: { ...asFields(call?.approval), approved, reason },
        })
      case 'result':
        if (record.isError) return change(call, { state: 'output-error', errorText: output })
        return change(call, {
          state: 'output-available',
          output: record.json ? parseJson(toText(output)) : output,
        })
      default:
        return
    }
  }

  function readText(kind: string, phase: string, { id, delta, providerMetadata }: RecordObject): void {
    const key = `${kind} ${toText(id)}`
    const known = phase === 'start' ? undefined : texts.get(key)
    if (!known && phase === 'end') return
    const part =
      known ?? add({ type: kind, ...(kind === 'reasoning' && { id }), text: '', state: 'streaming' })
    if (typeof delta === 'string') part.text = toText(part.text) + delta
    if (providerMetadata) part.providerMetadata = providerMetadata
    if (phase === 'end') part.state = 'done'
    if (phase === 'end') texts.delete(key)
    else if (!known) texts.set(key, part)
  }

  function readInput(chunk: RecordObject): void {
    const { type, toolCallId, toolName, input, dynamic } = chunk
    let call = named.get(callKey(chunk))
    if (type === 'tool-input-delta') {
      if (call?.state === 'input-streaming')
        call.rawInput = (asText(call.rawInput) ?? '') + (asText(chunk.inputTextDelta) ?? '')
      return
    }
    if (typeof toolName !== 'string' || typeof toolCallId !== 'string') return
    // An id that is used again after its call has ended, or in a later message, is a new call.
    if (!call || hasEnded(call)) {
      const kind = dynamic ? { type: 'dynamic-tool', toolName } : { type: `tool-${toolName}` }
      call = track(add({ ...kind, toolCallId }))
    }
    if (type === 'tool-input-error')
      copyExtras(call, { ...chunk, title: undefined }, 'resultProviderMetadata')
    else copyExtras(call, chunk, 'callProviderMetadata')
    const rest = { rawInput: undefined, inputEncoding: undefined }
    if (type === 'tool-input-start')
      return change(call, { ...rest, state: 'input-streaming', inputEncoding: chunk.inputEncoding })
    if (type === 'tool-input-available') change(call, { ...rest, state: 'input-available', input })
    else {
      const given = call.type === 'dynamic-tool' ? { input } : { rawInput: input }
      change(call, { ...rest, state: 'output-error', errorText: chunk.errorText, ...given })
    }
    const early = earlyResults.get(toolCallId)
    earlyResults.delete(toolCallId)
    if (early) readOutput(early)
  }

  function readOutput(chunk: RecordObject): void {
    const { type, toolCallId, output, errorText, preliminary } = chunk
    const call = calls.get(toolCallId)
    const isApproval = type === 'tool-approval-request'
    if (isApproval && (!call || hasEnded(call))) return
    if (!call || (hasEnded(call) && !named.has(callKey(call)))) {
      reply()
      earlyResults.set(toolCallId, chunk)
      return
    }
    if (isApproval) {
      const { approvalId: id, approvalDescriptor: descriptor, signature, inputSchemaInput } = chunk
      return change(call, {
        state: 'approval-requested',
        approval: { id, descriptor, signature, inputSchemaInput },
      })
    }
    copyExtras(call, chunk, 'resultProviderMetadata')
    change(call, { state: toText(type).slice('tool-'.length), output, errorText, preliminary })
  }

  function readChunk(chunk: RecordObject): void {
    const type = toText(chunk.type)
    // Text deltas go first: they are nearly every record, and each request reads the whole log.
    if (type === 'text-delta') return readText('text', 'delta', chunk)
    const { timestamp: _, messageMetadata, ...part } = chunk
    if (type.startsWith('tool-input-')) readInput(chunk)
    else if (/^tool-(output-(available|error|denied)|approval-request)$/.test(type)) readOutput(chunk)
    else if (/^(text|reasoning)-(start|delta|end)$/.test(type))
      readText(...(type.split('-') as [string, string]), chunk)
    else if (type === 'start-step') add({ type: 'step-start' })
    else if (type === 'finish-step') texts.clear()
    else if (/^(file|source-url|source-document)$/.test(type)) add(part)
    else if (type === 'start') reply().id = asText(chunk.messageId) ?? reply().id
    else if (type.startsWith('data-') && !chunk.transient) {
      reply()
      const known = chunk.id === undefined ? undefined : named.get(dataKey(chunk))
      if (known) known.data = chunk.data
      else named.set(dataKey(chunk), add(part))
    }
    if (messageMetadata != null) reply().metadata = mergeDeep(reply().metadata, messageMetadata)
  }

  function readSaved({ continues, ...message }: RecordObject): void {
    const parts = asList(message.parts).map((part) => ({ ...asFields(part) }))
    const half = continues ? messages.pop() : undefined
    push(half ? { ...half, parts: [...half.parts, ...parts] } : ({ ...message, parts } as UIMessage))
  }

  for (const record of records) {
    if (!isObject(record)) continue
    if (localKindOf(record)) readLocal(record)
    else if (!isMessage(record)) readChunk(record)
    else readSaved(record)
  }
  for (const call of messages.flatMap(({ parts }) => parts)) {
    const text = call.state === 'input-streaming' && asText(call.rawInput)
    if (text) call.input = call.inputEncoding === 'text' ? text : unlessTooDeep(parsePartial(text))
  }
  return messages.filter(({ parts }) => parts.length)
}

/** A model refuses a history with a call that has no result, so each call that was cut short gets one. */
export function closeOldCalls(messages: readonly UIMessage[]): void {
  for (const message of messages) {
    // The answers in the last message are what the request is for.
    const isLast = message === messages.at(-1)
    for (const part of message.parts)
      if (!isLast || part.state !== 'approval-responded') interrupt(part, INTERRUPTED)
  }
}

function interrupt(part: Part, reason: string): void {
  const { state, preliminary, providerExecuted } = part
  const approval = asFields(part.approval)
  if (state === 'approval-requested')
    change(part, { state: 'output-denied', approval: { ...approval, approved: false, reason } })
  else if (state === 'approval-responded' && !approval.approved) part.state = 'output-denied'
  else if (
    state === 'approval-responded' ||
    preliminary ||
    (state === 'input-available' && !providerExecuted)
  )
    change(part, { state: 'output-error', errorText: reason, output: undefined, preliminary: undefined })
}

function hasEnded({ state, preliminary }: Part): boolean {
  return toText(state).startsWith('output-') && !preliminary
}

function change(part: Part | undefined, fields: Part): void {
  if (part) Object.assign(part, fields)
}

function copyExtras(call: Part, chunk: RecordObject, metadataField: string): void {
  for (const field of ['providerExecuted', 'title', 'toolMetadata'])
    if (chunk[field] !== undefined) call[field] = chunk[field]
  if (chunk.providerMetadata) call[metadataField] = chunk.providerMetadata
}

function callKey({ toolCallId }: RecordObject): string {
  return `call ${toText(toolCallId)}`
}

function dataKey({ type, id }: RecordObject): string {
  return `${toText(type)} ${toText(id)}`
}

function mergeDeep(base: unknown, more: unknown): unknown {
  if (!isObject(base) || !isObject(more)) return more
  const merged = Object.entries(more).map(([key, value]) => [key, mergeDeep(base[key], value)])
  return { ...base, ...Object.fromEntries(merged) }
}
