// The app's store for one session, and what goes wrong on the way to it and back.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Random } from '../random.ts'
import { CLOCK_SPEED, type StoreResponse } from './contract.ts'
import type { Ledger } from './ledger.ts'

/** `checks` refuses a stale revision, `ignores` keeps whatever comes last, and `messages` checks but keeps no records. */
export const STORE_MODES = ['checks', 'ignores', 'messages'] as const
export type StoreMode = (typeof STORE_MODES)[number]

export interface Stored {
  readonly revision?: number
  readonly messages: readonly unknown[]
  readonly records?: readonly unknown[]
}

/** The odds of each fault, for each request. */
export interface StoreFaults {
  readonly saveFails?: number
  readonly saveHangs?: number
  readonly saveIsLate?: number
  readonly saveLosesResponse?: number
  readonly loadFails?: number
  readonly loadHangs?: number
  readonly loadIsLate?: number
}

export interface Caller {
  readonly name: string
  readonly isOpen: () => boolean
}

export interface Store {
  readonly load: (caller: Caller) => Promise<StoreResponse>
  readonly save: (caller: Caller, body: string) => Promise<StoreResponse>
  readonly stored: () => Stored | undefined
  /** Ends the faults, and resolves once every save that was held back has landed. */
  readonly heal: () => Promise<void>
}

/** Longer than the kit waits for a save, so that its next try gets ahead. */
const PAST_DEADLINE_MS = 33_000 / CLOCK_SPEED
const UNAVAILABLE = { status: 503 }

const hang = () => new Promise<never>(() => {})

export function createStore(mode: StoreMode, given: StoreFaults, random: Random, ledger: Ledger): Store {
  const { note, trace } = ledger
  const delays: Promise<void>[] = []
  let faults = given
  let stored: Stored | undefined

  const strikes = (fault: keyof StoreFaults) => random.chance(faults[fault] ?? 0)

  function put({ name }: Caller, copy: Stored): number {
    const isStale = mode !== 'ignores' && copy.revision !== (stored?.revision ?? 0) + 1
    const size = `${copy.records?.length} records, ${copy.messages.length} messages`
    trace(`${name} saves revision ${copy.revision} (${size})${isStale ? ': 409' : ''}`)
    if (isStale) {
      note('save refused as stale')
      return 409
    }
    stored = mode === 'messages' ? { messages: copy.messages, revision: copy.revision } : copy
    return 200
  }

  async function holdBack(caller: Caller): Promise<void> {
    const before = stored
    const ms = random.chance(0.1) ? PAST_DEADLINE_MS : random.int(30, 500)
    trace(`${caller.name}: a save is held back for ${ms} ms`)
    const delay = sleep(ms)
    delays.push(delay)
    await delay
    if (stored !== before) note('save overtaken')
    if (!caller.isOpen()) note('save landed after its page had gone')
  }

  function strike(caller: Caller, sight: Parameters<typeof note>[0]): void {
    note(sight)
    trace(`${caller.name}: ${sight}`)
  }

  return {
    async save(caller, body) {
      if (strikes('saveFails')) {
        strike(caller, 'save failed')
        return UNAVAILABLE
      }
      if (strikes('saveHangs')) {
        strike(caller, 'save hung')
        return hang()
      }
      if (strikes('saveIsLate')) await holdBack(caller)
      const status = put(caller, JSON.parse(body) as Stored)
      if (status !== 200 || !strikes('saveLosesResponse')) return { status }
      strike(caller, 'response lost to an accepted save')
      return random.chance(0.1) ? hang() : { status: 504 }
    },
    async load(caller) {
      if (strikes('loadFails')) {
        strike(caller, 'load failed')
        return UNAVAILABLE
      }
      if (strikes('loadHangs')) {
        strike(caller, 'load hung')
        return hang()
      }
      const read = stored
      trace(`${caller.name} loads revision ${read?.revision}`)
      if (strikes('loadIsLate')) await sleep(random.int(30, 300))
      if (read !== stored) strike(caller, 'load outdated on its way')
      return { status: 200, body: JSON.stringify(read ?? null) }
    },
    stored: () => stored,
    async heal() {
      faults = {}
      await Promise.all(delays)
    },
  }
}
