'use client'
import { QueryClient, QueryClientContext, QueryClientProvider } from '@tanstack/react-query'
import {
  createContext,
  type ReactElement,
  type ReactNode,
  use,
  useEffect,
  useMemo,
  useRef,
  useState,
} from 'react'
import { createStore } from 'zustand/vanilla'
import { LAST_SAVE_MS } from '../core/session/lifetime.ts'
import { CLEARED } from '../core/session/storage.ts'
import { findPageId } from '../core/session/page.ts'
import type { SessionsOptions } from '../core/session/place.ts'
import { createSessions, type Sessions } from '../core/session/registry.ts'
import type { Transport } from '../core/session/transport.ts'
import { randomId } from '../util/id.ts'

export interface TurnlineProviderProps {
  /** Create it once, outside render: a new transport means new connections. */
  readonly transport: Transport
  /**
   * The signed-in user's id. With it, what is stored outlasts the tab. With none, it outlasts only a reload.
   * Changing it closes all connections and drops what was cached.
   */
  readonly scope?: string
  /** Holds drafts and unsent messages in the place of the browser's Web Storage. `false` stores nothing anywhere. */
  readonly storage?: SessionsOptions['storage']
  readonly children?: ReactNode
}

interface Turnline {
  readonly transport: Transport
  readonly scope: string
  readonly sessions: Sessions
  /** Every query and mutation key starts with this. */
  readonly queryKey: readonly string[]
}

/**
 * The options for the kit's queries and mutations, which override the app's own defaults. React Query neither retries
 * nor waits for the network: the transport does the retrying, and a command sent late could hit the wrong turn.
 * Unused entries are dropped soon, since a command refers to its whole session and a list of files has signed links.
 */
export const QUERY_DEFAULTS = {
  networkMode: 'always',
  retry: false,
  throwOnError: false,
  gcTime: 1000,
  // The last user's data must not stand in for the next one's.
  placeholderData: undefined,
} as const

const TurnlineContext = createContext<Turnline | undefined>(undefined)

/** The providers that are mounted, oldest first. Only effects add to it, so on a server it stays empty. */
const providers = new Set<Turnline>()

/** Gives the hooks their backend. It uses the app's `QueryClient` when there is one. */
export function TurnlineProvider({
  transport,
  scope = '',
  storage,
  children,
}: TurnlineProviderProps): ReactElement {
  const appClient = use(QueryClientContext)
  const [ownClient] = useState(() => new QueryClient())
  const client = appClient ?? ownClient
  // `clearDrafts` raises it, which replaces all sessions.
  const [generation, setGeneration] = useState(0)
  const [dormancy] = useState(() => createStore<boolean>(() => false))
  // A new transport is for the same user, and keeps the page id.
  // oxlint-disable-next-line react-hooks/exhaustive-deps
  const pageId = useMemo(() => (scope ? undefined : findPageId(transport.dialect.name)), [scope, generation])
  const turnline = useMemo(
    // The random part keeps two backends apart in one cache.
    () => ({
      transport,
      scope,
      sessions: createSessions(transport, { scope, storage }, pageId, dormancy),
      queryKey: ['turnline', scope, randomId() + generation],
    }),
    [transport, scope, storage, pageId, generation, dormancy],
  )
  const mounted = useRef<Turnline>(undefined)

  useEffect(() => {
    dormancy.setState(false)
    // oxlint-disable-next-line react-hooks/exhaustive-deps -- Another scope is another user.
  }, [scope, dormancy])

  useEffect(() => {
    function forget(): void {
      dormancy.setState(true)
      turnline.sessions.signOut()
      setGeneration((last) => last + 1)
    }
    addEventListener(CLEARED, forget)
    mounted.current = turnline
    providers.add(turnline)
    turnline.sessions.start()
    return () => {
      // An app may call `clearDrafts` just after it has removed the provider, when a last save is still to come.
      setTimeout(() => removeEventListener(CLEARED, forget), LAST_SAVE_MS)
      mounted.current = undefined
      providers.delete(turnline)
      const neighbours = new Set(providers)
      // StrictMode unmounts and mounts again at once, and that must not abort a run.
      queueMicrotask(() => {
        if (mounted.current === turnline) return
        const successor = mounted.current
        const arrivals = [...providers].filter((other) => !neighbours.has(other))
        if (successor ? successor.scope !== turnline.scope : isReplacedForAnotherUser(turnline, arrivals)) {
          turnline.sessions.signOut()
          // A provider that `<Activity>` has only hidden needs new sessions to come back to.
          if (!successor) setGeneration((last) => last + 1)
        } else {
          turnline.sessions.close()
        }
        client.removeQueries({ queryKey: turnline.queryKey })
      })
    }
  }, [turnline, client, dormancy])

  return (
    <QueryClientProvider client={client}>
      <TurnlineContext value={turnline}>{children}</TurnlineContext>
    </QueryClientProvider>
  )
}

/** `arrivals` mounted as this provider unmounted, as when its `key` changes. With no scope, any may be another user's. */
function isReplacedForAnotherUser({ transport, scope }: Turnline, arrivals: readonly Turnline[]): boolean {
  const replacements = arrivals.filter((other) => other.transport.dialect.name === transport.dialect.name)
  return replacements.length > 0 && !replacements.some((other) => scope !== '' && other.scope === scope)
}

export function useTurnline(): Turnline {
  const turnline = use(TurnlineContext)
  if (!turnline) throw new Error('Wrap this part of the app in <TurnlineProvider transport={…}>.')
  return turnline
}
