// What the user has typed and not sent.
import type { OutgoingMessage } from '../timeline/timeline.ts'
import type { DraftExtras, EntryStore } from './entry.ts'

/** A change to the draft reaches subscribers, but is no change of the session's state. */
export interface Draft {
  readonly getDraft: () => string
  /** Emptying the text also drops the extras, unless `keepExtras`. Pass that where the user can see them. */
  readonly setDraft: (text: string, options?: { readonly keepExtras?: boolean }) => void
  /** The attached files, and the `replaces` of a message that `edit` took back. A `send` of the draft's text has them too. */
  readonly getDraftExtras: () => DraftExtras | undefined
  /** A field that `change` leaves out stays as it is. */
  readonly changeDraftExtras: (change: DraftExtras) => void
}

export interface DraftControls extends Draft {
  /** Adds a message to the draft, ahead of what is there. */
  readonly prepend: (message: Pick<OutgoingMessage, 'text'> & DraftExtras) => void
  /** If this text is the draft's, gives the draft's extras and drops them. */
  readonly takeExtrasFor: (text: string) => DraftExtras | undefined
}

export function createDraft(saved: EntryStore): DraftControls {
  function changeDraftExtras(change: DraftExtras): void {
    const extras = { ...saved.getState().extras, ...change }
    const files = extras.files?.length ? extras.files : undefined
    const isEmpty = !files && extras.replaces === undefined
    saved.setState({ extras: isEmpty ? undefined : { ...extras, files } })
  }

  return {
    getDraft: () => saved.getState().draft,
    setDraft(draft, options) {
      if (draft || options?.keepExtras) saved.setState({ draft })
      else saved.setState({ draft, extras: undefined })
    },
    getDraftExtras: () => saved.getState().extras,
    changeDraftExtras,
    prepend({ text, files = [], replaces }) {
      const { draft, extras } = saved.getState()
      saved.setState({ draft: joinTexts(text, draft) })
      changeDraftExtras({
        files: [...files, ...(extras?.files ?? [])],
        replaces: replaces ?? extras?.replaces,
      })
    },
    takeExtrasFor(text) {
      const { draft, extras } = saved.getState()
      if (!extras || text.trim() !== draft.trim()) return undefined
      saved.setState({ extras: undefined })
      return extras
    },
  }
}

export function joinTexts(first: string, second: string): string {
  return [first, second].filter(Boolean).join('\n\n')
}
