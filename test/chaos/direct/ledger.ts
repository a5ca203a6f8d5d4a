// What really happened in one session, as the route, the store and the users know it. The kit has no say in it.

/** What is counted. Each is noted when it has had an effect, and not when it is merely switched on. */
export const DIRECT_SIGHTS = [
  'save failed',
  'save hung',
  'save overtaken',
  'save landed after its page had gone',
  'response lost to an accepted save',
  'save refused as stale',
  'load failed',
  'load hung',
  'load outdated on its way',
  'response lost to an accepted request',
  'run cut by going offline',
  'storage said to be failing',
  'page killed',
  'page reloaded',
  'page gone in mid-run',
  'call executed by the route',
  'call executed by the browser',
  'approval answered',
  'answer refused',
  'one call answered in two places at once',
  'two places sent at once',
  'turn stopped',
  'prompt edited or regenerated',
  'version switched',
  'message retried by the user',
] as const

export type DirectSight = (typeof DIRECT_SIGHTS)[number]

export interface Ledger {
  /** The text of each message that a user sent. Only a regenerated one has a text that was sent before. */
  readonly sent: string[]
  readonly retried: string[]
  /** The ids of the calls that a user approved, whatever came of it. */
  readonly approved: Set<string>
  /** For each request to the route: the prompt that it starts from, or the id of the call that it goes on from. */
  readonly requests: string[]
  /** The ids of the calls that were executed, once for each time. */
  readonly executed: string[]
  readonly needsApproval: Set<string>
  /** How each call ended that some page showed as finished. */
  readonly shownFinished: Map<string, 'succeeded' | 'failed'>
  /** What the route or a page threw. */
  readonly errors: string[]
  hasHadVersions: boolean
  readonly tally: Map<DirectSight, number>
  readonly story: string[]
  readonly note: (sight: DirectSight) => void
  readonly trace: (line: string) => void
}

export function createLedger(): Ledger {
  const began = Date.now()
  const tally = new Map<DirectSight, number>()
  const story: string[] = []
  return {
    sent: [],
    retried: [],
    approved: new Set(),
    requests: [],
    executed: [],
    needsApproval: new Set(),
    shownFinished: new Map(),
    errors: [],
    hasHadVersions: false,
    tally,
    story,
    note: (sight) => void tally.set(sight, (tally.get(sight) ?? 0) + 1),
    trace: (line) => void story.push(`${Date.now() - began} ms  ${line}`),
  }
}
