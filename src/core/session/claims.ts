// Of all the tabs that show an unsent message, one at a time may send it: the one with its Web Lock.

export interface Claim {
  /** Resolves once this tab has the lock, and never if the claim is released first. */
  readonly granted: Promise<void>
  readonly isGranted: () => boolean
  readonly release: () => void
}

/** A write to `localStorage` reaches other tabs a moment later, and could be overtaken by a lock. */
export const SETTLE_MS = 250

/** Pages on plain HTTP have no Web Locks. Node's are left alone: it has no tabs. */
export function findLocks(): LockManager | undefined {
  return 'window' in globalThis ? navigator.locks : undefined
}

export function createClaim(locks: LockManager, name: string): Claim {
  const controller = new AbortController()
  const { signal } = controller
  let isGranted = false
  const granted = new Promise<void>((resolve) => {
    function grant(): void {
      if (signal.aborted) return
      isGranted = true
      resolve()
    }
    function hold(): Promise<void> | undefined {
      grant()
      if (!isGranted) return undefined
      return new Promise((release) => signal.addEventListener('abort', () => setTimeout(release, SETTLE_MS)))
    }
    // A browser that blocks storage refuses locks too. Its tabs then share no message.
    locks.request(name, { signal }, hold).catch(grant)
  })
  return { granted, isGranted: () => isGranted, release: () => controller.abort() }
}
