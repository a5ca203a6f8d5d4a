// A series of updates to the state, or to one activity, becomes one snapshot of its final value.
import type { RecordObject } from '../../../core/log/record.ts'
import type { TurnlineEvent } from '../../../core/timeline/events.ts'
import { isObject, toText } from '../../../util/fields.ts'

interface Series {
  readonly records: RecordObject[]
  value: unknown
}

export interface Updates {
  /** Takes an update, with the event that it came to. It has none if it failed, or did anything besides. */
  add(record: RecordObject, event: TurnlineEvent | undefined): void
  /** Ends every series, at a point where a path may end or the values may be read. */
  endAll(): void
}

const STATE_KEY = 'state'

export function isUpdate({ type }: RecordObject): boolean {
  return (
    type === 'STATE_SNAPSHOT' ||
    type === 'STATE_DELTA' ||
    type === 'ACTIVITY_SNAPSHOT' ||
    type === 'ACTIVITY_DELTA'
  )
}

/** `replace` is told what takes the place of each record that does not stay as it is. */
export function createUpdates(replace: (record: RecordObject, by: RecordObject[]) => void): Updates {
  const open = new Map<string, Series>()

  function end(key: string): void {
    const series = open.get(key)
    open.delete(key)
    const [first, ...rest] = series?.records ?? []
    if (!series || !first || !rest.length) return
    const { records, value } = series
    if (key === STATE_KEY && isSmallerAsPatches(records, value)) return
    // The first record gives an activity its place and time. Under another agent's name, it could end that one's chunks.
    const { timestamp, subagentRunId } = first
    const final =
      key === STATE_KEY
        ? { type: 'STATE_SNAPSHOT', snapshot: value, timestamp, subagentRunId }
        : { ...first, content: value }
    replace(first, [final])
    for (const record of rest) replace(record, [])
  }

  function addState(record: RecordObject, event: TurnlineEvent | undefined): void {
    if (event?.type !== 'state' || event.value === undefined) return end(STATE_KEY)
    extend(STATE_KEY, record, event.value)
  }

  function addActivity(record: RecordObject, event: TurnlineEvent | undefined): void {
    const key = `activity ${toText(record.messageId)}`
    const content = contentOf(event)
    if (!isObject(content) || record.metadata != null || record.replace === false) return end(key)
    const first = open.get(key)?.records[0]
    const goesOn =
      first?.activityType === record.activityType && first?.subagentRunId === record.subagentRunId
    if (!goesOn) end(key)
    if (goesOn || record.type === 'ACTIVITY_SNAPSHOT') extend(key, record, content)
  }

  function extend(key: string, record: RecordObject, value: unknown): void {
    const series = open.get(key) ?? { records: [], value }
    series.records.push(record)
    series.value = value
    open.set(key, series)
  }

  return {
    add(record, event) {
      if (toText(record.type).startsWith('STATE_')) addState(record, event)
      else addActivity(record, event)
    },
    endAll() {
      for (const key of open.keys()) end(key)
    },
  }
}

function contentOf(event: TurnlineEvent | undefined): unknown {
  if (event?.type !== 'notice' && event?.type !== 'notice-update') return undefined
  return event.notice.type === 'data' ? event.notice.value : undefined
}

/** A few patches to a large state take less room than the state. */
function isSmallerAsPatches(records: readonly RecordObject[], value: unknown): boolean {
  return records.every(({ type }) => type === 'STATE_DELTA') && toText(records).length < toText(value).length
}
