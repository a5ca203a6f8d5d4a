// The messages of a request. A run may stop anywhere, and what it left is part of every later request. So whatever a
// provider or the SDK's validator would refuse is mended or left out here. The screen and the saved messages keep it.
import { asText, isObject } from '../../../util/fields.ts'
import { closedAs, INTERRUPTED, isBoundary, isToolPart } from '../content.ts'
import { closeCall, hasEnded } from './callParts.ts'
import { mayBe, type Part, type SdkVersion, type UIMessage } from './message.ts'

const DENIED = 'The call was denied.'

/** It changes the parts that it is given. */
export function toRequest(messages: readonly UIMessage[], version?: SdkVersion): UIMessage[] {
  return messages.flatMap((message) => {
    if (message.role !== 'assistant') return message
    const goesOn = message === messages.at(-1)
    for (const call of message.parts.filter(isToolPart)) mendCall(call, goesOn)
    const kept = message.parts.filter(
      (part) => !isBlank(part) && !isHalfTyped(part) && (goesOn || !lacksProvidersResult(part)),
    )
    const parts = withoutSilentSteps(kept, version)
    return parts.some(({ type }) => type !== 'step-start') ? { ...message, parts } : []
  })
}

function mendCall(call: Part, goesOn: boolean): void {
  // The answers in a reply that goes on are what the request is for.
  if (!goesOn || call.state !== 'approval-responded') closeCall(call, INTERRUPTED)
  const hasRawInput = call.state === 'output-error' && call.rawInput !== undefined
  if (call.input === undefined && !hasRawInput) call.input = {}
  if (hasEnded(call)) matchApproval(call)
}

/** The validator takes a result only with a yes or with no approval, and a denial only with a no. */
function matchApproval(call: Part): void {
  const { state, approval } = call
  if (!isObject(approval)) {
    if (state === 'output-denied') Object.assign(call, { state: 'output-error', errorText: DENIED })
  } else if (state === 'output-denied') {
    call.approval = { ...approval, approved: false }
  } else if (approval.approved === false) {
    // Some frameworks report a denial to their model as the call's result.
    Object.assign(call, { state: 'output-denied', output: undefined, errorText: undefined })
  } else if (!approval.approved) {
    call.approval = undefined
  }
}

/** A finished text with metadata may be empty on purpose: some providers put a signature there. */
function isBlank({ type, text, state, providerMetadata }: Part): boolean {
  return type === 'text' && !asText(text)?.trim() && (state === 'streaming' || !providerMetadata)
}

/** No model is told of such a call, and version 5 makes an empty message for its result. */
function isHalfTyped(part: Part): boolean {
  return isToolPart(part) && part.state === 'input-streaming'
}

/** The result of a provider's own tool has a form that only the provider knows, so none can be made up for it. */
function lacksProvidersResult(part: Part): boolean {
  if (!part.providerExecuted || !isToolPart(part)) return false
  return !hasEnded(part) || closedAs(part) !== undefined
}

/** Each step becomes a message to the model. One with nothing said in it would be empty, or hold only reasoning. */
function withoutSilentSteps(parts: readonly Part[], version: SdkVersion | undefined): Part[] {
  const isReplySilent = !parts.some(isSaid)
  /** The provider needs its signed reasoning back with what that led to, which may be in a later step. */
  let signed: Part[] = []
  return splitIntoSteps(parts).flatMap((step) => {
    const opening = step[0]?.type
    if (opening === 'steering-message') signed = []
    if (step.some(isSaid)) return step.toSpliced(1, 0, ...signed.splice(0))
    signed.push(...step.filter(isSignedReasoning))
    // Version 5 makes an empty message even of data. It does so too for data ahead of the first step, with any client.
    const losesData = opening === 'step-start' ? mayBe(5, version) : version === 5 && isReplySilent
    return step.filter((part) => !isReasoning(part) && !(losesData && isData(part)))
  })
}

function splitIntoSteps(parts: readonly Part[]): Part[][] {
  const steps: Part[][] = [[]]
  for (const part of parts) {
    if (isBoundary(part)) steps.push([])
    steps.at(-1)?.push(part)
  }
  return steps
}

/** Whether a part is something that the assistant said or did, as the model will see it. */
function isSaid(part: Part): boolean {
  const isSource = String(part.type).startsWith('source-')
  return !(isBoundary(part) || isReasoning(part) || isData(part) || isSource)
}

function isReasoning({ type }: Part): boolean {
  return type === 'reasoning' || type === 'reasoning-file'
}

function isSignedReasoning(part: Part): boolean {
  return isReasoning(part) && part.state !== 'streaming' && Boolean(part.providerMetadata)
}

function isData({ type }: Part): boolean {
  return String(type).startsWith('data-')
}
