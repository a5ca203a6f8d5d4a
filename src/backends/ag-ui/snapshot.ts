// A MESSAGES_SNAPSHOT, for the timeline.
import type { RecordObject } from '../../core/log/record.ts'
import type { EventOf, Told } from '../../core/timeline/events.ts'
import type { Item } from '../../core/timeline/timeline.ts'
import { asFields, asList, asText, isObject } from '../../util/fields.ts'
import { filePart, NO_RESULT, readArguments, readContent } from './content.ts'
import type { AgUiDialectState, Run } from './state.ts'
import { headingOf } from './subagents.ts'

export function readSnapshot(event: RecordObject, state: AgUiDialectState, run: Run): EventOf<'history'> {
  const { open } = run
  const items = itemsOf(asList(event.messages).filter(isObject), state.parents)
  noteCalls(items, state, run)
  const spares = sparedBy(event)
  // The rest of what is still open is yet to come, and would make no sense alone.
  const keeps = (item: Item) => {
    if (item.kind === 'tool') return open.call.has(item.toolCallId)
    if (item.kind === 'notice') return item.notice.type !== 'data' || spares('activity', item.notice.name)
    const kind = item.kind === 'reasoning' ? 'reasoning message' : 'message'
    return spares(item.kind) || open[kind].has(item.messageId ?? '')
  }
  return { type: 'history', items, keeps }
}

/** Whether a message of this role outlives a snapshot that omits it. Many servers keep no reasoning or activities. */
export function sparedBy({
  messages,
  metadata,
}: RecordObject): (role: string, activityType?: unknown) => boolean {
  const roles = new Set(asList(messages).map((message) => asFields(message).role))
  // The protocol's own client lets a snapshot name the kinds of activity that it speaks for. Null is all of them.
  const named = asFields(asFields(metadata)['@ag-ui/client']).authoritativeActivityTypes
  const all = named === null || (named === undefined && roles.has('activity'))
  return (role, activityType) =>
    role === 'activity'
      ? !all && !asList(named).includes(activityType)
      : role === 'reasoning' && !roles.has(role)
}

function itemsOf(messages: readonly RecordObject[], parents: ReadonlyMap<string, string>): Told[] {
  const items: Told[] = []
  /** The index of each call that has no result yet. */
  const unanswered = new Map<string, number>()
  const headed = new Set<string>()

  function parentOf(subagent: string): string {
    const known = parents.get(subagent)
    if (known === undefined && headed.size < headed.add(subagent).size)
      items.push({ kind: 'notice', messageId: headingOf(subagent), notice: { type: 'subagent' } })
    return known ?? headingOf(subagent)
  }

  function addResult(message: RecordObject, messageId: string, parent?: string): void {
    const toolCallId = asText(message.toolCallId) ?? ''
    const index = unanswered.get(toolCallId) ?? items.length
    const error = asText(message.error)
    const { text, files = [] } = readContent(message.content)
    unanswered.delete(toolCallId)
    if (text === NO_RESULT) return
    const call = items[index] ?? { kind: 'tool', toolCallId, name: '', input: undefined, parent }
    items[index] = { ...call, output: text || (error ?? ''), isError: error !== undefined } as Told
    files.forEach((file, at) => {
      const notice = { type: 'file', ...file } as const
      items.push({ kind: 'notice', messageId: filePart(messageId, at), notice, parent: toolCallId })
    })
  }

  for (const message of messages) {
    const { role, content } = message
    const messageId = asText(message.id) ?? ''
    const subagent = asText(message.subagentRunId)
    const parent = subagent && parentOf(subagent)
    if (role === 'user') items.push({ kind: 'user', messageId, ...readContent(content) })
    else if (role === 'tool') addResult(message, messageId, parent)
    else if (role === 'activity') {
      const notice = { type: 'data', name: asText(message.activityType) ?? '', value: content } as const
      items.push({ kind: 'notice', messageId, notice, parent })
    } else if (role === 'assistant' || role === 'reasoning') {
      const { text } = readContent(content)
      if (text.trim()) items.push({ kind: role === 'assistant' ? 'text' : role, messageId, text, parent })
    }
    for (const call of asList(message.toolCalls).filter(isObject)) {
      const { name, arguments: text } = asFields(call.function)
      const toolCallId = asText(call.id) ?? ''
      const input = readArguments(asText(text) ?? '')
      unanswered.set(toolCallId, items.length)
      items.push({ kind: 'tool', toolCallId, name: asText(name) ?? '', input, parent })
    }
  }
  return items
}

/** A result or an interrupt may name a call that only a snapshot has told. */
function noteCalls(items: readonly Told[], { unanswered, foretold }: AgUiDialectState, run: Run): void {
  const streamed = new Map(unanswered)
  for (const id of streamed.keys()) if (!run.open.call.has(id)) unanswered.delete(id)
  for (const item of items.slice(items.findLastIndex(({ kind }) => kind === 'user') + 1)) {
    if (item.kind !== 'tool') continue
    if (item.output === undefined) {
      unanswered.set(item.toolCallId, item.name)
      foretold.delete(item.toolCallId)
    } else if (streamed.has(item.toolCallId)) foretold.add(item.toolCallId)
  }
}
