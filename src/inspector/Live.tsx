'use client'
import { useMutation } from '@tanstack/react-query'
import { type ReactElement, type ReactNode, useEffect, useState } from 'react'
import { Approval } from '../components/approval/Approval.tsx'
import { Banner } from '../components/chat/Banner.tsx'
import { useLabels } from '../components/labels/useLabels.ts'
import { Button } from '../components/shared/Button.tsx'
import { toTurnlineError } from '../net/errors.ts'
import { QUERY_DEFAULTS, useTurnline } from '../react/TurnlineProvider.tsx'
import { useSessionEvents } from '../react/useSessionEvents.ts'
import { useTurn } from '../react/useTurn.ts'
import { useInspectorLabels } from './labels.ts'
import { useClock } from './time.ts'
import { type WorkbenchSettings, Workbench } from './Workbench.tsx'

/** `approve` covers denying too. */
export type Control = 'cancel' | 'approve' | 'suspend' | 'resume'

interface LiveProps extends WorkbenchSettings {
  readonly sessionId: string
  readonly model?: string
  readonly openLog?: ReactNode
  readonly controls?: boolean | readonly Control[]
}

/** Indexing a long log is too slow to do for each frame, so a live one is read at this interval. */
const REFRESH_MS = 250

/** A connected session's log. It is polled, since a record need not change the timeline. */
export function useRecords(sessionId: string): readonly unknown[] {
  const { sessions } = useTurnline()
  const connection = useSessionEvents(sessionId, { select: (state) => state.connection })
  const [records, setRecords] = useState<readonly unknown[]>([])
  useEffect(() => {
    const read = () => {
      const next = sessions.peek(sessionId)?.records() ?? []
      setRecords((last) => (last.length === next.length && last.at(-1) === next.at(-1) ? last : next))
    }
    read()
    const timer = setInterval(read, REFRESH_MS)
    return () => clearInterval(timer)
  }, [sessions, sessionId, connection])
  return records
}

/** The workbench for a connected session, with the commands that `controls` allows. */
export function Live({ sessionId, controls, openLog, ...rest }: LiveProps): ReactElement {
  const labels = useInspectorLabels()
  const kit = useLabels()
  const clock = useClock()
  const { transport } = useTurnline()
  const records = useRecords(sessionId)
  const { connection, error, status } = useSessionEvents(sessionId, {
    select: ({ connection, error, timeline }) => ({ connection, error, status: timeline.status }),
  })
  const turn = useTurn(sessionId)
  const offers = (control: Control) => controls === true || (controls && controls.includes(control))
  const turnIsOpen = turn.status !== 'idle' && turn.status !== 'sending'
  const archive = useMutation({
    ...QUERY_DEFAULTS,
    async mutationFn() {
      const link = await transport.archiveLink?.(sessionId)
      await navigator.clipboard.writeText(link?.url ?? '')
      // The link is a secret, so only its expiry is kept.
      return Date.parse(link?.expiresAt ?? '')
    },
  })

  const actions = (
    <>
      {offers('approve') && turn.can.respond && turn.status === 'awaiting-approval' && (
        <Approval onRespond={turn.respond} />
      )}
      {offers('cancel') && turn.can.cancel && turnIsOpen && (
        <Button aria-disabled={turn.status === 'cancelling'} onClick={handleWith(turn.cancel)}>
          {labels.cancelTurn}
        </Button>
      )}
      {offers('suspend') && turn.can.suspend && (turn.status === 'running' || status === 'idle') && (
        <Button onClick={handleWith(turn.suspend)}>{labels.suspend}</Button>
      )}
      {offers('resume') && turn.can.resume && status === 'suspended' && (
        <Button onClick={handleWith(turn.resume)}>{kit.resume}</Button>
      )}
      {transport.archiveLink && <Button onClick={() => archive.mutate()}>{labels.copyArchiveLink}</Button>}
      {openLog}
    </>
  )
  const banner = (
    <Banner
      connection={connection}
      error={error ?? turn.commandError ?? (archive.error ? toTurnlineError(archive.error) : undefined)}
      onReconnect={turn.reconnect}
    />
  )
  if (!records.length && connection !== 'live') {
    return <div className="tl-inspector-empty">{connection === 'connecting' ? kit.connecting : banner}</div>
  }
  return (
    <Workbench
      {...rest}
      title={sessionId}
      records={records}
      dialect={transport.dialect}
      live
      actions={actions}
    >
      {banner}
      <div role="status">
        {archive.data !== undefined && (
          <div className="tl-inspector-note">
            {labels.linkCopied(clock.dateTime(archive.data) ?? labels.unknown)}
          </div>
        )}
      </div>
    </Workbench>
  )
}

/** A click handler that gives a command and does not wait for it. A failure shows in the banner, as `commandError`. */
function handleWith(command: () => unknown): () => void {
  return () => {
    command()
  }
}
