// When the user last moved a log's path, by a message or a choice of version. Of two copies, the later one is shown.
import type { Tree } from '../../../core/log/tree.ts'
import { asCount, asFields } from '../../../util/fields.ts'

export function lastMoveTime({ spans, records }: Tree): number {
  function timeOf(position: number): number | undefined {
    const { movedAt, at } = asFields(records[position])
    return asCount(movedAt ?? at)
  }
  const last = spans.findLast(({ from }) => timeOf(from) !== undefined)
  return (last && timeOf(last.from)) ?? 0
}

/** Now, unless another device's clock is ahead: a move is always later than the last that this page has seen. */
export function nextMoveTime(tree: Tree): number {
  return Math.max(Date.now(), lastMoveTime(tree) + 1)
}
