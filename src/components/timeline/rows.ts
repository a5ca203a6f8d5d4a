import { isOpen, type Item, type Timeline, type ToolItem, type Turn } from '../../core/timeline/timeline.ts'
import { firstChange } from '../../util/data.ts'

export type Row = { readonly key: string; readonly turnId: string } & (
  | { readonly kind: 'item'; readonly item: Item }
  | { readonly kind: 'calls'; readonly calls: readonly ToolItem[] }
  | {
      readonly kind: 'end'
      readonly turn: Turn
      /** The turn's items, once it has stopped running. */
      readonly items?: readonly Item[]
      /** Its last item is already showing activity. */
      readonly busy: boolean
      readonly last: boolean
    }
)

/** How a call is shown: in a run with its neighbours, on a row of its own, or not at all. */
export type Placement = (call: ToolItem) => 'run' | 'alone' | 'hidden'

/**
 * Lays a timeline out in rows. Only the turns that changed are laid out again, and unchanged rows are reused.
 * The list that it gives is its own, and good until the next call.
 */
export function createRowBuilder(
  place: Placement,
): (timeline: Pick<Timeline, 'items' | 'turns'>) => readonly Row[] {
  let last: Pick<Timeline, 'items' | 'turns'> = { items: [], turns: [] }
  const rows: Row[] = []
  const firstItems: number[] = []
  const firstRows: number[] = []

  return ({ items, turns }) => {
    if (items === last.items && turns === last.turns) return rows
    const changedItem = firstChange(items, last.items)
    // The turn that was last has to learn that it no longer is.
    let from = Math.max(0, Math.min(firstChange(turns, last.turns), turns.length - 1, last.turns.length - 1))
    // A change at a turn's first item may be an addition to the turn before, or a removal from it.
    const untouched = (index: number) =>
      (firstItems[index] ?? 0) < changedItem ||
      (firstItems[index] === changedItem && items[changedItem]?.turnId === turns[index]?.id)
    while (from > 0 && !untouched(from)) from--
    const kept = firstRows[from] ?? 0
    const old = rows.splice(kept)
    const add = (row: Row) => rows.push(reuse(row, old[rows.length - kept]))

    for (let index = from, next = firstItems[from] ?? 0, turn; (turn = turns[index]); index++) {
      const { id: turnId } = turn
      firstItems[index] = next
      firstRows[index] = rows.length
      let calls: ToolItem[] = []
      const endRun = () => {
        if (calls[0]) add({ key: calls[0].id, turnId, kind: 'calls', calls })
        if (calls[0]) calls = []
      }
      for (let item; (item = items[next]) && item.turnId === turnId; next++) {
        const wanted = item.kind === 'tool' ? place(item) : 'alone'
        // A call that started a sub-agent heads that agent's items.
        const placement = wanted === 'run' && items[next + 1]?.parentId === item.id ? 'alone' : wanted
        if (placement === 'run' && item.parentId !== calls[0]?.parentId) endRun()
        if (item.kind === 'tool' && placement === 'run') calls.push(item)
        if (placement !== 'alone') continue
        endRun()
        add({ key: item.id, turnId, kind: 'item', item })
      }
      endRun()
      const latest = items[next - 1]
      const busy = isOpen(turn.outcome) && latest !== undefined && isActive(latest, place)
      const own = turn.outcome === 'running' ? undefined : items.slice(firstItems[index], next)
      add({ key: turnId, turnId, kind: 'end', turn, items: own, busy, last: index === turns.length - 1 })
    }
    last = { items, turns }
    return rows
  }
}

function isActive(item: Item, place: Placement): boolean {
  return item.kind === 'tool'
    ? item.status === 'running' && place(item) !== 'hidden'
    : 'streaming' in item && item.streaming
}

function reuse(row: Row, old: Row | undefined): Row {
  if (old?.key !== row.key) return row
  const same = (a: unknown, b: unknown) =>
    a === b ||
    (Array.isArray(a) && Array.isArray(b) && a.length === b.length && firstChange(a, b) === a.length)
  return Object.entries(row).every(([field, value]) => same(value, Reflect.get(old, field))) ? old : row
}
