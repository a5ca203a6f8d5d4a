'use client'
import { useState } from 'react'

type AnyFunction = (...args: unknown[]) => unknown

/**
 * Gives a value written inline, such as `tools={{ bash: (props) => … }}`, the same identity on each render,
 * so that finished rows neither remount nor render again. An inline function is known by its source text, and
 * its stand-in always calls the newest closure.
 */
export function useStable<Value>(value: Value): Value {
  const [stabilize] = useState(createStabilizer)
  return stabilize(value) as Value
}

function createStabilizer(): (value: unknown) => unknown {
  const children = new Map<string, (value: unknown) => unknown>()
  let latest: unknown
  let stable: unknown

  function stabilizeFields(value: object): unknown {
    const fields = Object.entries(value).map(([key, field]) => {
      if (!children.has(key)) children.set(key, createStabilizer())
      return [key, children.get(key)?.(field)] as const
    })
    const old = isPlain(stable) && Array.isArray(stable) === Array.isArray(value) ? stable : undefined
    if (
      old &&
      Object.keys(old).length === fields.length &&
      fields.every(([key, field]) => Reflect.get(old, key) === field)
    ) {
      return old
    }
    return Array.isArray(value) ? fields.map(([, field]) => field) : Object.fromEntries(fields)
  }

  return (value) => {
    if (value === latest) return stable
    if (isPlain(value)) stable = stabilizeFields(value)
    else if (!isCallable(value)) stable = value
    else if (!isCallable(latest) || String(latest) !== String(value)) {
      stable = (...args: unknown[]) =>
        (isCallable(latest) && String(latest) === String(value) ? latest : value)(...args)
    }
    latest = value
    return stable
  }
}

function isCallable(value: unknown): value is AnyFunction {
  return typeof value === 'function' && !value.prototype?.isReactComponent
}

/** Elements, and what `memo` and `lazy` return, are objects too, but React's own. */
function isPlain(value: unknown): value is object {
  if (typeof value !== 'object' || !value || '$$typeof' in value) return false
  return Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype
}
