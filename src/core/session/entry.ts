// What one session keeps in Web Storage. Each part is an item of its own, and so is each unsent message. A key press
// then writes only the draft, and two tabs that change different things cannot overwrite each other.
import * as v from 'valibot'
import { createStore, type StoreApi } from 'zustand/vanilla'
import { parseJson } from '../../util/json.ts'
import { optionalText } from '../../util/schema.ts'
import { readFiles } from '../timeline/local.ts'
import type { OutgoingMessage } from '../timeline/timeline.ts'
import { isPacked } from './files.ts'
import { entryName, isShared, type Place } from './place.ts'
import { createTyping } from './typing.ts'

/** What the draft has besides its text: attached files, and the prompt that it is an edit of. */
export type DraftExtras = Pick<OutgoingMessage, 'files' | 'replaces'>

export interface SessionEntry {
  readonly draft: string
  readonly extras?: DraftExtras
  /** Local records that the backend's history lacks. */
  readonly notes: readonly unknown[]
  /** The same, for those that the transport puts in the log itself. */
  readonly pins: readonly unknown[]
  /** The keys that the app has sent with. */
  readonly keys: readonly unknown[]
}

/** One session's entry. Each change is written to storage at once. */
export interface EntryStore extends StoreApi<SessionEntry> {
  readonly name: string
  /** Takes in what other tabs have stored. */
  readonly pull: () => void
  /** Whether the draft is this tab's work, as opposed to one that it only shows. */
  readonly isOwnDraft: () => boolean
  /** Empties the entry, and removes its items, those of its messages too. */
  readonly clear: () => void
}

type Part = keyof SessionEntry

const FORMAT_VERSION = 2
const EMPTY_ENTRY: SessionEntry = { draft: '', extras: undefined, notes: [], pins: [], keys: [] }
const PARTS: readonly Part[] = ['draft', 'extras', 'notes', 'pins', 'keys']
/** The name of a message's item is that of the entry, then this, then its id. */
export const MESSAGE = ':message:'

// A part that is wrong costs only itself.
const list = v.fallback(v.array(v.unknown()), [])
const time = v.fallback(v.number(), 0)
const ItemSchema = v.object({
  draft: v.fallback(v.string(), ''),
  extras: v.fallback(
    v.optional(
      v.object({ files: v.optional(v.pipe(v.unknown(), v.transform(readFiles))), replaces: optionalText }),
    ),
    undefined,
  ),
  notes: list,
  pins: list,
  keys: list,
  record: v.optional(v.unknown()),
  awaitsLock: v.optional(v.unknown()),
  at: time,
  after: time,
})

/** What an item may hold. Each holds one part of the entry, or one message. */
interface Item extends SessionEntry {
  /** An unsent message, as a local record. */
  readonly record?: unknown
  /** The message's tab has asked for its lock, and does not have it yet. */
  readonly awaitsLock?: unknown
  /** When the draft was written, or the message first was. */
  readonly at: number
  /** The `at` of the last draft of another tab that this one's writer had seen. */
  readonly after: number
}

export function parseItem(json = ''): Item {
  return v.parse(ItemSchema, Object(parseJson(json)))
}

export function toItem(fields: object): string {
  return JSON.stringify({ version: FORMAT_VERSION, ...fields })
}

export function openEntry(place: Place, session: string, isNewChat = false): EntryStore {
  const { files } = place
  const name = entryName(place.owner, place.backend, session)
  const store = createStore<SessionEntry>(() => EMPTY_ENTRY)
  /** Each part as this page last read or wrote it. */
  const seen = new Map<Part, string | undefined>()
  const typing = createTyping()
  let isTypedHere = false
  let isPulling = false

  // A new chat in another tab is another chat, in which the app may send with the same key.
  const storageOf = (part: Part) => (isNewChat && part === 'keys' ? place.tabStorage : place.storage)

  function write(part: Part, last: SessionEntry): void {
    const state = store.getState()
    const value =
      part === 'extras'
        ? state.extras && { ...state.extras, files: files.pack(state.extras.files) }
        : state[part]
    const isEmpty = !value || (Array.isArray(value) && !value.length)
    const stamp = part === 'draft' && typing.stamp(last.draft)
    if (stamp || part === 'extras') isTypedHere = true
    const json = isEmpty ? undefined : toItem({ [part]: value, ...stamp })
    seen.set(part, json)
    storageOf(part).set(`${name}:${part}`, json)
  }

  function show(change: Partial<SessionEntry>): void {
    isPulling = true
    store.setState(change)
  }

  function pullDraft(item: Item): void {
    const merged = typing.merge(store.getState().draft, item)
    isTypedHere = false
    show({ draft: item.draft })
    if (merged !== item.draft) store.setState({ draft: merged })
  }

  async function unpackExtras(extras: DraftExtras): Promise<void> {
    const unpacked = await files.unpack(extras.files)
    if (store.getState().extras === extras) show({ extras: { ...extras, files: unpacked } })
  }

  function pull(): void {
    for (const part of PARTS) {
      const json = storageOf(part).get(`${name}:${part}`)
      if (json === seen.get(part)) continue
      seen.set(part, json)
      const item = parseItem(json)
      if (part === 'draft') pullDraft(item)
      else show({ [part]: item[part] })
      if (part === 'extras' && item.extras?.files?.some(isPacked)) void unpackExtras(item.extras)
    }
  }

  function clear(): void {
    store.setState(EMPTY_ENTRY)
    for (const item of place.storage.names(name)) place.storage.set(item, undefined)
  }

  // This listener is the first, so a change that another listener makes is written as usual.
  store.subscribe((state, last) => {
    if (isPulling) isPulling = false
    else for (const part of PARTS) if (state[part] !== last[part]) write(part, last)
  })
  pull()
  return { ...store, name, pull, clear, isOwnDraft: () => isTypedHere || !isShared(place) }
}
