'use client'
import { useRef, useState } from 'react'
import type { Answer } from '../../core/session/transport.ts'

/** Gives one answer at a time: another is ignored until the promise of the first has settled. */
export function useAnswering(
  onRespond: ((answer: Answer) => unknown) | undefined,
): readonly [sending: boolean, give: (answer: Answer) => Promise<void>] {
  const [sending, setSending] = useState(false)
  // A second click can come before the render that the first one asked for.
  const sent = useRef(false)
  async function give(answer: Answer): Promise<void> {
    if (sent.current) return
    setSending((sent.current = true))
    try {
      await onRespond?.(answer)
    } finally {
      setSending((sent.current = false))
    }
  }
  return [sending, give]
}
