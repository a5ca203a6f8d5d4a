'use client'
import { useEffect, useEffectEvent, useState } from 'react'

/** Storybook renders again and rewrites its URL for each change of args, which is too much for each token. */
const DEBOUNCE_MS = 200

/**
 * A local copy of a story's arg. It changes at once, and `onChange` hears of it when it has stopped changing.
 * A new `given` replaces it, unless that is only the reported value coming back from Storybook.
 */
export function useDebouncedArg<T>(given: T, onChange: (value: T) => void): readonly [T, (value: T) => void] {
  const [value, setValue] = useState(given)
  const [seen, setSeen] = useState({ given, reported: given })
  if (given !== seen.given) {
    if (given !== seen.reported) setValue(given)
    setSeen({ given, reported: given })
  }
  const report = useEffectEvent(() => {
    if (value === seen.reported) return
    setSeen({ ...seen, reported: value })
    onChange(value)
  })
  useEffect(() => {
    const timer = setTimeout(() => report(), DEBOUNCE_MS)
    return () => clearTimeout(timer)
  }, [value])
  return [value, setValue]
}
