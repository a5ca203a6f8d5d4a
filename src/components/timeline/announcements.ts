import {
  isOpen,
  type Item,
  type Outcome,
  type Timeline,
  type Turn,
  undecidedCalls,
} from '../../core/timeline/timeline.ts'
import { describeFailure, type Wording } from '../labels/useLabels.ts'
import { describeVersion } from '../versions/Versions.tsx'

/** Gives an item's words as the page shows them, or `undefined` if its row is not on the page. */
export type ReadRow = (itemId: string) => string | undefined

/** What a screen reader should hear when the timeline changes from `before` to `after`. Empty if nothing. */
export function describeChange(before: Timeline, after: Timeline, labels: Wording, readRow: ReadRow): string {
  const change = findVersionChange(before.turns, after.turns)
  if (change) {
    const { turn, isNew } = change
    // A version that the user switches to is history, and is not read out. A new one may already have its reply.
    const hasNewReply = isNew && turn === after.turns.at(-1) && turn.outcome !== 'running'
    const reply = hasNewReply ? describeTurn(turn, after, labels, readRow) : []
    return [describeVersion(turn, labels), ...reply].join('\n').trim()
  }

  // Turns that arrive in a batch, or with no message sent from here, are history that is being loaded.
  const wasEmpty = before.turns.length === 0 && before.pending.length === 0
  if (wasEmpty || after.turns.length > before.turns.length + 1) return ''

  const from = Math.max(0, before.turns.length - 1)
  const lines = after.turns.slice(from).flatMap((turn, offset) => {
    const previous = before.turns[from + offset]?.outcome ?? 'running'
    return hasJustStopped(turn, previous) ? describeTurn(turn, after, labels, readRow) : []
  })
  return lines.join('\n').trim()
}

/** The turn that has taken the place of another version of itself, and whether it has only just been added. */
function findVersionChange(
  before: readonly Turn[],
  after: readonly Turn[],
): { turn: Turn; isNew: boolean } | undefined {
  const index = after.findIndex((turn, at) => turn.id !== before[at]?.id)
  const turn = after[index]
  const replaced = before[index]
  if (!turn || !replaced || (!turn.versions && !replaced.versions)) return undefined
  return { turn, isNew: (turn.versions?.count ?? 1) > (replaced.versions?.count ?? 1) }
}

/** Whether a turn has just ended or paused. A correction to how an ended turn ended is not worth hearing. */
function hasJustStopped({ outcome }: Turn, previous: Outcome): boolean {
  return outcome !== previous && outcome !== 'running' && (isOpen(previous) || isOpen(outcome))
}

function describeTurn(turn: Turn, timeline: Timeline, labels: Wording, readRow: ReadRow): string[] {
  const { outcome, error } = turn
  if (outcome === 'awaiting-approval') {
    const names = undecidedCalls(timeline).map((call) => call.name)
    return [labels.approvalRequest(names.join(', '))]
  }
  const items = isOpen(outcome) ? [] : timeline.items.filter((item) => item.turnId === turn.id)
  const lines = [...describeDenials(items, labels), ...describeReply(items, readRow)]
  if (outcome === 'succeeded' || outcome === 'running') return lines
  const cause = error && describeFailure(error, labels)
  return [...lines, labels.outcome[outcome], cause ?? '']
}

function describeDenials(items: readonly Item[], labels: Wording): string[] {
  const names = items.flatMap((item) => (item.kind === 'tool' && item.status === 'denied' ? item.name : []))
  return names.length > 0 ? [labels.callsDenied(names.join(', '))] : []
}

/** The page's text comes first, because the item's own is Markdown, whose syntax would be read aloud. */
function describeReply(items: readonly Item[], readRow: ReadRow): string[] {
  return items.flatMap((item) =>
    item.kind === 'text' && !item.parentId ? (readRow(item.id) ?? item.text) : [],
  )
}
