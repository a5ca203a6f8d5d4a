// Notes are local records that the backend's history will lack, such as the prompts of a backend that stores none.
// They are kept in storage, and go back into the log after a reload.
import type { EntryStore } from './entry.ts'
import type { Store } from './store.ts'
import type { Pins } from './transport.ts'

export interface Notes {
  readonly remember: (record: unknown) => void
  /** Reads the stored notes. Call it as the session opens. */
  readonly load: () => void
  /** Puts the stored notes back, once. Call it when the history has loaded. */
  readonly restore: () => void
}

export function createNotes(saved: EntryStore, store: Store): Notes {
  let unrestored: readonly unknown[] = []

  return {
    load() {
      unrestored = saved.getState().notes
    },
    remember(record) {
      saved.pull()
      // If the session goes on although its history never came, the old notes have nothing to belong to.
      const kept = unrestored.length ? [] : saved.getState().notes
      unrestored = []
      saved.setState({ notes: [...kept, record] })
      store.append([record])
    },
    restore() {
      // With no turns in the history, the notes would show as prompts with no answers.
      if (!unrestored.length || !store.timeline().turns.length) return
      store.append(unrestored)
      unrestored = []
    },
  }
}

/** The pins of one connection, which is over once `signal` has aborted. */
export function openPins(saved: EntryStore, signal: AbortSignal): Pins {
  function read(): readonly unknown[] {
    saved.pull()
    return saved.getState().pins
  }

  return {
    read,
    add(record) {
      if (!signal.aborted) saved.setState({ pins: [...read(), record] })
    },
    onChange(listener) {
      if (signal.aborted) return
      const unsubscribe = saved.subscribe(({ pins }, last) => {
        if (pins !== last.pins) listener()
      })
      signal.addEventListener('abort', unsubscribe)
    },
  }
}
