'use client'
import { useRef, useState } from 'react'
import type { Answer } from '../../core/session/transport.ts'

interface Answering {
  readonly sending: boolean
  readonly respond: (answer: Answer) => void
}

/** Sends one answer at a time: another is ignored until the promise of the first has settled. */
export function useAnswering(onRespond: ((answer: Answer) => unknown) | undefined): Answering {
  const [sending, setSending] = useState(false)
  // A second click can come before the render that the first one asked for, so the state alone is not enough.
  const inFlight = useRef(false)

  async function send(answer: Answer): Promise<void> {
    inFlight.current = true
    setSending(true)
    try {
      await onRespond?.(answer)
    } finally {
      inFlight.current = false
      setSending(false)
    }
  }

  function respond(answer: Answer): void {
    if (!inFlight.current) void send(answer)
  }

  return { sending, respond }
}
