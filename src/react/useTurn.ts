'use client'
import { useMutation } from '@tanstack/react-query'
import { useEffect, useEffectEvent, useMemo } from 'react'
import type { SendOptions } from '../core/session/outbox.ts'
import type { SessionState, SessionStore } from '../core/session/store.ts'
import type { Answer, AttachmentLimits, Capability } from '../core/session/transport.ts'
import { toTurnlineError, type TurnlineError } from '../net/errors.ts'
import { OWN_DEFAULTS, useTurnline } from './TurnlineProvider.tsx'
import { useSessionEvents } from './useSessionEvents.ts'

export type TurnStatus = 'idle' | 'sending' | 'running' | 'cancelling' | 'awaiting-approval' | 'suspended'

/** The functions keep their identity, and none of them throws: a failure lands in `error`. */
export interface TurnControls {
  readonly status: TurnStatus
  /** Why the last send or command failed. A failed message also stays in `timeline.pending`. */
  readonly error?: TurnlineError
  /** The same for commands alone, for as long as the turn stands as it did. */
  readonly commandError?: TurnlineError
  /** What the backend can do. */
  readonly can: SessionState['can']
  /** The files that a message may carry. Absent where the backend takes none. */
  readonly attachments?: AttachmentLimits
  readonly send: (text: string, options?: SendOptions) => void
  /** Sends the last prompt again, in the place of its turn. It needs `can.replace`. */
  readonly regenerate: () => void
  /** Sends a failed or undelivered message again. */
  readonly retry: (pendingId: string) => void
  readonly discard: (pendingId: string) => void
  /** Takes a pending message back into the draft. */
  readonly edit: (pendingId: string) => void
  /** Carries the draft and unsent messages over to a new chat. */
  readonly moveToNewChat: () => void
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
  /** How the turn stood when it was given. */
  readonly moment: string
  readonly run: () => Promise<void>
}

/** Sends to a session and controls its turn. Tokens do not render the component again. */
export function useTurn(sessionId: string | undefined, { onSessionOpen }: TurnOptions = {}): TurnControls {
  const { sessions, queryKey, transport } = useTurnline()
  const { status, moment, sendError, can } = useSessionEvents(sessionId, { select: summarize })
  const { mutateAsync, reset, error, variables } = useMutation({
    mutationKey: [...queryKey, sessionId],
    mutationFn: (command: Command) => command.run(),
    ...OWN_DEFAULTS,
  })

  const actions = useMemo(() => {
    const store = () => sessions.get(sessionId)
    const sender = () => (reset(), store())
    const command = (name: Capability, run: (target: SessionStore) => Promise<void>) => {
      const target = store()
      const { moment } = summarize(target.getState())
      return mutateAsync({ name, moment, run: () => run(target) }).then(
        () => true,
        () => false,
      )
    }
    const actions: Omit<TurnControls, 'status' | 'can'> = {
      send: (text, options) => sender().send(text, options),
      regenerate() {
        const { timeline, can } = store().getState()
        const prompt = timeline.items.findLast((item) => item.kind === 'user' && !item.delivery)
        if (can.replace && prompt?.kind === 'user' && !timeline.pending.some(({ replaces }) => replaces))
          sender().send(prompt.text, { files: prompt.files, replaces: prompt.messageId })
      },
      retry: (id) => sender().retry(id),
      discard: (id) => store().discard(id),
      edit: (id) => store().edit(id),
      moveToNewChat: () => sessions.moveToNewChat(sessionId),
      cancel: () => command('cancel', (target) => target.cancel()),
      respond: (answer) => command('respond', (target) => target.respond(answer)),
      suspend: () => command('suspend', (target) => target.suspend()),
      resume: () => command('resume', (target) => target.resume()),
      reconnect: () => store().reconnect(),
    }
    return actions
  }, [sessions, sessionId, mutateAsync, reset])

  const onOpened = useEffectEvent((id: string) => sessionId === undefined && onSessionOpen?.(id))
  useEffect(() => sessions.onOpened((id) => onOpened(id)), [sessions])

  const current = variables?.moment === moment ? variables : undefined
  const commandError = current && error ? toTurnlineError(error) : undefined
  const cancelling = current?.name === 'cancel' && !error && status === 'running'
  return {
    ...actions,
    can,
    attachments: transport.attachments,
    status: cancelling ? 'cancelling' : status,
    commandError,
    error: commandError ?? sendError,
  }
}

function summarize({ timeline, sendError, can }: SessionState) {
  const { id: turnId, outcome } = timeline.turns.at(-1) ?? {}
  const waiting = timeline.pending.some((message) => message.phase === 'sending') ? 'sending' : 'idle'
  const suspended = outcome === 'suspended' && timeline.status !== 'idle'
  const status: TurnStatus =
    outcome === 'running' || outcome === 'awaiting-approval' || suspended ? outcome : waiting
  return { status, moment: `${turnId} ${outcome}`, sendError, can }
}
