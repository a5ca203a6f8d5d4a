import { MAX_DEPTH, MAX_RECORD_LENGTH } from '../../util/limits.ts'

interface Extent {
  depth: number
  /** Roughly that of its JSON. */
  length: number
}

/** A patch shares what it leaves alone, so only what it changed is measured again. */
const known = new WeakMap<object, Extent>()

/** Holds a state to a record's limits. Small patches can nest it without end, and each `copy` can double it. */
export function withinLimits<Value>(value: Value): Value {
  if (extentOf(value, MAX_DEPTH).length > MAX_RECORD_LENGTH) throw new RangeError('It is too large.')
  return value
}

function extentOf(value: unknown, room: number): Extent {
  if (typeof value !== 'object' || !value)
    return { depth: 0, length: typeof value === 'string' ? value.length : 1 }
  const cached = known.get(value)
  if ((cached?.depth ?? 1) > room) throw new RangeError('It is too deep.')
  if (cached) return cached
  const extent = { depth: 1, length: 2 }
  for (const [key, inner] of Object.entries(value)) {
    const { depth, length } = extentOf(inner, room - 1)
    extent.depth = Math.max(extent.depth, depth + 1)
    extent.length += key.length + length + 4
  }
  known.set(value, extent)
  return extent
}
