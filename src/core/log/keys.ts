import { bisect } from '../../util/data.ts'

type Key = string | number

/** The keys of the records in a log. */
export interface Keys {
  /** Adds a key, and says whether it was new. */
  add(key: Key): boolean
  delete(key: Key): void
}

/** Most keys are numbers that arrive in order. A sorted list takes those several times faster than a set. */
export function createKeys(): Keys {
  const ascending: number[] = []
  const others = new Set<Key>()
  /** The highest number that was ever added. Above it, a key is certainly new. */
  let highest = -Infinity

  /** -1 if the list does not have it. */
  function indexInList(key: Key): number {
    if (typeof key !== 'number') return -1
    const index = bisect(ascending.length, (at) => (ascending[at] ?? 0) >= key)
    return ascending[index] === key ? index : -1
  }

  return {
    add(key) {
      if (typeof key === 'number' && key > highest) {
        highest = key
        ascending.push(key)
        return true
      }
      if (indexInList(key) >= 0) return false
      const sizeBefore = others.size
      others.add(key)
      return others.size > sizeBefore
    },
    delete(key) {
      const index = indexInList(key)
      if (index >= 0) ascending.splice(index, 1)
      else others.delete(key)
    },
  }
}
