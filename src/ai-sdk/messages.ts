import type { RecordObject } from '../core/dialect.ts'
import { isObject } from '../core/errors.ts'
import { factOf, readFiles } from '../core/local.ts'
import { parseJson } from '../core/scan.ts'
import { asFields, asList, asText } from '../core/shape.ts'
import { parsePartial } from '../core/toolInput.ts'
import { isToolPart } from './content.ts'
import { isMessage } from './dialect.ts'

export type Part = Record<string, unknown>

/** The AI SDK's `UIMessage`, as far as the kit needs to know it. */
export interface UIMessage {
  id: string
  role: 'system' | 'user' | 'assistant'
  metadata?: unknown
  parts: Part[]
}

/** The messages that `useChat` would hold after these records, signatures and structured outputs included. */
export function messagesOf(records: readonly unknown[]): UIMessage[] {
  const messages: UIMessage[] = []
  /** The latest part for each call, and those of the last message that chunks can still name. */
  const calls = new Map<unknown, Part>()
  const named = new Map<string, Part>()
  const earlyResults = new Map<unknown, RecordObject>()
  let runId: string | undefined

  function push(message: UIMessage): UIMessage {
    messages.push(message)
    named.clear()
    for (const part of message.parts) {
      if (isToolPart(part)) calls.set(part.toolCallId, part)
      else if (String(part.type).startsWith('data-')) named.set(dataKey(part), part)
    }
    return message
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
    switch (factOf(record)) {
      case 'run':
        runId = asText(record.runId)
        return
      case 'prompt': {
        const files = (readFiles(record.files) ?? []).map(({ name, ...file }) => ({
          type: 'file',
          filename: name,
          ...file,
        }))
        const parts = asText(text) ? [...files, { type: 'text', text }] : files
        return void push({ id: asText(record.messageId) ?? `prompt-${messages.length}`, role: 'user', parts })
      }
      case 'rewind': {
        const index = messages.findLastIndex(({ id }) => id === record.messageId)
        if (index >= 0) messages.length = index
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
          output: record.json ? parseJson(String(output)) : output,
        })
      default:
        return
    }
  }

  function readText(kind: string, phase: string, { id, delta, providerMetadata }: RecordObject): void {
    const key = `${kind} ${String(id)}`
    const known = phase === 'start' ? undefined : named.get(key)
    if (!known && phase === 'end') return
    const part =
      known ?? add({ type: kind, ...(kind === 'reasoning' && { id }), text: '', state: 'streaming' })
    if (typeof delta === 'string') part.text = String(part.text) + delta
    if (providerMetadata) part.providerMetadata = providerMetadata
    if (phase === 'end') part.state = 'done'
    if (phase === 'end') named.delete(key)
    else if (!known) named.set(key, part)
  }

  function readInput(chunk: RecordObject): void {
    const { type, toolCallId, toolName, input, dynamic } = chunk
    let call = calls.get(toolCallId)
    if (type === 'tool-input-delta') {
      if (call?.state === 'input-streaming')
        call.rawInput = (asText(call.rawInput) ?? '') + (asText(chunk.inputTextDelta) ?? '')
      return
    }
    if (typeof toolName !== 'string' || typeof toolCallId !== 'string') return
    reply()
    // An id that is used again after its call has ended, or in a later message, is a new call.
    if (!call || !String(call.state).startsWith('input-') || named.get(`call ${toolCallId}`) !== call) {
      call = add(
        dynamic ? { type: 'dynamic-tool', toolName, toolCallId } : { type: `tool-${toolName}`, toolCallId },
      )
      calls.set(toolCallId, call)
      named.set(`call ${toolCallId}`, call)
    }
    copyExtras(call, chunk, type === 'tool-input-error' ? 'resultProviderMetadata' : 'callProviderMetadata')
    const rest = { rawInput: undefined, inputEncoding: undefined }
    if (type === 'tool-input-start')
      return change(call, { state: 'input-streaming', inputEncoding: chunk.inputEncoding })
    if (type === 'tool-input-available') change(call, { ...rest, state: 'input-available', input })
    else {
      const given = call.type === 'dynamic-tool' ? { input } : { rawInput: input }
      change(call, { ...rest, state: 'output-error', errorText: chunk.errorText, ...given })
    }
    const early = earlyResults.get(toolCallId)
    if (early && earlyResults.delete(toolCallId)) readOutput(early)
  }

  function readOutput(chunk: RecordObject): void {
    const { type, toolCallId, output, errorText, preliminary } = chunk
    const call = calls.get(toolCallId)
    if (!call) return void earlyResults.set(toolCallId, chunk)
    if (type === 'tool-approval-request') {
      const { approvalId: id, approvalDescriptor: descriptor, signature, inputSchemaInput } = chunk
      return change(call, {
        state: 'approval-requested',
        approval: { id, descriptor, signature, inputSchemaInput },
      })
    }
    copyExtras(call, chunk, 'resultProviderMetadata')
    change(call, { state: String(type).slice('tool-'.length), output, errorText, preliminary })
  }

  function readChunk(chunk: RecordObject): void {
    const { timestamp: _, messageMetadata, ...part } = chunk
    const type = String(chunk.type)
    if (type.startsWith('tool-input-')) readInput(chunk)
    else if (type.startsWith('tool-')) readOutput(chunk)
    else if (/^(text|reasoning)-/.test(type)) readText(...(type.split('-') as [string, string]), chunk)
    else if (type === 'start-step') add({ type: 'step-start' })
    else if (type === 'file' || type.startsWith('source-')) add(part)
    else if (type === 'start') reply().id = asText(chunk.messageId) ?? reply().id
    else if (type.startsWith('data-') && !chunk.transient) {
      reply()
      const known = chunk.id === undefined ? undefined : named.get(dataKey(chunk))
      if (known) known.data = chunk.data
      else named.set(dataKey(chunk), add(part))
    }
    if (messageMetadata != null) reply().metadata = mergeDeep(reply().metadata, messageMetadata)
  }

  for (const record of records) {
    if (!isObject(record)) continue
    if (factOf(record)) readLocal(record)
    else if (!isMessage(record)) readChunk(record)
    else push({ ...record, parts: asList(record.parts).map((part) => ({ ...asFields(part) })) } as UIMessage)
  }
  for (const call of calls.values()) {
    const text = call.state === 'input-streaming' && asText(call.rawInput)
    if (text) call.input = call.inputEncoding === 'text' ? text : parsePartial(text)
  }
  return messages.filter(({ parts }) => parts.length)
}

/** A model refuses a history with a call that has no result, so each call that was cut short gets one. */
export function withResults(messages: readonly UIMessage[]): UIMessage[] {
  return messages.map((message) => ({
    ...message,
    parts: message.parts.map((part) => {
      const { state, preliminary, providerExecuted } = part
      const approval = part.approval && asFields(part.approval)
      const unanswered =
        (state === 'input-available' && !providerExecuted) ||
        preliminary ||
        String(state).startsWith('approval-')
      // The answers in the last message are what this request is for.
      if (!unanswered || (state === 'approval-responded' && message === messages.at(-1))) return part
      if (isObject(approval) && !approval.approved)
        return { ...part, state: 'output-denied', approval: { ...approval, approved: false } }
      return {
        ...part,
        state: 'output-error',
        errorText: 'The call was interrupted.',
        output: undefined,
        preliminary: undefined,
      }
    }),
  }))
}

function change(part: Part | undefined, fields: Part): void {
  if (part) Object.assign(part, fields)
}

function copyExtras(call: Part, chunk: RecordObject, metadataField: string): void {
  for (const field of ['providerExecuted', 'title', 'toolMetadata'])
    if (chunk[field] !== undefined) call[field] = chunk[field]
  if (chunk.providerMetadata) call[metadataField] = chunk.providerMetadata
}

function dataKey({ type, id }: RecordObject): string {
  return `${String(type)} ${String(id)}`
}

function mergeDeep(base: unknown, more: unknown): unknown {
  if (!isObject(base) || !isObject(more)) return more
  const merged = Object.entries(more).map(([key, value]) => [key, mergeDeep(base[key], value)])
  return { ...base, ...Object.fromEntries(merged) }
}
