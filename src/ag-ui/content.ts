import type { RecordObject } from '../core/dialect.ts'
import { isObject } from '../core/errors.ts'
import type { EventOf, Told } from '../core/events.ts'
import { parseJson } from '../core/scan.ts'
import { asFields, asList, asText } from '../core/shape.ts'
import type { Attachment, Item } from '../core/timeline.ts'

/** A message's or a result's content, which is text or a list of parts. */
export function readContent(content: unknown): { text: string; files?: Attachment[] } {
  if (typeof content === 'string') return { text: content }
  const parts = asList(content).filter(isObject)
  const files = parts.filter(({ type }) => type !== 'text').map(toAttachment)
  const text = parts.flatMap((part) => (part.type === 'text' && asText(part.text)) || []).join('\n\n')
  return { text, files: files.length ? files : undefined }
}

function toAttachment({ source, metadata }: RecordObject): Attachment {
  const { type, value, mimeType } = asFields(source)
  const { filename, title } = asFields(metadata)
  const mediaType = asText(mimeType)
  const url =
    type === 'data'
      ? `data:${mediaType};base64,${asText(value) ?? ''}`
      : type === 'url'
        ? asText(value)
        : undefined
  return { name: asText(filename ?? title), mediaType, url }
}

export function toContent(text: string, files: readonly Attachment[] | undefined): unknown {
  if (!files) return text
  const parts = files.map(({ name, mediaType: mimeType, url = '' }) => {
    const head = /^data:[^,]*;base64,/.exec(url)?.[0]
    return {
      type: /^(image|audio|video)(?=\/)/.exec(mimeType ?? '')?.[0] ?? 'document',
      source: { type: head ? 'data' : 'url', value: url.slice(head?.length), mimeType },
      metadata: { filename: name },
    }
  })
  return text ? [{ type: 'text', text }, ...parts] : parts
}

/** Arguments that are not JSON are shown as they came. */
export function readArguments(text: string): unknown {
  return text.trim() ? (parseJson(text) ?? text) : {}
}

export function subagentPart(subagentRunId: string): string {
  return `subagent ${subagentRunId}`
}

/** A MESSAGES_SNAPSHOT. `parentOf` gives what a sub-agent's items go under. */
export function readSnapshot(
  event: RecordObject,
  parentOf: (subagentRunId: string) => string | undefined,
): EventOf<'history'> {
  const messages = asList(event.messages).filter(isObject)
  const items: Told[] = []
  /** The index of each call that has no result yet. */
  const unanswered = new Map<unknown, number>()
  const headed = new Set<string>()
  for (const message of messages) {
    const { role, content } = message
    const messageId = asText(message.id) ?? ''
    const subagent = asText(message.subagentRunId)
    const parent = subagent && (parentOf(subagent) ?? subagentPart(subagent))
    if (subagent && !parentOf(subagent) && headed.size < headed.add(subagent).size)
      items.push({ kind: 'notice', messageId: subagentPart(subagent), notice: { type: 'subagent' } })
    if (role === 'user') items.push({ kind: 'user', messageId, ...readContent(content) })
    if ((role === 'assistant' || role === 'reasoning') && asText(content)?.trim())
      items.push({ kind: role === 'assistant' ? 'text' : role, messageId, text: String(content), parent })
    if (role === 'activity')
      items.push({
        kind: 'notice',
        messageId,
        notice: { type: 'data', name: asText(message.activityType) ?? '', value: content },
        parent,
      })
    for (const call of asList(message.toolCalls).filter(isObject)) {
      const { name, arguments: text } = asFields(call.function)
      const toolCallId = asText(call.id) ?? ''
      unanswered.set(toolCallId, items.length)
      items.push({
        kind: 'tool',
        toolCallId,
        name: asText(name) ?? '',
        input: readArguments(asText(text) ?? ''),
        parent,
      })
    }
    if (role !== 'tool') continue
    const toolCallId = asText(message.toolCallId) ?? ''
    const index = unanswered.get(toolCallId) ?? items.length
    const error = asText(message.error)
    const call = items[index] ?? { kind: 'tool', toolCallId, name: '', input: undefined, parent }
    items[index] = {
      ...call,
      output: readContent(content).text || (error ?? ''),
      isError: error !== undefined,
    } as Told
    unanswered.delete(toolCallId)
  }
  const hasReasoning = messages.some(({ role }) => role === 'reasoning')
  const owns = ownsActivity(event)
  const keeps = (item: Item) =>
    item.kind === 'notice'
      ? item.notice.type !== 'data' || !owns(item.notice.name)
      : item.kind === 'reasoning' && !hasReasoning
  return { type: 'history', items, keeps }
}

/** Whether a snapshot speaks for a kind of activity, and so drops those of that kind which it omits. */
export function ownsActivity({ messages, metadata }: RecordObject): (activityType: string) => boolean {
  // The protocol's own client lets a snapshot name the kinds. Null is all of them.
  const named = asFields(asFields(metadata)['@ag-ui/client']).authoritativeActivityTypes
  const all =
    named === null ||
    (named === undefined && asList(messages).some((message) => asFields(message).role === 'activity'))
  return (activityType) => all || asList(named).includes(activityType)
}
