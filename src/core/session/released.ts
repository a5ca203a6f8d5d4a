// The first format had one item for each session, in `sessionStorage` or the app's storage.
import { isObject } from '../../util/fields.ts'
import { parseJson } from '../../util/json.ts'
import { joinTexts } from './drafts.ts'
import { MESSAGE, parseItem, toItem } from './entry.ts'
import { entryName, type Place } from './place.ts'

/** Moves a session's entry of the first format, if there is one, to where it now belongs. */
export function migrate({ scope, owner, backend, storage, tabStorage }: Place, session: string): void {
  const oldName = entryName(scope, backend, session)
  const old = parseJson(tabStorage.get(oldName) ?? '')
  if (!isObject(old) || !isObject(old.state)) return
  const name = entryName(owner, backend, session)
  const { pending } = old.state
  const { draft, extras, notes, keys } = parseItem(JSON.stringify(old.state))
  // Removed first, to make room. Each tab had its own entry, so another's may have been moved here already.
  tabStorage.set(oldName, undefined)
  const current = (part: string) => parseItem(storage.get(`${name}:${part}`))
  const other = current('draft').draft
  if (!other.includes(draft)) storage.set(`${name}:draft`, toItem({ draft: joinTexts(other, draft) }))
  if (extras) {
    const files = [...(current('extras').extras?.files ?? []), ...(extras.files ?? [])]
    storage.set(`${name}:extras`, toItem({ extras: { ...extras, files } }))
  }
  if (notes.length > current('notes').notes.length) storage.set(`${name}:notes`, toItem({ notes }))
  if (keys.length) storage.set(`${name}:keys`, toItem({ keys: [...current('keys').keys, ...keys] }))
  for (const [at, record] of (Array.isArray(pending) ? pending : []).entries()) {
    if (isObject(record) && isObject(record.message))
      storage.set(name + MESSAGE + String(record.message.id), toItem({ record, at }))
  }
}
