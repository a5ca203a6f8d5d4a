'use client'
import { useMutation } from '@tanstack/react-query'
import { useEffect, useEffectEvent, useMemo } from 'react'
import { toTurnlineError, type TurnlineError } from '../core/errors.ts'
import type { SendOptions } from '../core/outbox.ts'
import type { SessionState, SessionStore } from '../core/session.ts'
import type { Answer, Capability } from '../core/transport.ts'
import { useTurnline } from './TurnlineProvider.tsx'
import { useSessionEvents } from './useSessionEvents.ts'

export type TurnStatus = 'idle' | 'sending' | 'running' | 'cancelling' | 'awaiting-approval' | 'suspended'

/** The functions keep their identity, and none of them throws: a failure lands in `error`. */
export interface TurnControls {
  readonly status: TurnStatus
  /** Why the last send or command failed. A failed message also stays in `timeline.pending`. */
  readonly error?: TurnlineError
  /** What the backend can do. */
  readonly can: SessionState['can']
  readonly send: (text: string, options?: SendOptions) => void
  /** Sends a failed or undelivered message again. */
  readonly retry: (pendingId: string) => void
  readonly discard: (pendingId: string) => void
  /** These resolve to whether the backend took the command. */
  readonly cancel: () => Promise<boolean>
  readonly respond: (answer: Answer) => Promise<boolean>
  readonly suspend: () => Promise<boolean>
  readonly resume: () => Promise<boolean>
  /** Tries again after the connection has failed. */
  readonly reconnect: () => void
}

export interface TurnOptions {
  /** With no session id, the first message opens a session. This gets its id: pass that from then on. */
  readonly onSessionOpen?: (sessionId: string) => void
}

interface Command {
  readonly name: Capability
  readonly turnId: string | undefined
  readonly run: () => Promise<void>
}

/** Sends to a session and controls its turn. Tokens do not render the component again. */
export function useTurn(sessionId: string | undefined, { onSessionOpen }: TurnOptions = {}): TurnControls {
  const { sessions, queryKey } = useTurnline()
  const { status, turnId, sendError, can } = useSessionEvents(sessionId, { select: summarize })
  const { mutateAsync, reset, error, variables } = useMutation({
    mutationKey: [...queryKey, sessionId],
    mutationFn: (command: Command) => command.run(),
    // Whatever the app's defaults, a command sent late or twice could hit the wrong turn.
    networkMode: 'always',
    retry: false,
    throwOnError: false,
  })

  const [actions, sentTo] = useMemo(() => {
    const sentTo = new WeakSet<SessionStore>()
    const store = () => sessions.get(sessionId)
    const sender = () => {
      reset()
      sentTo.add(store())
      return store()
    }
    const command = (name: Capability, run: (target: SessionStore) => Promise<void>) => {
      const target = store()
      const turnId = target.getState().timeline.turns.at(-1)?.id
      return mutateAsync({ name, turnId, run: () => run(target) }).then(
        () => true,
        () => false,
      )
    }
    const actions: Omit<TurnControls, 'status' | 'error' | 'can'> = {
      send: (text, options) => sender().send(text, options),
      retry: (id) => sender().retry(id),
      discard: (id) => store().discard(id),
      cancel: () => command('cancel', (target) => target.cancel()),
      respond: (answer) => command('respond', (target) => target.respond(answer)),
      suspend: () => command('suspend', (target) => target.suspend()),
      resume: () => command('resume', (target) => target.resume()),
      reconnect: () => store().reconnect(),
    }
    return [actions, sentTo]
  }, [sessions, sessionId, mutateAsync, reset])

  const onOpened = useEffectEvent((id: string, from: SessionStore) => sentTo.has(from) && onSessionOpen?.(id))
  useEffect(() => sessions.onOpened((id, from) => onOpened(id, from)), [sessions])

  const cancelling =
    variables?.name === 'cancel' && variables.turnId === turnId && !error && status === 'running'
  return {
    ...actions,
    can,
    status: cancelling ? 'cancelling' : status,
    error: error ? toTurnlineError(error) : sendError,
  }
}

function summarize({ timeline, sendError, can }: SessionState) {
  const { id: turnId, outcome } = timeline.turns.at(-1) ?? {}
  const waiting = timeline.pending.some((message) => message.phase === 'sending') ? 'sending' : 'idle'
  const suspended = outcome === 'suspended' && timeline.status !== 'idle'
  const status: TurnStatus =
    outcome === 'running' || outcome === 'awaiting-approval' || suspended ? outcome : waiting
  return { status, turnId, sendError, can }
}
