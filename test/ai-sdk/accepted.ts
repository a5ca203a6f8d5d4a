// What model providers ask of a conversation, checked on what a route makes of a request's messages.
import type { ModelMessage, ToolSet } from 'ai'
import type { Sdk } from './sdks.ts'

/** Why a route or its provider would refuse these messages. Empty if neither would. */
export async function objectionsTo({ ai }: Sdk, sent: unknown, tools?: ToolSet): Promise<string[]> {
  const validation = await ai.safeValidateUIMessages({
    messages: JSON.parse(JSON.stringify(sent)),
    tools: tools as never,
  })
  if (!validation.success) return [validation.error.message]
  const messages = await ai.convertToModelMessages(validation.data, { tools })
  return messages.flatMap((message, index) => objectionsToMessage(message, messages[index + 1]))
}

function objectionsToMessage({ role, content }: ModelMessage, next: ModelMessage | undefined): string[] {
  if (typeof content === 'string') return []
  if (!content.length) return [`An empty ${role} message`]
  const objections: string[] = []
  if (content.every(({ type }) => type.startsWith('reasoning')))
    objections.push('A message of nothing but reasoning')
  const answers = [...content, ...(next?.role === 'tool' ? next.content : [])]
  for (const part of content) {
    // A provider may itself send an empty text, to carry a signature.
    if (part.type === 'text' && !part.text.trim() && !part.providerOptions) objections.push('An empty text')
    if (part.type !== 'tool-call') continue
    if (part.input === undefined) objections.push(`The call ${part.toolCallId} has no input`)
    const hasResult = answers.some(
      (each) => each.type === 'tool-result' && each.toolCallId === part.toolCallId,
    )
    // For its own tool, a provider takes the denial in the place of a result.
    const request = answers.find(
      (each) => each.type === 'tool-approval-request' && each.toolCallId === part.toolCallId,
    )
    const isDenied = answers.some(
      (each) =>
        each.type === 'tool-approval-response' &&
        request?.type === 'tool-approval-request' &&
        each.approvalId === request.approvalId &&
        !each.approved,
    )
    if (!hasResult && !(part.providerExecuted && isDenied))
      objections.push(`The call ${part.toolCallId} has no result`)
  }
  return objections
}
