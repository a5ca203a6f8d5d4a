import type { RecordObject } from '../../core/log/record.ts'
import type { Dialect } from '../../core/timeline/dialect.ts'
import { buildTimeline } from '../../core/timeline/fold.ts'
import { localRecord } from '../../core/timeline/local.ts'
import { isPaused } from '../../core/timeline/timeline.ts'

/** The records that show the path to a turn and cancel it. There are none unless that turn is paused. */
export function cancelPause(
  log: readonly unknown[],
  dialect: Dialect,
  leafId: string | null,
): RecordObject[] {
  const show = localRecord('show', { leafId })
  const { turns } = buildTimeline([...log, show], dialect)
  return isPaused(turns.at(-1)?.outcome) ? [show, localRecord('cancel', {})] : []
}
