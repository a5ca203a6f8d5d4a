// The part for a tool call, as its chunks and the user's answers change it.
import type { RecordObject } from '../../../core/log/record.ts'
import { asFields, asText, isObject, toText } from '../../../util/fields.ts'
import { parseJson } from '../../../util/json.ts'
import { unlessTooDeep } from '../../../util/limits.ts'
import { parsePartial } from '../../runs/toolInput.ts'
import { isToolPart } from '../content.ts'
import { unknownFieldsOf } from '../unknown.ts'
import { addPart, type Draft, replyOf } from './draft.ts'
import { mayBe, type Part, type SdkVersion } from './message.ts'

const NO_INPUT_TEXT = { rawInput: undefined, inputEncoding: undefined }
const NO_OUTPUT = { output: undefined, errorText: undefined, preliminary: undefined }

export function readCallChunk(draft: Draft, chunk: RecordObject): void {
  switch (chunk.type) {
    case 'tool-input-start':
    case 'tool-input-available':
    case 'tool-input-error':
      return readInput(draft, chunk)
    case 'tool-input-delta':
      return readInputDelta(draft, chunk)
    case 'tool-approval-request':
      return readApprovalRequest(draft, chunk)
    case 'tool-approval-response':
      return readApprovalResponse(draft, chunk)
    case 'tool-output-available':
    case 'tool-output-error':
    case 'tool-output-denied':
      return readOutput(draft, chunk)
    default:
      // As a part of its own, an unknown `tool-x` would be taken for a call to the tool `x`.
      return change(draft.ownCalls.get(chunk.toolCallId), unknownFieldsOf(chunk))
  }
}

/** The user's answer to an approval. */
export function readAnswer({ calls }: Draft, { toolCallId, approved, reason }: RecordObject): void {
  const call = calls.get(toolCallId)
  change(call, { state: 'approval-responded', approval: { ...asFields(call?.approval), approved, reason } })
}

/** The result of a tool in the browser. */
export function readResult({ calls }: Draft, { toolCallId, output, json, isError }: RecordObject): void {
  const call = calls.get(toolCallId)
  if (call) parseInput(call)
  if (isError) change(call, { state: 'output-error', errorText: output })
  else change(call, { state: 'output-available', output: json ? parseJson(toText(output)) : output })
}

/** Gives a call that was cut short an ending, since a model refuses a history with a call that has no result. */
export function closeCall(part: Part, reason: string): void {
  if (!isToolPart(part) || hasEnded(part)) return
  const { approval, state, providerExecuted } = part
  if (isObject(approval) && !approval.approved) {
    const denial = approval.approved === false ? approval : { ...approval, approved: false, reason }
    return change(part, { ...NO_OUTPUT, state: 'output-denied', approval: denial })
  }
  // The SDK passes no half-typed call on to the model, and only the provider can give a result for its own call.
  const needsNoResult = state === 'input-streaming' || (state === 'input-available' && providerExecuted)
  if (approval || !needsNoResult) change(part, { ...NO_OUTPUT, state: 'output-error', errorText: reason })
}

/** Makes the input of the deltas so far. This waits until the input is needed, so that no text is parsed once per delta. */
export function parseInput(part: Part): void {
  const text = part.state === 'input-streaming' && asText(part.rawInput)
  if (text) part.input = part.inputEncoding === 'text' ? text : unlessTooDeep(parsePartial(text))
}

export function hasEnded({ state, preliminary }: Part): boolean {
  return toText(state).startsWith('output-') && !preliminary
}

/** Whether a call has its result, or has been denied. */
export function isSettled(call: Part | undefined): boolean {
  return call !== undefined && (hasEnded(call) || asFields(call.approval).approved === false)
}

function readInput(draft: Draft, chunk: RecordObject): void {
  const { type, toolCallId, toolName, input, inputEncoding, dynamic } = chunk
  if (typeof toolName !== 'string' || typeof toolCallId !== 'string') return
  let call = draft.ownCalls.get(toolCallId)
  // An id that is used again after its call has ended or been denied, or in a later message, is a new call.
  if (!call || isSettled(call)) {
    const kind = dynamic ? { type: 'dynamic-tool', toolName } : { type: `tool-${toolName}` }
    call = addPart(draft, { ...kind, toolCallId })
  }
  if (type === 'tool-input-error') refuseInput(call, chunk, draft.version)
  else {
    copyExtras(call, chunk, 'callProviderMetadata')
    change(call, { ...NO_INPUT_TEXT, ...NO_OUTPUT })
    if (type === 'tool-input-start') return change(call, { state: 'input-streaming', inputEncoding })
    change(call, { state: stateWithInput(call), input })
  }
  const early = draft.earlyResults.get(toolCallId)
  draft.earlyResults.delete(toolCallId)
  if (early) readOutput(draft, early)
}

/** A call may be announced again after its approval was asked for, which then still stands. */
function stateWithInput({ approval }: Part): string {
  if (!isObject(approval)) return 'input-available'
  return approval.approved === undefined ? 'approval-requested' : 'approval-responded'
}

function refuseInput(call: Part, chunk: RecordObject, version: SdkVersion | undefined): void {
  const { input, errorText, providerMetadata } = chunk
  const ofResult = version !== 5 && providerMetadata
  copyExtras(call, { ...chunk, title: undefined, providerMetadata: ofResult }, 'resultProviderMetadata')
  const isNew = call.state === undefined
  if (mayBe(5, version) && isNew && providerMetadata) call.callProviderMetadata = providerMetadata
  // Some releases of 6 refuse a request in which `input` does not fit the tool's schema. 7 only warns of `rawInput`.
  const isRaw = (mayBe(5, version) || mayBe(6, version)) && call.type !== 'dynamic-tool'
  change(call, { ...NO_INPUT_TEXT, ...NO_OUTPUT, state: 'output-error', errorText })
  change(call, isRaw ? { input: undefined, rawInput: input } : { input })
}

function readInputDelta({ ownCalls }: Draft, chunk: RecordObject): void {
  const call = ownCalls.get(chunk.toolCallId)
  if (call?.state !== 'input-streaming') return
  call.rawInput = (asText(call.rawInput) ?? '') + (asText(chunk.inputTextDelta) ?? '')
  change(call, unknownFieldsOf(chunk))
}

function readApprovalRequest({ calls }: Draft, chunk: RecordObject): void {
  const call = calls.get(chunk.toolCallId)
  if (!call || hasEnded(call)) return
  const approval = {
    ...unknownFieldsOf(chunk),
    id: chunk.approvalId,
    descriptor: chunk.approvalDescriptor ?? undefined,
    inputSchemaInput: chunk.inputSchemaInput,
    requestReason: chunk.reason ?? undefined,
    isAutomatic: chunk.isAutomatic === true || undefined,
    signature: chunk.signature,
  }
  parseInput(call)
  change(call, { ...NO_OUTPUT, state: 'approval-requested', approval })
}

function readApprovalResponse({ messages }: Draft, chunk: RecordObject): void {
  const { approvalId, approved, providerExecuted, providerMetadata } = chunk
  if (typeof approvalId !== 'string' || typeof approved !== 'boolean') return
  const call = messages.at(-1)?.parts.findLast(({ approval }) => asFields(approval).id === approvalId)
  if (!call || hasEnded(call)) return
  const asked = asFields(call.approval)
  const approval = { ...asked, ...unknownFieldsOf(chunk), approved, reason: chunk.reason ?? asked.reason }
  parseInput(call)
  call.providerExecuted = providerExecuted ?? call.providerExecuted
  call.callProviderMetadata = providerMetadata ?? call.callProviderMetadata
  change(call, { ...NO_OUTPUT, state: 'approval-responded', approval })
}

function readOutput(draft: Draft, chunk: RecordObject): void {
  const { type, toolCallId, output, errorText, preliminary } = chunk
  const call = draft.calls.get(toolCallId)
  if (!call || (hasEnded(call) && !draft.ownCalls.has(toolCallId))) {
    replyOf(draft)
    draft.earlyResults.set(toolCallId, chunk)
    return
  }
  parseInput(call)
  copyExtras(call, chunk, 'resultProviderMetadata')
  change(call, { state: toText(type).slice('tool-'.length), output, errorText, preliminary })
  if (type === 'tool-output-denied') return
  const keepsRawInput = type === 'tool-output-error' && call.type !== 'dynamic-tool'
  change(call, keepsRawInput ? { inputEncoding: undefined } : NO_INPUT_TEXT)
}

function change(part: Part | undefined, fields: RecordObject | undefined): void {
  if (part) Object.assign(part, fields)
}

function copyExtras(call: Part, chunk: RecordObject, metadataField: string): void {
  for (const field of ['providerExecuted', 'title', 'toolMetadata'])
    if (chunk[field] !== undefined) call[field] = chunk[field]
  if (chunk.providerMetadata) call[metadataField] = chunk.providerMetadata
  change(call, unknownFieldsOf(chunk))
}
