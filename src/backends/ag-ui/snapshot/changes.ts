// What a snapshot does to each item. A snapshot has no times and no order within a message, so a matched item keeps those.
import type { Item, TextItem, ToolItem, ToolStatus } from '../../../core/timeline/timeline.ts'
import type { Entry, SnapshotItem } from './entry.ts'
import { groupBy, match, nameOf } from './match.ts'
import { splitAtCalls } from './split.ts'

export interface Changes {
  /** What each matched item becomes. `undefined` for a piece of a message that has been joined to another. */
  readonly updated: Map<Item, Entry | undefined>
  /** The new items that the snapshot has just before each matched one. */
  readonly before: Map<Item, Entry[]>
  /** The new items that it has after all matched ones. */
  readonly trailing: Entry[]
}

export function changesOf(items: readonly Item[], incoming: readonly SnapshotItem[]): Changes {
  // A message that calls have split into several items is matched as a whole.
  const piecesByName = groupBy(items.filter(isText), (item) => item.messageId && nameOf(item))
  const wholes = items.flatMap((item) => {
    const pieces = piecesByName.get(nameOf(item))
    if (!pieces) return item
    return pieces[0] === item ? { ...item, text: joinText(pieces) } : []
  })
  const matches = match(incoming, wholes)
  const changes: Changes = { updated: new Map(), before: new Map(), trailing: [] }
  for (const entry of splitAtCalls(incoming, (item) => !matches.has(item))) {
    const { parent, ...fields } = entry
    const old = matches.get(entry)
    if (!old) {
      changes.trailing.push({ item: update(fields, undefined), parent })
      continue
    }
    const pieces = piecesByName.get(nameOf(old))
    const olds = pieces ?? [old]
    const news = pieces && 'text' in entry ? reword(pieces, entry) : [update(fields, old)]
    changes.before.set(olds[0] as Item, changes.trailing.splice(0))
    for (const [index, piece] of olds.entries()) {
      const item = news[index]
      changes.updated.set(piece, item && { item, parent })
    }
  }
  return changes
}

/** A message stays split as long as it still begins with the same words. */
function reword(
  pieces: readonly TextItem[],
  { text, messageId }: Pick<TextItem, 'text' | 'messageId'>,
): Item[] {
  const shown = joinText(pieces)
  const renamed = pieces.map((piece) => (piece.messageId === messageId ? piece : { ...piece, messageId }))
  const first = renamed[0] as TextItem
  const last = renamed.at(-1) as TextItem
  if (text.trim() === shown.trim()) return renamed
  if (text.startsWith(shown)) return renamed.with(-1, { ...last, text: last.text + text.slice(shown.length) })
  return [{ ...first, text, streaming: last.streaming }]
}

function update(incoming: SnapshotItem, old: Item | undefined): Item {
  const base = { id: '', turnId: '', ...old }
  switch (incoming.kind) {
    case 'notice':
      return { ...base, ...incoming } as Item
    case 'user': {
      const known = old?.kind === 'user' ? old : undefined
      const isRenamed = known !== undefined && known.messageId !== incoming.messageId
      const firstMessageId = known?.firstMessageId ?? (isRenamed ? known.messageId : undefined)
      return { ...base, ...incoming, files: incoming.files ?? known?.files, firstMessageId }
    }
    case 'tool':
      return updateCall(incoming, old as ToolItem | undefined)
    default: {
      const { splits: _, ...fields } = incoming
      return { streaming: false, ...base, ...fields }
    }
  }
}

function updateCall(incoming: SnapshotItem & { kind: 'tool' }, old: ToolItem | undefined): ToolItem {
  const { isError, isDenied, output, ...call } = incoming
  // The stream knows more of a call whose input it is still sending, and a lone result has no name to give.
  const streamIsAhead = old && (!call.name || (old.inputStreaming && output === undefined))
  const item: ToolItem = streamIsAhead ? old : { id: '', turnId: '', status: 'running', ...old, ...call }
  if (isDenied) return { ...item, output, status: 'denied', approval: { ...item.approval, approved: false } }
  if (output === undefined) return item
  return { ...item, output, status: statusOf(output, isError, old), suspension: undefined }
}

function statusOf(output: string, isError: boolean | undefined, old: ToolItem | undefined): ToolStatus {
  if (old?.status === 'denied') return 'denied'
  const failedBefore = old?.status === 'failed' && old.output === output
  return isError || failedBefore ? 'failed' : 'succeeded'
}

function joinText(pieces: readonly TextItem[]): string {
  return pieces.map(({ text }) => text).join('')
}

function isText(item: Item): item is TextItem {
  return 'streaming' in item
}
