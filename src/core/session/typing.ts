// Two tabs may each write the draft before hearing of the other's write. Storage keeps the later one, and the tab whose
// write was lost adds to it what was typed there meanwhile. So each key press counts once, however often that happens.
import { joinTexts } from './drafts.ts'

/** What the item of a draft says of its history. */
export interface Stamp {
  /** When it was written. */
  readonly at: number
  /** The `at` of the last draft of another tab that its writer had seen. */
  readonly after: number
}

export interface Typing {
  /** Notes that this tab changes the draft from the text `before`, and gives the stamp for the new one. */
  readonly stamp: (before: string) => Stamp
  /** Takes in another tab's draft, and gives it with whatever it lacks of this tab's. */
  readonly merge: (own: string, theirs: Stamp & { readonly draft: string }) => string
}

/** A tab that hears of writes at all is never this many behind. One that does not has seen none, so the first stays. */
const MAX_WRITES = 100

export function createTyping(): Typing {
  /** This tab's writes since it last heard from another. */
  let writes: { readonly at: number; readonly before: string }[] = []
  let last = 0
  let lastSeen = 0

  return {
    stamp(before) {
      last = Math.max(Date.now(), last + 1)
      writes.push({ at: last, before })
      if (writes.length > MAX_WRITES) writes.splice(1, 1)
      return { at: last, after: lastSeen }
    },
    merge(own, { draft, at, after }) {
      const firstUnseen = writes.find((write) => write.at > after)
      writes = []
      lastSeen = Math.max(lastSeen, at)
      if (!firstUnseen || !draft || draft.includes(own)) return draft
      const added = insertion(firstUnseen.before, own)
      return added === own ? joinTexts(own, draft) : draft + added
    },
  }
}

/** What `after` has between the start and the end that it shares with `before`. */
function insertion(before: string, after: string): string {
  const old = Array.from(before)
  const added = Array.from(after)
  while (old.length && old.at(-1) === added.at(-1)) {
    old.pop()
    added.pop()
  }
  const start = added.findIndex((character, index) => character !== old[index])
  return start < 0 ? '' : added.slice(start).join('')
}
