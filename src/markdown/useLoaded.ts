'use client'
import { useEffect, useState } from 'react'

/**
 * The result of `load`, once there is one. When `load` changes, the last result stays until the next is ready, so
 * nothing flashes. It is for extras such as colour, so a failure gives `undefined`.
 */
export function useLoaded<Value>(load: () => Value | Promise<Value>): Value | undefined {
  const [loaded, setLoaded] = useState<Value>()
  useEffect(() => {
    let isCurrent = true
    function finish(value: Value | undefined): void {
      // The value may be a function, which the setter would call.
      if (isCurrent) setLoaded(() => value)
    }
    Promise.resolve()
      .then(load)
      .then(finish, () => finish(undefined))
    return () => {
      isCurrent = false
    }
  }, [load])
  return loaded
}
