// One tab at a time may run a session's agent and write to its store. The browser frees the lock if that tab dies.

export interface WriterLock {
  /** Resolves once this tab has the lock, to the function that gives it up. This tab may take it several times over. */
  readonly acquire: () => Promise<() => void>
  readonly isHeldElsewhere: () => Promise<boolean>
}

/** For a session that no other tab shares, or a page with no Web Locks, such as one served over plain HTTP. */
export const NO_LOCK: WriterLock = { acquire: async () => () => {}, isHeldElsewhere: async () => false }

/** Call `acquire` only once the last call has resolved. `signal` ends a wait, and the holder must then give the lock up. */
export function createWriterLock(locks: LockManager, name: string, signal: AbortSignal): WriterLock {
  const holders = new Set<symbol>()
  let unlock: (() => void) | undefined

  function lock(): Promise<void> {
    return new Promise((granted, reject) => {
      // The browser holds the lock until the promise that this returns has settled.
      const hold = () =>
        new Promise<void>((resolve) => {
          unlock = resolve
          granted()
        })
      // A sandboxed frame has the API and is refused by it. It then goes on without the lock.
      locks
        .request(name, { signal }, hold)
        .catch((error: unknown) => (signal.aborted ? reject(error) : granted()))
    })
  }

  return {
    async acquire() {
      if (!holders.size) await lock()
      const holder = Symbol()
      holders.add(holder)
      return () => {
        holders.delete(holder)
        if (!holders.size) unlock?.()
      }
    },
    isHeldElsewhere: async () =>
      !holders.size && locks.request(name, { ifAvailable: true }, (held) => held === null).catch(() => false),
  }
}
