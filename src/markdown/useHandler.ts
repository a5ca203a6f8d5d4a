'use client'
import { useInsertionEffect, useRef, useState } from 'react'

/**
 * A function that keeps its identity and calls the newest `handler`, so that an inline event handler does not render
 * a memoized child again. It is absent while the handler is. Not for renderers, whose changes have to show.
 */
export function useHandler<Handler extends ((...args: never[]) => unknown) | undefined>(
  handler: Handler,
): Handler {
  const latest = useRef(handler)
  // Insertion effects run first, so a child's own effects already reach the new handler.
  useInsertionEffect(() => {
    if (handler) latest.current = handler
  })
  const [stable] = useState(
    () =>
      (...args: never[]) =>
        latest.current?.(...args),
  )
  return (handler && stable) as Handler
}
