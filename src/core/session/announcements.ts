// What one tab tells all others, whoever is signed in there.
import { randomId } from '../../util/id.ts'
import { attempt } from './storage.ts'

export type Announcement =
  | { readonly type: 'cleared' }
  | { readonly type: 'deleted'; readonly scope: string; readonly backend: string; readonly sessionId: string }

const CHANNEL = 'turnline'

/** A channel also delivers to the page that posted. This tells those messages apart. */
let thisPage: string | undefined

export function announce(announcement: Announcement): void {
  thisPage ??= randomId()
  const channel = attempt(() => new BroadcastChannel(CHANNEL))
  // oxlint-disable-next-line unicorn/require-post-message-target-origin -- A channel has no target origin.
  channel?.postMessage({ ...announcement, from: thisPage })
  channel?.close()
}

export function onAnnouncement(listener: (announcement: Announcement) => void, signal: AbortSignal): void {
  const channel = attempt(() => new BroadcastChannel(CHANNEL))
  channel?.addEventListener('message', ({ data }: MessageEvent<Announcement & { from: string }>) => {
    if (data.from !== thisPage) listener(data)
  })
  signal.addEventListener('abort', () => channel?.close())
}
