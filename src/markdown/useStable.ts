'use client'
import { useState } from 'react'

/**
 * Keeps the identity of a list or an object that is written inline, and of each one inside it, for as long as its
 * fields stay the same. Functions are compared by identity, so a new renderer is always a change.
 */
export function useStable<Value>(value: Value): Value {
  const [stabilize] = useState(createStabilizer)
  return stabilize(value) as Value
}

function createStabilizer(): (value: unknown) => unknown {
  let given: unknown
  let stable: unknown
  return (value) => {
    if (value !== given) stable = shareUnchanged(stable, value)
    given = value
    return stable
  }
}

/** A value equal to `next`, made of the parts of `previous` that have not changed. */
function shareUnchanged(previous: unknown, next: unknown): unknown {
  if (previous === next || !isPlain(previous) || !isPlain(next)) return next
  if (Array.isArray(previous) !== Array.isArray(next)) return next
  const fields = Object.entries(next).map(
    ([key, field]) => [key, shareUnchanged(Reflect.get(previous, key), field)] as const,
  )
  const unchanged =
    fields.length === Object.keys(previous).length &&
    fields.every(([key, field]) => Object.hasOwn(previous, key) && Reflect.get(previous, key) === field)
  if (unchanged) return previous
  return Array.isArray(next) ? fields.map(([, field]) => field) : Object.fromEntries(fields)
}

/** Elements, and what `memo` and `lazy` return, look like plain objects but belong to React. */
function isPlain(value: unknown): value is object {
  if (typeof value !== 'object' || !value || '$$typeof' in value) return false
  return Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype
}
