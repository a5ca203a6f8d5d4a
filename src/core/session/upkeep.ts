// The work on one user's storage that no single session does. It is loaded on demand, and runs only in a browser.
import type { StoreApi } from 'zustand/vanilla'
import { shallow } from 'zustand/vanilla/shallow'
import { parseJson } from '../../util/json.ts'
import type { PendingMessage } from '../timeline/timeline.ts'
import { announce, onAnnouncement } from './announcements.ts'
import { findLocks, giveWayToOwner, SETTLE_MS } from './claims.ts'
import { MESSAGE } from './entry.ts'
import { slotOf } from './newChats.ts'
import { entryName, type Place } from './place.ts'
import { migrate } from './released.ts'
import type { SessionStore } from './session.ts'
import { CLEARED, PREFIX, type Unkept } from './storage.ts'
import { isUnderway, readMessages } from './storedMessages.ts'
import { createFileSweep, erase, sweepPages } from './sweep.ts'
import type { Transport } from './transport.ts'

/** What the user should know of their drafts and unsent messages. */
export interface StorageState {
  /** By session id, the text of the first message that is undelivered or has failed. */
  readonly unsent: Readonly<Record<string, string>>
  /** What the browser has refused to keep. */
  readonly unkept?: Unkept
}

type Listen<Args extends unknown[]> = (listener: (...args: Args) => void) => () => void

export interface UpkeepOptions {
  readonly transport: Transport
  readonly place: Place
  readonly signal: AbortSignal
  readonly state: StoreApi<StorageState>
  /** The sessions that have a store, by their names in storage. */
  readonly stores: ReadonlyMap<string, SessionStore>
  readonly storeAt: (session: string) => SessionStore
  /** A session's `unsaved` has changed, or the session has closed. */
  readonly onUnsavedChange: Listen<[]>
  readonly onRemoved: Listen<[sessionId: string]>
}

export function startUpkeep(options: UpkeepOptions): void {
  const { transport, place, signal, state, stores, storeAt } = options
  const { scope, backend, storage, files, database } = place
  sweepPages(place, signal)
  if (signal.aborted) return
  /** The items of the messages whose tabs this one is waiting to outlive. */
  const watched = new Set<string>()
  let messages = new Map<string, readonly PendingMessage[]>()
  let isScheduled = false
  const scheduleSweep = createFileSweep({
    place,
    signal,
    openSessions: () => stores.keys(),
    onSwept: reportUnkept,
  })

  /** Once it has loaded, a session stays open by itself while it has something to send or to save. */
  function open(session: string): void {
    if (signal.aborted) return
    const store = storeAt(session)
    const hasLoaded = () => store.getState().connection !== 'connecting'
    let unsubscribe = () => {}
    unsubscribe = store.subscribe(() => {
      if (hasLoaded()) unsubscribe()
    })
    if (hasLoaded()) unsubscribe()
  }

  async function openOnceOrphaned(session: string, id: string): Promise<void> {
    const item = entryName(place.owner, backend, session) + MESSAGE + id
    if (!place.isLasting || watched.has(item)) return
    watched.add(item)
    await giveWayToOwner(item, storage, signal)
      .then(() => findLocks()?.request(item, { signal }, () => {}))
      .catch(() => {})
    setTimeout(() => {
      watched.delete(item)
      if (messages.get(session)?.some((message) => message.id === id && isUnderway(message))) open(session)
    }, SETTLE_MS)
  }

  function wouldLoseSomething(): boolean {
    if ([...stores.values()].some((store) => store.getState().unsaved?.isKept === false)) return true
    const unkeptFiles = [...files.known.values()].filter(({ status }) => status !== 'kept')
    const isUnkept = (url: string | undefined) => unkeptFiles.some(({ reference }) => reference === url)
    const isRefused = [...storage.refused.keys()].some((name) => name.includes(MESSAGE))
    return [...messages.values()]
      .flat()
      .filter(({ accepted }) => !accepted)
      .some((message) => !place.isLasting || isRefused || message.files?.some(({ url }) => isUnkept(url)))
  }

  function reportUnkept(): void {
    const losses = new Set(storage.refused.values())
    if ([...files.known.values()].some(({ status }) => status === 'refused')) losses.add('files')
    const unkept = losses.has('text') ? 'text' : [...losses][0]
    if (unkept !== state.getState().unkept) state.setState({ unkept })
  }

  function askBeforeLeaving(event: Event): void {
    event.preventDefault()
  }

  function review(): void {
    isScheduled = false
    if (signal.aborted) return
    messages = new Map(
      sessionsIn(
        storage.names(PREFIX).filter((name) => name.includes(MESSAGE)),
        place.owner,
        backend,
      ).map((session) => [
        session,
        readMessages(place, entryName(place.owner, backend, session), transport.dialect),
      ]),
    )
    const unsent: Record<string, string> = {}
    for (const [session, pending] of messages) {
      const waiting = pending.find((message) => !isUnderway(message))
      if (waiting && slotOf(session) === undefined) unsent[session] = waiting.text
      if (stores.has(session)) continue
      for (const { id } of pending.filter(isWaitingToLeave)) void openOnceOrphaned(session, id)
    }
    if (!shallow(unsent, state.getState().unsent)) state.setState({ unsent })
    reportUnkept()
    scheduleSweep()
    // A page with this listener cannot enter the back/forward cache of every browser, so it is there only while needed.
    if (wouldLoseSomething()) addEventListener('beforeunload', askBeforeLeaving, { signal })
    else removeEventListener('beforeunload', askBeforeLeaving)
  }

  function scheduleReview(): void {
    if (!isScheduled) queueMicrotask(review)
    isScheduled = true
  }

  const stops = [
    storage.onSet((name) => {
      if (name.includes(MESSAGE)) scheduleReview()
      else reportUnkept()
      if (name.endsWith(':extras')) scheduleSweep()
    }),
    files.onWritten(scheduleReview),
    options.onUnsavedChange(scheduleReview),
    options.onRemoved((sessionId) => announce({ type: 'deleted', scope, backend, sessionId })),
  ]
  signal.addEventListener('abort', () => {
    for (const stop of stops) stop()
  })
  addEventListener('storage', scheduleReview, { signal })
  // The browser has kept this page while the tab was elsewhere, perhaps at a sign-in form.
  if (place.pageId) addEventListener('pageshow', signOutIfRestored, { signal })
  onAnnouncement((announcement) => {
    if (announcement.type === 'cleared') {
      // This tab has storage of its own, and may have written to the rest before it heard.
      erase(place)
      dispatchEvent(new Event(CLEARED))
    } else if (announcement.scope === scope && announcement.backend === backend) {
      storeAt(announcement.sessionId).markRemoved()
    }
  }, signal)

  for (const session of sessionsIn(place.tabStorage.names(PREFIX), scope, backend)) migrate(place, session)
  review()
  if (!place.isLasting)
    for (const [session, pending] of messages) if (pending.some(isWaitingToLeave)) open(session)
  if (!database) return
  transport
    .kept?.(database)
    .unsaved()
    .then(
      (sessionIds) => sessionIds.forEach(open),
      // Storage is blocked, and so has nothing to save.
      () => {},
    )
}

function signOutIfRestored({ persisted }: PageTransitionEvent): void {
  if (persisted) dispatchEvent(new Event(CLEARED))
}

/** As opposed to one in the backend's own queue. */
function isWaitingToLeave(message: PendingMessage): boolean {
  return isUnderway(message) && !message.accepted
}

/** The sessions that these items belong to, of those that are this owner's on this backend. */
function sessionsIn(names: readonly string[], owner: string, backend: string): string[] {
  const start = entryName(owner, backend, '').slice(0, -'""]'.length)
  const sessions = names
    .filter((name) => name.startsWith(start))
    .map((name) => parseJson(/^"(?:[^"\\]|\\.)*"/.exec(name.slice(start.length))?.[0] ?? ''))
  return [...new Set(sessions)].filter((session) => typeof session === 'string')
}
