'use client'
import { skipToken, useQuery } from '@tanstack/react-query'
import type { OutputFile } from '../core/session/transport.ts'
import { OWN_DEFAULTS, useTurnline } from './TurnlineProvider.tsx'
import { useSessionEvents } from './useSessionEvents.ts'

/** A link lasts an hour, and is replaced well before that. */
const RENEW_MS = 30 * 60_000

/** The files that the agent has made, with download links. They are read again as each turn ends. */
export function useOutputs(sessionId: string | undefined): readonly OutputFile[] | undefined {
  const { transport, queryKey } = useTurnline()
  const stopped = useSessionEvents(sessionId, {
    select: ({ timeline }) => timeline.turns.findLast((turn) => turn.outcome !== 'running'),
  })
  const { files } = transport
  return useQuery({
    ...OWN_DEFAULTS,
    queryKey: [...queryKey, 'outputs', sessionId, stopped?.id, stopped?.outcome],
    queryFn:
      files && sessionId !== undefined && stopped ? ({ signal }) => files(sessionId, signal) : skipToken,
    placeholderData: (last: readonly OutputFile[] | undefined, query) =>
      query?.queryKey.at(-3) === sessionId && query?.queryKey[2] === queryKey[2] ? last : undefined,
    staleTime: RENEW_MS,
    refetchInterval: RENEW_MS,
  }).data
}
