'use client'
import { useEffect, useState } from 'react'

/** What `load` gives, once it has. It is for extras such as colour, so a failure just leaves it `undefined`. */
export function useLoaded<Value>(load: () => Value | Promise<Value>): Value | undefined {
  const [loaded, setLoaded] = useState<{ readonly by: unknown; readonly value: Value }>()
  useEffect(() => {
    let wanted = true
    Promise.resolve()
      .then(load)
      .then(
        (value) => wanted && setLoaded({ by: load, value }),
        () => {},
      )
    return () => void (wanted = false)
  }, [load])
  return loaded?.by === load ? loaded.value : undefined
}
