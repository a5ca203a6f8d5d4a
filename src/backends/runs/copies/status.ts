// Telling the session what is not saved yet, and keeping it open while this page has the only copy.
import type { Unsaved } from '../../../core/session/transport.ts'
import { equal } from '../../../util/data.ts'
import { offerToDropFiles } from '../files.ts'
import type { Engine } from '../protocol.ts'
import type { Journal } from './journal.ts'
import type { Mirror } from './mirror.ts'
import type { SaveQueue } from './saveQueue.ts'

interface Parts {
  readonly mirror: Mirror
  readonly journal: Journal
  readonly saves: SaveQueue
}

/** Returns the function to call whenever one of the parts has changed. */
export function createStatus(engine: Engine, { mirror, journal, saves }: Parts): () => void {
  const { link, options } = engine
  const isLasting = link.database?.isLasting === true
  let reported: Unsaved | undefined
  let release: (() => void) | undefined

  // An earlier connection may have left these set.
  link.report({ unsaved: undefined, storageError: undefined, hasTooManyFiles: undefined })
  link.signal.addEventListener('abort', () => release?.())

  function unsaved(): Unsaved | undefined {
    const isKept = isLasting && !journal.isFailing()
    // With no `save`, the app expects nothing to last, unless it counts on the browser to keep the conversation.
    const isAwaited = options.save ? mirror.isBehind() : !options.load && isLasting && !isKept
    return isAwaited ? { isOverdue: saves.isOverdue(), isKept } : undefined
  }

  return () => {
    const next = unsaved()
    const hasChanged = !equal(next, reported)
    reported = next
    if (hasChanged) link.report({ unsaved: next })
    if (saves.isTooLarge()) offerToDropFiles(engine)

    const hasOnlyCopy = !options.load && journal.isFailing() && mirror.hasEverChanged()
    release?.()
    release = hasOnlyCopy && !link.signal.aborted ? link.hold() : undefined
  }
}
