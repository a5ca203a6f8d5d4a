'use client'
import { skipToken, useQuery } from '@tanstack/react-query'
import type { SessionRef } from '../core/session/registry.ts'
import type { OutputFile, OutputOptions } from '../core/session/transport.ts'
import { QUERY_DEFAULTS, useTurnline } from './TurnlineProvider.tsx'
import { useSessionEvents } from './useSessionEvents.ts'

/** A link lasts an hour, and is replaced well before that. */
const RENEW_MS = 30 * 60_000

/** The files that the agent has made, with download links. They are read again as each turn ends. */
export function useOutputs(
  session: SessionRef,
  { links = 'ready' }: OutputOptions = {},
): readonly OutputFile[] | undefined {
  const { transport, queryKey } = useTurnline()
  const lastStopped = useSessionEvents(session, {
    select: ({ timeline }) => timeline.turns.findLast((turn) => turn.outcome !== 'running'),
  })
  const { files } = transport
  const sessionId = typeof session === 'string' ? session : undefined
  const sessionKey = [...queryKey, 'outputs', sessionId, links]
  return useQuery({
    ...QUERY_DEFAULTS,
    queryKey: [...sessionKey, lastStopped?.id, lastStopped?.outcome],
    queryFn:
      files && sessionId !== undefined && lastStopped
        ? ({ signal }) => files(sessionId, signal, { links })
        : skipToken,
    // The last turn's list stays while the next is read, but only within one session of one user.
    placeholderData: (last: readonly OutputFile[] | undefined, query) =>
      sessionKey.every((part, index) => query?.queryKey[index] === part) ? last : undefined,
    staleTime: RENEW_MS,
    refetchInterval: RENEW_MS,
  }).data
}
