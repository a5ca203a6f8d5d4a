'use client'
import { useState } from 'react'

type AnyFunction = (...args: unknown[]) => unknown

/**
 * Gives a value written inline, such as `tools={{ bash: (props) => … }}`, the same identity on each render,
 * so that finished rows neither remount nor render again. An inline function is known by its source text, and
 * its wrapper always calls the newest closure.
 */
export function useStable<Value>(
  value: Value,
  { wrapFunctions = true }: { wrapFunctions?: boolean } = {},
): Value {
  const [stabilize] = useState(() => createStabilizer(wrapFunctions))
  return stabilize(value) as Value
}

function createStabilizer(wrapFunctions: boolean): (value: unknown) => unknown {
  const children = new Map<string, (value: unknown) => unknown>()
  let latest: unknown
  let stable: unknown
  let target: { call: AnyFunction; readonly source: string } | undefined

  function stabilizeFields(value: object): unknown {
    const fields = Object.entries(value).map(([key, field]) => {
      if (field !== undefined && !children.has(key)) children.set(key, createStabilizer(wrapFunctions))
      return [key, children.get(key)?.(field)] as const
    })
    const old = isPlain(stable) && Array.isArray(stable) === Array.isArray(value) ? stable : undefined
    const kept = old && Object.keys(old).length === fields.length
    if (kept && fields.every(([key, field]) => key in old && Reflect.get(old, key) === field)) return old
    return Array.isArray(value) ? fields.map(([, field]) => field) : Object.fromEntries(fields)
  }

  function stabilizeFunction(call: AnyFunction): unknown {
    const source = String(call)
    if (isCallable(latest) && target?.source === source) {
      target.call = call
      return stable
    }
    const own = (target = { call, source })
    // A remark plugin needs its `this`.
    return function (this: unknown, ...args: unknown[]) {
      return own.call.apply(this, args)
    }
  }

  return (value) => {
    if (value === latest) return stable
    if (isPlain(value)) stable = stabilizeFields(value)
    else stable = wrapFunctions && isCallable(value) ? stabilizeFunction(value) : value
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
