'use client'
import { type Context, createContext, use, useState, useSyncExternalStore } from 'react'
import { createStore, type StoreApi } from 'zustand/vanilla'
import type { Item, Timeline, UserItem } from '../../core/timeline/timeline.ts'

/** What an open edit box holds. It has `files` only once the user has changed the prompt's own. */
export interface Edit extends Pick<UserItem, 'text' | 'files'> {
  /** The prompt as it was when the box was opened. */
  readonly original: Pick<UserItem, 'text' | 'messageId'>
}

/** One conversation's open edit boxes, by the item id of their prompt. It outlives the rows that show them. */
export type Edits = StoreApi<ReadonlyMap<string, Edit>>

export const EditsContext: Context<Edits | undefined> = createContext<Edits | undefined>(undefined)

export function createEdits(): Edits {
  return createStore<ReadonlyMap<string, Edit>>(() => new Map())
}

/** Closes the edit boxes of any prompts among these items. The function that it returns opens them again. */
export function dropEdits(edits: Edits, items: readonly Item[]): () => void {
  const isDropped = ([id]: readonly [string, Edit]) => items.some((item) => item.id === id)
  const open = [...edits.getState()]
  edits.setState(new Map(open.filter((entry) => !isDropped(entry))), true)
  return () => edits.setState(new Map([...edits.getState(), ...open.filter(isDropped)]), true)
}

/**
 * A history that is stored as messages alone comes back with new item ids, so each edit is moved to its prompt's new
 * id. Such a history has no versions. Where there are some, they share a message id, and the edit is another's.
 */
export function reattachEdits(edits: Edits, { items, turns }: Pick<Timeline, 'items' | 'turns'>): void {
  for (const [id, edit] of edits.getState()) {
    const { messageId, text } = edit.original
    const prompt = items.find(
      (item) => item.kind === 'user' && item.messageId === messageId && item.text === text,
    )
    if (!prompt || edits.getState().has(prompt.id)) continue
    if (turns.find((turn) => turn.id === prompt.turnId)?.versions) continue
    const moved = new Map(edits.getState())
    moved.delete(id)
    moved.set(prompt.id, edit)
    edits.setState(moved, true)
  }
}

/** The edits that the surrounding chat or timeline keeps, or else the component's own. */
export function useEdits(): Edits {
  const [own] = useState(createEdits)
  return use(EditsContext) ?? own
}

type ChangeEdit = (change: (last: Edit | undefined) => Edit | undefined) => void

/** A prompt's edit, which is absent while its box is closed. */
export function useEdit(promptId: string): readonly [edit: Edit | undefined, changeEdit: ChangeEdit] {
  const edits = useEdits()
  const edit = useSyncExternalStore(
    edits.subscribe,
    () => edits.getState().get(promptId),
    () => undefined,
  )

  const changeEdit: ChangeEdit = (change) => {
    const all = new Map(edits.getState())
    const next = change(all.get(promptId))
    if (next) all.set(promptId, next)
    else all.delete(promptId)
    edits.setState(all, true)
  }

  return [edit, changeEdit]
}
