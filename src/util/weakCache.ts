/** A map that forgets a value once nothing else refers to the value, or to the owner that it was set with. */
export interface WeakCache<Key, Value> {
  readonly get: (key: Key) => Value | undefined
  readonly set: (key: Key, value: Value, owner: object) => void
  readonly delete: (key: Key) => void
}

export function createWeakCache<Key, Value extends object>(): WeakCache<Key, Value> {
  const refs = new Map<Key, WeakRef<Value>>()
  const owned = new WeakMap<object, Value>()
  const collected = new FinalizationRegistry<Key>((key) => {
    if (!refs.get(key)?.deref()) refs.delete(key)
  })
  return {
    get: (key) => refs.get(key)?.deref(),
    set(key, value, owner) {
      refs.set(key, new WeakRef(value))
      owned.set(owner, value)
      collected.register(value, key)
    },
    delete(key) {
      refs.delete(key)
    },
  }
}
