// One tab at a time may run a session's agent and write to its store. The browser frees the lock if that tab dies.
import { findLocks } from '../../../core/session/claims.ts'
import type { Engine } from '../protocol.ts'

type Release = () => void

/** This tab may take the lock several times over. Ask for it only once the last call has resolved. */
export interface WriterLock {
  /** Resolves once this tab has the lock. `signal` ends the wait. */
  readonly acquire: (signal: AbortSignal) => Promise<Release>
  /** Resolves to nothing if another tab has it. */
  readonly acquireIfFree: () => Promise<Release | undefined>
  readonly isHeldElsewhere: () => Promise<boolean>
}

/** For a session that no other tab shares, or a page with no Web Locks, such as one served over plain HTTP. */
const NO_LOCK: WriterLock = {
  acquire: async () => () => {},
  acquireIfFree: async () => () => {},
  isHeldElsewhere: async () => false,
}

export function createWriterLock({ link, options }: Engine): WriterLock {
  const isShared = link.database?.isLasting || (options.load && options.save)
  const locks = findLocks()
  if (!locks || !isShared) return NO_LOCK
  const holders = new Set<symbol>()
  let unlock: Release | undefined

  const request = (how: LockOptions) =>
    new Promise<boolean>((resolve, reject) => {
      // The browser holds the lock until the promise that this returns has settled.
      const hold = (lock: Lock | null) =>
        new Promise<void>((release) => {
          if (lock) unlock = release
          else release()
          resolve(lock !== null)
        })
      // A sandboxed frame has the API and is refused by it. It then goes on without the lock.
      locks
        .request(nameOf(options.url, link.sessionId), how, hold)
        .catch((error: unknown) => (how.signal?.aborted ? reject(error) : resolve(true)))
    })

  function addHolder(): Release {
    const holder = Symbol()
    holders.add(holder)
    return () => {
      holders.delete(holder)
      if (!holders.size) unlock?.()
    }
  }

  return {
    async acquire(signal) {
      if (!holders.size) await request({ signal })
      return addHolder()
    },
    async acquireIfFree() {
      const isOurs = holders.size > 0 || (await request({ ifAvailable: true }))
      return isOurs ? addHolder() : undefined
    },
    isHeldElsewhere: async () =>
      !holders.size && (await isLocked(options.url, link.sessionId)) && !holders.size,
  }
}

/** Whether any tab is writing to a session. */
export async function isLocked(url: string, sessionId: string): Promise<boolean> {
  try {
    const { held = [] } = (await findLocks()?.query()) ?? {}
    return held.some(({ name }) => name === nameOf(url, sessionId))
  } catch {
    // The page is refused its Web Locks.
    return false
  }
}

function nameOf(url: string, sessionId: string): string {
  return `turnline:${JSON.stringify([url, sessionId])}`
}
