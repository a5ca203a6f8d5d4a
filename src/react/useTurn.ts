'use client'
import { useMutation } from '@tanstack/react-query'
import { useEffect, useEffectEvent, useMemo } from 'react'
import type { NewChat } from '../core/session/newChats.ts'
import type { SendOptions } from '../core/session/outbox.ts'
import type { SessionRef } from '../core/session/registry.ts'
import type { SessionStore } from '../core/session/session.ts'
import type { SessionState } from '../core/session/store.ts'
import type { Answer, AttachmentLimits, Capability } from '../core/session/transport.ts'
import { isPrompt, type Timeline } from '../core/timeline/timeline.ts'
import { toTurnlineError, TurnlineError } from '../net/errors.ts'
import { QUERY_DEFAULTS, useTurnline } from './TurnlineProvider.tsx'
import { useNewChat } from './useNewChat.ts'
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
  /** Sends the last prompt again, as a new version of its turn. It needs `can.replace`. */
  readonly regenerate: () => void
  /** Sends a failed or undelivered message again. */
  readonly retry: (pendingId: string) => void
  readonly discard: (pendingId: string) => void
  /** Takes a pending message back into the draft. */
  readonly edit: (pendingId: string) => void
  /** Carries the draft and unsent messages over to a new chat. */
  readonly moveToNewChat: () => void
  /** This and the commands below resolve to whether they were carried out. */
  readonly cancel: () => Promise<boolean>
  readonly respond: (answer: Answer) => Promise<boolean>
  readonly suspend: () => Promise<boolean>
  readonly resume: () => Promise<boolean>
  /** Shows another version of a turn, with the turns that followed it. `index` counts from 0. */
  readonly showVersion: (turnId: string, index: number) => Promise<boolean>
  /** Erases a turn that is shown, and the turns that followed it, from what is stored. It needs `can.deleteVersion`. */
  readonly deleteVersion: (turnId: string) => Promise<boolean>
  /** Erases the files in the messages so far, for a server that refuses the conversation's size. */
  readonly dropFiles: () => Promise<boolean>
  /** Tries again after the connection has failed. */
  readonly reconnect: () => void
}

export interface TurnOptions {
  /** With no session id, the first message opens a session. This gets its id: pass that from then on. */
  readonly onSessionOpen?: (sessionId: string) => void
}

interface Command {
  readonly name: Capability
  /** How the turn stood when the command was given. Its error and its `cancelling` status last only while it does. */
  readonly standing: string
  readonly run: () => Promise<void>
}

type Actions = Omit<TurnControls, 'status' | 'can'>

/** Sends to a session and controls its turn. Tokens do not render the component again. */
export function useTurn(given: SessionRef, { onSessionOpen }: TurnOptions = {}): TurnControls {
  const { sessions, queryKey, transport } = useTurnline()
  // Whoever waits for a new session's id has a new chat of their own, so that two never land in one session.
  const ownChat = useNewChat(given)
  const session = onSessionOpen ? ownChat : given
  const { status, standing, sendError, can } = useSessionEvents(session, { select: summarize })
  const { mutateAsync, reset, error, variables } = useMutation({
    mutationKey: [...queryKey, session],
    mutationFn: (command: Command) => command.run(),
    ...QUERY_DEFAULTS,
  })

  const actions = useMemo((): Actions => {
    const store = () => sessions.get(session)

    function send(text: string, options?: SendOptions): void {
      reset()
      store().send(text, options)
    }

    function command(name: Capability, run: (target: SessionStore) => Promise<void>): Promise<boolean> {
      const target = store()
      const { standing } = summarize(target.getState())
      return mutateAsync({ name, standing, run: () => run(target) }).then(
        () => true,
        () => false,
      )
    }

    return {
      send,
      regenerate() {
        const { timeline, can } = store().getState()
        const prompt = timeline.items.findLast(isPrompt)
        if (!can.replace || prompt?.kind !== 'user' || hasEditOnItsWay(timeline)) return
        // A regenerate that failed is still a chip. Pressing the button again is a retry of that.
        const failed = timeline.pending.find(
          ({ replaces, text }) => replaces === prompt.messageId && text === prompt.text,
        )
        if (failed) store().discard(failed.id)
        send(prompt.text, { files: prompt.files, replaces: prompt.messageId })
      },
      retry(id) {
        reset()
        store().retry(id)
      },
      discard: (id) => store().discard(id),
      edit: (id) => store().edit(id),
      moveToNewChat: () => sessions.moveToNewChat(session),
      cancel: () => command('cancel', (target) => target.cancel()),
      respond: (answer) => command('respond', (target) => target.respond(answer)),
      suspend: () => command('suspend', (target) => target.suspend()),
      resume: () => command('resume', (target) => target.resume()),
      showVersion: (turnId, index) => command('showVersion', (target) => target.showVersion(turnId, index)),
      deleteVersion: (turnId) => command('deleteVersion', (target) => target.deleteVersion(turnId)),
      dropFiles: () => command('dropFiles', (target) => target.dropFiles()),
      reconnect: () => store().reconnect(),
    }
  }, [sessions, session, mutateAsync, reset])

  const onOpened = useEffectEvent((sessionId: string, chat: NewChat | undefined) => {
    if (chat === session) onSessionOpen?.(sessionId)
  })
  useEffect(() => sessions.onOpened((sessionId, chat) => onOpened(sessionId, chat)), [sessions])

  // The turn moves on just as these fail, and the user must still hear that their answer or delete did not count.
  const outlastsTurn =
    variables?.name === 'deleteVersion' || (error instanceof TurnlineError && error.code === 'stale_hold')
  const isCurrent = variables?.standing === standing || outlastsTurn
  const commandError = isCurrent && error ? toTurnlineError(error) : undefined
  const isCancelling = isCurrent && variables?.name === 'cancel' && !error && status === 'running'
  return {
    ...actions,
    can,
    attachments: transport.attachments,
    status: isCancelling ? 'cancelling' : status,
    commandError,
    error: commandError ?? sendError,
  }
}

function hasEditOnItsWay({ pending }: Timeline): boolean {
  return pending.some(
    ({ replaces, phase }) => replaces !== undefined && (phase === 'sending' || phase === 'queued'),
  )
}

function summarize({ timeline, sendError, can }: SessionState) {
  const turn = timeline.turns.at(-1)
  return { status: statusOf(timeline), standing: `${turn?.id} ${turn?.outcome}`, sendError, can }
}

function statusOf({ turns, pending, status }: Timeline): TurnStatus {
  const outcome = turns.at(-1)?.outcome
  if (outcome === 'running' || outcome === 'awaiting-approval') return outcome
  // A session that is idle again takes new prompts, though its last turn stays suspended.
  if (outcome === 'suspended' && status !== 'idle') return outcome
  return pending.some(({ phase }) => phase === 'sending') ? 'sending' : 'idle'
}
