'use client'
import { useEffect, useEffectEvent, useState } from 'react'

/** Storybook renders again and rewrites its URL for each change of args, which is too much for each token. */
const QUIET_MS = 200

/**
 * A value that changes here at once and is reported once it rests. A new `given` replaces it,
 * unless that is only the report coming back.
 */
export function useEchoed<T>(given: T, onRest: (value: T) => void): readonly [T, (value: T) => void] {
  const [value, setValue] = useState(given)
  const [seen, setSeen] = useState({ given, reported: given })
  if (given !== seen.given) {
    if (given !== seen.reported) setValue(given)
    setSeen({ given, reported: given })
  }
  const report = useEffectEvent(() => {
    if (value === seen.reported) return
    setSeen({ ...seen, reported: value })
    onRest(value)
  })
  useEffect(() => {
    const timer = setTimeout(() => report(), QUIET_MS)
    return () => clearTimeout(timer)
  }, [value])
  return [value, setValue]
}
