import { createSessions, type DraftStorage, type SessionStore, type Transport } from 'turnline/core'
import type { Note } from './tally.ts'

export type Tab = ReturnType<typeof openTab>

/** Whether the tab whose code is running gets animation frames. All tabs share one global, so it has to ask. */
let paints = () => true

/** Gives Node the animation frames of a browser. Returns the function that takes them away. */
export function installFrames(): () => void {
  const timers = new Map<number, NodeJS.Timeout | undefined>()
  let count = 0
  globalThis.requestAnimationFrame = (callback) => {
    timers.set(++count, paints() ? setTimeout(() => callback(performance.now()), 16) : undefined)
    return count
  }
  globalThis.cancelAnimationFrame = (frame) => {
    clearTimeout(timers.get(frame))
    timers.delete(frame)
  }
  return () => {
    Reflect.deleteProperty(globalThis, 'requestAnimationFrame')
    Reflect.deleteProperty(globalThis, 'cancelAnimationFrame')
  }
}

/** One browser tab: a store, and storage that outlasts it. `onChange` sees all that the user would. */
export function openTab(
  createTransport: () => Transport,
  sessionId: string,
  note: Note,
  onChange: (store: SessionStore) => void,
) {
  const entries = new Map<string, string>()
  const tab = {
    hidden: false,
    ...load(),
    reload() {
      tab.close()
      Object.assign(tab, load())
    },
  }

  function withholdFrame(): boolean {
    if (tab.hidden) note('frame withheld from a hidden tab')
    return tab.hidden
  }

  function framed<T>(step: (value: T) => void) {
    return (value: T) => {
      paints = () => !withholdFrame()
      step(value)
      paints = () => true
    }
  }

  function load() {
    let alive = true
    // A page that is gone writes nothing more, not even as it closes.
    const storage: DraftStorage = {
      getItem: (name) => entries.get(name) ?? null,
      setItem: (name, value) => alive && entries.set(name, value),
      removeItem: (name) => alive && entries.delete(name),
    }
    const transport = createTransport()
    const connect: Transport['connect'] = (link) =>
      transport.connect({
        ...link,
        append: framed((records) => link.append(records)),
        remember: framed((record) => link.remember(record)),
      })
    const store = createSessions({ ...transport, connect }, { storage }).get(sessionId)
    store.subscribe(() => alive && onChange(store))
    return {
      store,
      close() {
        alive = false
        store.close()
      },
    }
  }

  return tab
}
