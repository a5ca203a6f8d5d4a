// What the tabs that have one session open tell each other.
import type { Database } from '../../../core/session/database.ts'
import type { Rows } from './journalRows.ts'

export type TabMessage =
  /** The writer has put these in the journal. */
  | { readonly type: 'written'; readonly rows: Rows }
  /** The user has pressed Stop in a tab that only follows the run. */
  | { readonly type: 'stop' }
  | { readonly type: 'deleted' }

export interface Tabs {
  readonly post: (message: TabMessage) => void
  readonly close: () => void
}

/** Only a `scope` says that two tabs are one user's, so without one they tell each other nothing. */
export function joinTabs(
  database: Database | undefined,
  url: string,
  sessionId: string,
  onMessage?: (message: TabMessage) => void,
): Tabs | undefined {
  if (!database?.isLasting) return undefined
  let channel: BroadcastChannel | undefined
  channel = new BroadcastChannel(`turnline:${JSON.stringify([database.owner, url, sessionId])}`)
  channel.addEventListener('message', ({ data }: MessageEvent<TabMessage>) => onMessage?.(data))
  return {
    post: (message) => channel?.postMessage(message),
    close() {
      channel?.close()
      channel = undefined
    },
  }
}

/** Calls back when the user or the network has come back to the page, and when the page is about to go. */
export function watchPage(signal: AbortSignal, onReturn: () => void, onLeave: () => void): void {
  if (!('document' in globalThis)) return
  const onVisibility = () => (document.hidden ? onLeave() : onReturn())
  addEventListener('focus', onReturn, { signal })
  addEventListener('online', onReturn, { signal })
  addEventListener('pagehide', onLeave, { signal })
  document.addEventListener('visibilitychange', onVisibility, { signal })
}
