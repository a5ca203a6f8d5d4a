// Of all the tabs that show an unsent message, one at a time may send it: the one with its Web Lock. A page on plain
// HTTP has no locks. There, a tab answers a roll call for each of its messages, and the others wait for it to fall silent.
import { sleep } from '../../net/retry.ts'
import { parseItem } from './entry.ts'
import { attempt, type SafeStorage } from './storage.ts'

export interface Claim {
  /** Resolves once the message is this tab's, and never if the claim is released first. */
  readonly granted: Promise<void>
  /** Whether this tab has the message's lock. */
  readonly isLocked: () => boolean
  readonly release: () => void
}

/** A write to `localStorage` reaches other tabs a moment later, and could be overtaken by a lock. */
export const SETTLE_MS = 250
/** A tab that has neither got its lock nor answered a roll call in this time is gone. */
const PATIENCE_MS = 2000

/** Pages on plain HTTP have no Web Locks. Node's are left alone: it has no tabs. */
export function findLocks(): LockManager | undefined {
  return 'window' in globalThis ? navigator.locks : undefined
}

/** `name` is that of the message's item. A claim to another tab's message passes the `storage` that has the item. */
export function createClaim(name: string, storage?: SafeStorage): Claim {
  const controller = new AbortController()
  const { signal } = controller
  const locks = findLocks()
  let isLocked = false
  const granted = new Promise<void>((resolve) => {
    function grant(): void {
      if (signal.aborted) return
      isLocked = locks !== undefined
      resolve()
    }
    function hold(): Promise<void> | undefined {
      grant()
      if (!isLocked) return undefined
      return new Promise((release) => signal.addEventListener('abort', () => setTimeout(release, SETTLE_MS)))
    }
    async function acquire(): Promise<void> {
      if (storage) await giveWayToOwner(name, storage, signal)
      // With locks, this answers for the time until the lock is granted.
      const say = joinRollCall(name, signal, 'who', () => say('me'))
      if (locks) await locks.request(name, { signal }, hold)
      else grant()
    }
    // A browser that blocks storage refuses locks too. Its tabs then share no message.
    acquire().catch(grant)
  })
  return { granted, isLocked: () => isLocked, release: () => controller.abort() }
}

/**
 * Resolves once another tab's message may be claimed. With locks, that is when its tab has the lock, since a request
 * made sooner could overtake that tab's. With none, it is when its tab is gone.
 */
export async function giveWayToOwner(name: string, storage: SafeStorage, signal: AbortSignal): Promise<void> {
  const done = new AbortController()
  // Rounds are counted, and not the time, since a machine that has slept has given nobody a chance to answer.
  let silentRounds = 0
  const say = joinRollCall(name, done.signal, 'me', () => {
    silentRounds = 0
  })
  try {
    for (; silentRounds < PATIENCE_MS / SETTLE_MS; silentRounds++) {
      if (findLocks() && !parseItem(storage.get(name)).awaitsLock) return
      say('who')
      await sleep(SETTLE_MS, signal)
    }
  } finally {
    done.abort()
  }
}

type Word = 'who' | 'me'

/** Calls back whenever `word` is heard, until `signal` aborts. Gives the function that says a word to the others. */
function joinRollCall(
  name: string,
  signal: AbortSignal,
  word: Word,
  onHeard: () => void,
): (word: Word) => void {
  signal.throwIfAborted()
  const channel = attempt(() => new BroadcastChannel(name))
  channel?.addEventListener('message', ({ data }) => {
    if (data === word) onHeard()
  })
  signal.addEventListener('abort', () => channel?.close())
  // oxlint-disable-next-line unicorn/require-post-message-target-origin -- A channel has no target origin.
  return (said) => channel?.postMessage(said)
}
