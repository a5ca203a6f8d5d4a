// Reading a MESSAGES_SNAPSHOT, for the timeline.
import type { RecordObject } from '../../../core/log/record.ts'
import type { Item } from '../../../core/timeline/timeline.ts'
import { asFields, asList, asText, isObject } from '../../../util/fields.ts'
import { isTooDeep } from '../../../util/limits.ts'
import { filePart, isErrorReport, NO_RESULT, readArguments, readContent } from '../content.ts'
import { confirmationResult } from '../interrupts/confirmations.ts'
import { readSplits } from '../splits.ts'
import type { AgUiDialectState, Run } from '../state.ts'
import { headingOf } from '../subagents.ts'
import { givesId, isAmendment } from './amend.ts'
import type { Snapshot, SnapshotItem } from './entry.ts'

export function readSnapshot(event: RecordObject, state: AgUiDialectState, run: Run): Snapshot {
  const { open } = run
  const items = itemsOf(asList(event.messages).filter(isObject), state.parents)
  if (
    items.some(
      (item) => item.kind === 'notice' && item.notice.type === 'data' && isTooDeep(item.notice.value),
    )
  )
    throw new TypeError('It is too deep.')
  noteCalls(items, state, run)
  const sparesRole = sparedBy(event)

  /** What is still streaming stays too: the rest of it is yet to come, and would make no sense alone. */
  function spares(item: Item): boolean {
    if (item.kind === 'tool') return open.call.has(item.toolCallId)
    if (item.kind === 'notice') return item.notice.type !== 'data' || sparesRole('activity', item.notice.name)
    const kind = item.kind === 'reasoning' ? 'reasoning message' : 'message'
    return sparesRole(item.kind) || open[kind].has(item.messageId ?? '')
  }
  return { items, spares, isComplete: event.saved === true }
}

/** A snapshot of the messages before a prompt, if this record is a snapshot that holds the prompt. */
export function snapshotBefore(record: RecordObject, messageId: string): unknown[] | undefined {
  if (record.type !== 'MESSAGES_SNAPSHOT') return undefined
  // A prompt that was renamed has an earlier record, at which its versions begin.
  if (isAmendment(record)) return givesId(record, messageId) ? [] : undefined
  const messages = asList(record.messages)
  const index = messages.findIndex((message) => asFields(message).id === messageId)
  if (index < 0) return undefined
  // The prompts in a shortened snapshot all have an earlier record, at which their versions begin.
  if (record.shortened) return []
  const earlier = messages.slice(0, index)
  // A new version of a trimmed prompt goes back to a time when the agent still had what came before it.
  const restored = asFields(messages[index]).trimmed ? earlier.map(untrimmed) : earlier
  return [{ type: record.type, messages: restored, saved: true }]
}

function untrimmed(message: unknown): unknown {
  if (!isObject(message)) return message
  const { trimmed: _, ...rest } = message
  return rest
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

function itemsOf(messages: readonly RecordObject[], parents: ReadonlyMap<string, string>): SnapshotItem[] {
  const items: SnapshotItem[] = []
  /** The index of each call that has no result yet. */
  const unanswered = new Map<string, number>()
  /** The sub-agents that have been given a heading. */
  const headed = new Set<string>()

  function parentOf(subagent: string): string {
    const known = parents.get(subagent)
    if (known !== undefined) return known
    if (!headed.has(subagent))
      items.push({ kind: 'notice', messageId: headingOf(subagent), notice: { type: 'subagent' } })
    headed.add(subagent)
    return headingOf(subagent)
  }

  function addResult(message: RecordObject, messageId: string, parent?: string): void {
    const toolCallId = asText(message.toolCallId) ?? ''
    const index = unanswered.get(toolCallId) ?? items.length
    const error = asText(message.error)
    const { text, files = [] } = readContent(message.content)
    unanswered.delete(toolCallId)
    if (text === NO_RESULT) return
    const call = items[index] ?? { kind: 'tool', toolCallId, name: '', input: undefined, parent }
    const isRefusal = call.kind === 'tool' && text === confirmationResult(call.name, false)
    const isError = error !== undefined || isErrorReport(text)
    items[index] = {
      ...call,
      output: text || (error ?? ''),
      isError,
      ...(isRefusal && { isDenied: true }),
    } as SnapshotItem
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
      const kind = role === 'assistant' ? 'text' : role
      if (text.trim()) items.push({ kind, messageId, text, parent, splits: readSplits(message) })
    }
    for (const call of asList(message.toolCalls).filter(isObject)) {
      const { name, arguments: text } = asFields(call.function)
      const toolCallId = asText(call.id) ?? ''
      const input = readArguments(asText(text) ?? '')
      unanswered.set(toolCallId, items.length)
      items.push({
        kind: 'tool',
        toolCallId,
        name: asText(name) ?? '',
        input,
        parent,
        isDenied: call.denied === true,
      })
    }
  }
  return items
}

/** A result or an interrupt may name a call that only a snapshot has held. */
function noteCalls(
  items: readonly SnapshotItem[],
  { unanswered, answeredEarly }: AgUiDialectState,
  run: Run,
): void {
  const streamed = new Map(unanswered)
  for (const id of streamed.keys()) if (!run.open.call.has(id)) unanswered.delete(id)
  for (const item of items.slice(items.findLastIndex(({ kind }) => kind === 'user') + 1)) {
    if (item.kind !== 'tool') continue
    if (item.output === undefined) {
      unanswered.set(item.toolCallId, item.name)
      answeredEarly.delete(item.toolCallId)
    } else if (streamed.has(item.toolCallId)) answeredEarly.add(item.toolCallId)
  }
}
