import { shallow } from 'zustand/vanilla/shallow'
import type { SessionState } from '../core/session/store.ts'

type Select = (state: SessionState) => unknown

/**
 * React renders again for as long as two reads of one state give different objects, and a selector makes new ones
 * each time. So this gives a function that selects once for each state, and keeps the last slice while it is the same.
 */
export function createSliceCache(): (state: SessionState, select: Select) => unknown {
  let last: { readonly state: SessionState; readonly select: Select; readonly slice: unknown } | undefined
  return (state, select) => {
    if (last?.state === state && last.select === select) return last.slice
    const selected = select(state)
    const slice = last && isSameSlice(selected, last.slice) ? last.slice : selected
    last = { state, select, slice }
    return slice
  }
}

/** Two levels, so that `{ calls: items.filter(…) }` is the same while it holds the same calls. */
function isSameSlice(a: unknown, b: unknown): boolean {
  if (!isContainer(a) || !isContainer(b)) return isSameValue(a, b)
  if (a === b) return true
  const keys = Object.keys(a)
  if (Array.isArray(a) !== Array.isArray(b) || keys.length !== Object.keys(b).length) return false
  return keys.every((key) => key in b && isSameValue(Reflect.get(a, key), Reflect.get(b, key)))
}

function isSameValue(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b) && a !== b)
    // Changes are nearly always at the end.
    return a.length === b.length && a.findLastIndex((entry, index) => !Object.is(entry, b[index])) < 0
  // `shallow` would take any two dates, or two errors, for the same.
  const isComparable = isContainer(a) || a instanceof Map || a instanceof Set
  return isComparable ? shallow(a, b) : Object.is(a, b)
}

function isContainer(value: unknown): value is object {
  if (typeof value !== 'object' || value === null) return false
  return Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype
}
