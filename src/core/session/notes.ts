// Notes are local records that the backend's history will lack, such as the prompts of a backend that stores none.
// They are kept in storage, and go back into the log after a reload.
import type { EntryStore } from './entry.ts'
import type { Store } from './store.ts'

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
