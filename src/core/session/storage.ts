// Web Storage, or the app's stand-in for it, made safe to use when it is off, blocked or full.
import { isDataUrl } from '../../util/dataUrl.ts'
import { createEmitter } from '../../util/emitter.ts'
import { parseJson } from '../../util/json.ts'

/** The part of `localStorage` that the kit uses, for drafts and unsent messages. */
export type DraftStorage = Pick<Storage, 'getItem' | 'setItem' | 'removeItem'>

/** What the browser has refused to keep of something that the user wrote: all of it, or only its files. */
export type Unkept = 'text' | 'files'

export interface SafeStorage {
  readonly get: (name: string) => string | undefined
  /** `undefined` removes the item. An item that storage refuses is kept in memory instead. */
  readonly set: (name: string, value: string | undefined) => void
  readonly names: (prefix: string) => string[]
  /** The items that storage has refused, by name. */
  readonly refused: ReadonlyMap<string, Unkept>
  /** This page has set an item. Returns a function that stops listening. */
  readonly onSet: (listener: (name: string) => void) => () => void
}

export const PREFIX = 'turnline:'
/** An app's storage need not be able to list its items, so this one has their names. */
export const INDEX = 'turnline:index'

/** The event that `clearDrafts` sends. `<TurnlineProvider>` listens for it, and closes its sessions, which have the same text in memory. */
export const CLEARED = 'turnline:cleared'

/** The storages that apps have given on this page, for `clearDrafts`. */
export const customStorages: Set<DraftStorage> = /* @__PURE__ */ new Set()

/** Gives `undefined` if the step throws, as any use of a blocked storage does. */
export function attempt<T>(step: () => T): T | undefined {
  try {
    return step()
  } catch {
    return undefined
  }
}

export function namesIn(storage: DraftStorage): string[] {
  const index = parseJson(storage.getItem(INDEX) ?? '')
  return [...Object.keys(storage), ...(Array.isArray(index) ? index.map(String) : [])]
}

/**
 * `find` gives the storage, or throws. With `false`, once `signal` has aborted, and while `isDormant`, nothing is stored.
 */
export function createSafeStorage(
  find: (() => DraftStorage) | false,
  signal?: AbortSignal,
  isDormant?: () => boolean,
): SafeStorage {
  const memory = new Map<string, string>()
  const refused = new Map<string, Unkept>()
  const changed = createEmitter<[string]>()

  function withStorage<T>(step: (storage: DraftStorage) => T): T | undefined {
    return find && !signal?.aborted ? attempt(() => step(find())) : undefined
  }

  function tryToWrite(name: string, value: string | undefined): boolean | undefined {
    return withStorage((storage) => {
      if (value === undefined) storage.removeItem(name)
      else storage.setItem(name, value)
      if (!('key' in storage)) updateIndex(storage, name, value !== undefined)
      return true
    })
  }

  return {
    refused,
    onSet: changed.on,
    get: (name) => memory.get(name) ?? withStorage((storage) => storage.getItem(name)) ?? undefined,
    names: (prefix) =>
      [...new Set([...memory.keys(), ...(withStorage(namesIn) ?? [])])].filter((name) =>
        name.startsWith(prefix),
      ),
    set(name, value) {
      memory.delete(name)
      refused.delete(name)
      if (value !== undefined && isDormant?.()) {
        memory.set(name, value)
      } else if (!tryToWrite(name, value) && value !== undefined) {
        memory.set(name, value)
        // The old value must not come back.
        tryToWrite(name, undefined)
        // Files are what overflows storage, and the user still has those. The text exists nowhere else.
        if (find) refused.set(name, tryToWrite(name, withoutFiles(value)) ? 'files' : 'text')
      }
      changed.emit(name)
    },
  }
}

function updateIndex(storage: DraftStorage, name: string, isStored: boolean): void {
  const names = namesIn(storage).filter((other) => other.startsWith(PREFIX) && other !== name)
  if (isStored) names.push(name)
  if (names.length) storage.setItem(INDEX, JSON.stringify(names))
  else storage.removeItem(INDEX)
}

/** Each file keeps its name, so that the user can be told which to attach again. */
function withoutFiles(json: string): string {
  const isContent = (field: string, value: unknown) => field === 'url' && isDataUrl(value)
  return JSON.stringify(parseJson(json), (field, value: unknown) =>
    isContent(field, value) ? undefined : value,
  )
}
