import type { SessionStore } from 'turnline/core'
import type { LocalServer } from 'turnline/testing/server'
import type { Line } from './line.ts'
import type { Random } from './random.ts'
import type { Tab } from './tab.ts'
import type { Note } from './tally.ts'

export interface Seat {
  readonly number: number
  /** If not, it only follows, answers and stops. */
  readonly sends: boolean
  readonly tab: Tab
  readonly line: Line
  /** What the user has sent from this tab. */
  readonly typed: string[]
  /** Those that the user dropped, on seeing that they had arrived after all. */
  readonly discarded: string[]
}

export interface World {
  readonly server: LocalServer
  readonly seats: readonly [Seat, ...Seat[]]
  readonly note: Note
  readonly connections: () => number
  /** Where a send has no key, the user must look whether a doubtful one arrived. */
  readonly hasArrived: (text: string) => boolean
  /** Turns something on, and off again after a while. */
  readonly spell: (ms: number, set: (on: boolean) => void) => void
  readonly restart: (ms: number) => void
}

/** A step draws the same numbers whatever state it finds, so that a seed is always the same plan. */
type Step = (world: World, seat: Seat, random: Random) => void

const timelineOf = ({ tab }: Seat) => tab.store.getState().timeline
const answering = new WeakSet<SessionStore>()
/** A command may fail under a fault. The screen then still asks for it. */
const ignore = () => {}

export function send({ tab, typed, number, sends }: Seat): void {
  if (!sends) return
  const text = `tab${number} message${typed.length + 1}`
  tab.store.send(text)
  typed.push(text)
}

export function retry({ note, hasArrived }: World, seat: Seat): void {
  for (const { id, text, phase, possiblyDelivered } of timelineOf(seat).pending) {
    if (phase !== 'failed' && phase !== 'undelivered') continue
    if (possiblyDelivered && hasArrived(text)) {
      seat.discarded.push(text)
      seat.tab.store.discard(id)
    } else {
      note('message retried by the user')
      seat.tab.store.retry(id)
    }
  }
}

export function answer({ note }: World, seat: Seat, approved: boolean): void {
  const { store } = seat.tab
  if (timelineOf(seat).turns.at(-1)?.outcome !== 'awaiting-approval' || answering.has(store)) return
  answering.add(store)
  void store
    .respond({ approved })
    .then(() => note('approval answered'), ignore)
    .finally(() => answering.delete(store))
}

/** Does what it takes to have a turn running. */
export function goOn(world: World, seat: Seat): void {
  retry(world, seat)
  answer(world, seat, true)
  if (!timelineOf(seat).pending.length) send(seat)
}

function drop({ server, note, connections }: World): void {
  note('connection dropped', connections())
  server.faults.drop()
}

function reload({ note }: World, seat: Seat): void {
  note('reload')
  if (timelineOf(seat).pending.length) note('reload with a message pending')
  seat.tab.reload()
}

const ROUTES: [string, ...(string | RegExp)[]] = [
  '',
  /messages$|nah$/,
  '/events',
  '/ticket',
  /sessions\/[^/]+$/,
]

const steps: Record<string, Step> = {
  send: (_, seat) => send(seat),
  'send from both tabs'({ seats, note }) {
    seats.forEach(send)
    note('two tabs sent at once')
  },
  'send, and lose the response'({ server }, seat, { pick }) {
    // Four outlast the client's own retries.
    server.faults.loseResponse({ method: 'POST', path: /messages$|nah$/, times: pick([1, 1, 4]) })
    send(seat)
  },
  'lose any response': ({ server }, _, { int, pick }) =>
    server.faults.loseResponse({ path: pick([...ROUTES, '/approve']), times: int(1, 5) }),
  retry,
  approve: (world, seat) => answer(world, seat, true),
  'approve or deny': (world, seat, { chance }) => answer(world, seat, chance(0.5)),
  stop({ note }, seat) {
    if (timelineOf(seat).turns.at(-1)?.outcome === 'running')
      void seat.tab.store.cancel().then(() => note('turn stopped'), ignore)
  },
  'stop a paused turn'({ note }, seat) {
    if (timelineOf(seat).turns.at(-1)?.outcome === 'awaiting-approval')
      void seat.tab.store.cancel().then(() => note('turn stopped'), ignore)
  },
  reload,
  drop,
  'half-open'({ server, note, connections }) {
    note('connection half-open', connections())
    server.faults.halfOpen()
  },
  'pongs only'({ server, note, connections }) {
    note('connection with pongs only', connections())
    server.faults.pongsOnly()
  },
  duplicates: ({ server, spell }, _, { int }) =>
    spell(int(500, 1500), (on) => (server.faults.duplicates = on)),
  overtake(world, _, { chance }) {
    world.server.faults.overtake({ drop: chance(0.5) })
    drop(world)
  },
  'expired tickets'(world, _, { int }) {
    world.server.faults.expiredTickets = int(1, 3)
    drop(world)
  },
  'blocked sockets'(world, _, { int }) {
    world.spell(int(50, 400), (on) => (world.server.faults.blockSockets = on))
    drop(world)
  },
  'too many requests': ({ server }, _, { int, pick }) =>
    server.faults.refuse({
      status: 429,
      code: 'rate_limited',
      retryAfterSeconds: pick([undefined, 0, 0.1]),
      path: pick(ROUTES),
      times: int(1, 6),
    }),
  'server errors': ({ server }, _, { int, pick }) =>
    server.faults.refuse({
      status: pick([500, 502, 503, 504, 520]),
      code: 'upstream',
      path: pick(ROUTES),
      times: int(1, 6),
    }),
  restart({ restart, note }, _, { int }) {
    note('server restarted')
    restart(int(20, 400))
  },
  hide: ({ spell }, { tab }, { int }) => spell(int(200, 900), (on) => (tab.hidden = on)),
  offline: ({ spell }, { line }, { int }) => spell(int(50, 600), line.setOffline),
}

export const STEPS = Object.entries(steps) as [[string, Step], ...[string, Step][]]
