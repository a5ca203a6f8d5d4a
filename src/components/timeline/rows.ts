import { isOpen, type Item, type Timeline, type ToolItem, type Turn } from '../../core/timeline/timeline.ts'
import { firstChange } from '../../util/data.ts'

export type Row = { readonly key: string; readonly turnId: string } & (
  | { readonly kind: 'versions'; readonly turn: Turn }
  | { readonly kind: 'item'; readonly item: Item }
  | { readonly kind: 'calls'; readonly calls: readonly ToolItem[] }
  | {
      readonly kind: 'end'
      readonly turn: Turn
      /** The turn's items, once it has stopped running. */
      readonly items?: readonly Item[]
      /** The turn's last item already shows that the agent is at work. */
      readonly busy: boolean
      /** No turn follows this one. */
      readonly last: boolean
    }
)

/** How a call is shown: in a run with its neighbours, on a row of its own, or not at all. */
export type PlaceCall = (call: ToolItem) => 'run' | 'alone' | 'hidden'

type Content = Pick<Timeline, 'items' | 'turns'>

/** Where a turn begins, as an index into the items and one into the rows. */
interface TurnStart {
  readonly item: number
  readonly row: number
}

/**
 * Lays a timeline out in rows. It starts at the first turn that changed, and unchanged rows keep their identity.
 * Each call changes and returns the same list, so that a token costs nothing for the turns before it.
 */
export function createRowBuilder(place: PlaceCall): (content: Content) => readonly Row[] {
  let previous: Content = { items: [], turns: [] }
  const rows: Row[] = []
  const starts: TurnStart[] = []

  return ({ items, turns }) => {
    if (items === previous.items && turns === previous.turns) return rows
    const firstTurn = firstChangedTurn({ items, turns }, previous, starts)
    const start = starts[firstTurn] ?? { item: 0, row: 0 }
    const replaced = rows.splice(start.row)
    starts.length = firstTurn

    let nextItem = start.item
    for (const turn of turns.slice(firstTurn)) {
      const index = starts.length
      const firstItem = nextItem
      starts.push({ item: firstItem, row: rows.length })
      while (items[nextItem]?.turnId === turn.id) nextItem += 1
      const own = items.slice(firstItem, nextItem)
      const turnRows = [
        ...versionsRows(turn, turns[index - 1]),
        ...itemRows(own, place),
        endRow(turn, own, place, index === turns.length - 1),
      ]
      for (const row of turnRows) rows.push(reuse(row, replaced[rows.length - start.row]))
    }
    previous = { items, turns }
    return rows
  }
}

function firstChangedTurn(
  { items, turns }: Content,
  previous: Content,
  starts: readonly TurnStart[],
): number {
  const changedItem = firstChange(items, previous.items)
  // The last turn of the shorter list is always laid out again, since `last` may have changed in its end row.
  let index = Math.min(firstChange(turns, previous.turns), turns.length - 1, previous.turns.length - 1)
  for (; index > 0; index -= 1) {
    const firstItem = starts[index]?.item ?? 0
    if (firstItem < changedItem) return index
    // A change at a turn's first item may also be an addition to the turn before it, or a removal from that turn.
    if (firstItem === changedItem && items[changedItem]?.turnId === turns[index]?.id) return index
  }
  return 0
}

/**
 * The versions control heads its turn, where nothing above it changes with the version. Its key comes from the turn
 * before, which all the versions share, so React keeps its elements, and the focus, through a switch.
 */
function versionsRows(turn: Turn, parent: Turn | undefined): Row[] {
  if (!turn.versions) return []
  return [{ key: `versions-after:${parent?.id ?? ''}`, turnId: turn.id, kind: 'versions', turn }]
}

/** A row for each of one turn's items, except that neighbouring calls of one agent share a row. */
function itemRows(items: readonly Item[], place: PlaceCall): Row[] {
  const rows: Row[] = []
  let run: ToolItem[] = []
  for (const [index, item] of items.entries()) {
    const { id: key, turnId } = item
    const placement = item.kind === 'tool' ? place(item) : 'alone'
    if (placement === 'hidden') continue
    const startsSubagent = items[index + 1]?.parentId === item.id
    if (item.kind !== 'tool' || placement === 'alone' || startsSubagent) {
      run = []
      rows.push({ key, turnId, kind: 'item', item })
    } else if (run[0] && run[0].parentId === item.parentId) {
      run.push(item)
    } else {
      run = [item]
      rows.push({ key, turnId, kind: 'calls', calls: run })
    }
  }
  return rows
}

function endRow(turn: Turn, items: readonly Item[], place: PlaceCall, last: boolean): Row {
  const latest = items.at(-1)
  return {
    key: turn.id,
    turnId: turn.id,
    kind: 'end',
    turn,
    items: turn.outcome === 'running' ? undefined : items,
    busy: isOpen(turn.outcome) && latest !== undefined && showsActivity(latest, place),
    last,
  }
}

function showsActivity(item: Item, place: PlaceCall): boolean {
  if (item.kind === 'tool') return item.status === 'running' && place(item) !== 'hidden'
  return 'streaming' in item && item.streaming
}

/** The old row if it equals the new one, so that its memoized view does not render again. */
function reuse(row: Row, old: Row | undefined): Row {
  if (old?.key !== row.key) return row
  const unchanged = Object.entries(row).every(([field, value]) => isSameField(value, Reflect.get(old, field)))
  return unchanged ? old : row
}

function isSameField(a: unknown, b: unknown): boolean {
  if (!Array.isArray(a) || !Array.isArray(b)) return a === b
  return a.length === b.length && firstChange(a, b) === a.length
}

/** The element of the row with this key, if it is on the page. */
export function findRowElement(container: Element | null, key: string | undefined): HTMLElement | undefined {
  if (key === undefined) return undefined
  // A key may hold any character, so it is compared here and not put into a selector.
  for (const element of container?.children ?? []) {
    if (element instanceof HTMLElement && element.dataset.row === key) return element
  }
  return undefined
}
