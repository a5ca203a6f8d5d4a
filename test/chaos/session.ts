import { setTimeout as sleep } from 'node:timers/promises'
import type { SessionStore } from 'turnline/core'
import { type LocalServerOptions, startLocalServer, type WireRecord } from 'turnline/testing/server'
import { aex } from './aex.ts'
import { createAgent } from './agent.ts'
import type { Backend } from './backend.ts'
import { createLine } from './line.ts'
import { checkAgreement, checkFrame, checkMessages, checkTab } from './oracle.ts'
import { createRandom, type Random } from './random.ts'
import { answer, goOn, retry, send, STEPS, type Seat, type World } from './steps.ts'
import { openTab } from './tab.ts'
import type { Note, Tally } from './tally.ts'

export interface SessionOptions {
  readonly backend?: Backend
  /** How many looks, with no news from the server, the tabs get to come right. Looks slow down with the machine. */
  readonly patience?: number
}

export type Result = Awaited<ReturnType<typeof runSession>>

const LOOK_MS = 50
const GENERATIONS = ['park', 'park-renamed', 'run-terminal'] as const

function serverOptions(seed: number, backend: Backend, { int, pick, chance }: Random): LocalServerOptions {
  return {
    agent: createAgent(seed),
    generation: GENERATIONS[seed % GENERATIONS.length],
    prevSequence: chance(0.5),
    parkAs: pick(['idle', 'outcome']),
    failAs: pick(['both', 'error']),
    pageSize: pick([1000, 1000, 7]),
    thinkMs: int(0, 20),
    tokenMs: int(0, 8) * (backend.keepsPrompts ? 1 : 6),
    busyMs: int(0, 40),
    settleMs: int(0, 120),
    keepAliveMs: 200,
    earlyHeaders: seed % 2 === 0,
  }
}

/** One session on a server of its own, since a fault strikes a whole server. */
export async function runSession(seed: number, options: SessionOptions = {}) {
  const { backend = aex, patience = 160 } = options
  const began = Date.now()
  const story: string[] = []
  const trace = (line: string) => story.push(`${Date.now() - began} ms  ${line}`)
  const random = createRandom(seed)
  const settings = serverOptions(seed, backend, random)
  const server = await startLocalServer(settings)
  const sessionId = await backend.open(server, settings)
  const stoppedTurns = new Set<number>()
  let forgotten = new Set<WireRecord>()
  const truth = () => {
    try {
      return {
        journal: server.journal(sessionId),
        prompts: server.prompts(sessionId),
        forgotten,
        stoppedTurns,
      }
    } catch {
      // nah knows a session only once it has had a request.
      return { journal: [], prompts: [], forgotten, stoppedTurns }
    }
  }
  const connections = () => server.openSockets() + server.openStreams()
  const steps = STEPS.filter(([name]) => !backend.without?.test(name)) as typeof STEPS
  const tally: Tally = new Map()
  const note: Note = (sight, times = 1) => {
    if (!times) return
    tally.set(sight, (tally.get(sight) ?? 0) + times)
    trace(`  ${sight}`)
  }
  const problems = new Set<string>()
  const spells: Promise<unknown>[] = []
  const seats: Seat[] = []
  let restarts = 0

  function sit(): Seat {
    const number = seats.length + 1
    const line = createLine({
      truth,
      note,
      random: createRandom(seed, number),
      isRestarting: () => restarts > 0,
    })
    const typed: string[] = []
    const watch = (store: SessionStore) => {
      const { timeline, connection } = store.getState()
      // While it connects, a reloaded tab is still bringing its messages back.
      for (const problem of checkFrame(timeline, connection === 'connecting' ? [] : typed, truth().prompts))
        problems.add(`${problem} (tab ${number})`)
    }
    const create = () => backend.transport(server, line, sessionId)
    const sends = backend.keepsPrompts || number === 1
    const seat = { number, sends, line, typed, discarded: [], tab: openTab(create, sessionId, note, watch) }
    seats.push(seat)
    return seat
  }

  const world: World = {
    server,
    note,
    connections,
    hasArrived: (text) => !backend.keepsPrompts && truth().prompts.includes(text),
    spell(ms, set) {
      set(true)
      spells.push(sleep(ms).then(() => set(false)))
    },
    restart(ms) {
      restarts++
      if (backend.forgetsInRestart) forgotten = new Set(truth().journal)
      spells.push(server.faults.restart(ms).then(() => restarts--))
    },
    seats: [sit(), sit()],
  }

  /** Gives what is still wrong once nothing is, or once the server has been still for too long. */
  async function settle(check: () => string[]): Promise<string[]> {
    for (let looks = 0, events = 0; ; looks++) {
      const found = check()
      const { length } = truth().journal
      if (length > events) [looks, events] = [0, length]
      if (!found.length || looks > patience) return found
      await sleep(LOOK_MS)
    }
  }

  const ofEach = (check: (store: SessionStore, seat: Seat) => string[]) =>
    seats.flatMap((seat) => check(seat.tab.store, seat).map((problem) => `${problem} (tab ${seat.number})`))
  const mayLack = ({ typed, discarded }: Seat) =>
    backend.keepsPrompts
      ? []
      : truth().prompts.filter((text) => !typed.includes(text) || discarded.includes(text))
  const checkAll = () => [
    ...checkMessages(
      seats.flatMap(({ typed }) => typed),
      truth(),
    ),
    ...ofEach((store, seat) => checkTab(store, backend, truth(), mayLack(seat))),
  ]

  try {
    trace(JSON.stringify(settings))
    send(world.seats[0])
    for (let left = random.int(12, 24); left > 0; left--) {
      await sleep(random.int(0, 90))
      // Where only one tab sends, there would otherwise be few turns to strike.
      if (!backend.keepsPrompts && left % 3 === 0) goOn(world, world.seats[0])
      // Faults in a row would leave few connections to strike.
      for (let looks = random.pick([0, 6]); looks > 0 && !connections(); looks--) {
        await sleep(LOOK_MS)
      }
      const [name, step] = random.pick(steps)
      const seat = random.pick(world.seats)
      trace(`${name} (tab ${seat.number})`)
      step(world, seat, random)
    }
    await Promise.all(spells)
    trace('no more faults')

    // The user does only what the screen asks for: no reload and no reconnect, which would hide a stuck tab.
    let found = await settle(() => {
      for (const seat of seats) retry(world, seat)
      answer(world, world.seats[seed % 2] ?? world.seats[0], true)
      // A pause that the server has lost may be on one screen only, and ends only where it is answered.
      if (forgotten.size) for (const seat of seats) answer(world, seat, true)
      return checkAll()
    })
    if (!found.length) {
      const { store: fresh } = sit().tab
      found = await settle(() => [
        ...checkAll(),
        ...ofEach((store) =>
          checkAgreement(store.getState().timeline, fresh.getState().timeline, backend, truth()),
        ),
      ])
    }
    if (found.length)
      for (const { tab, number } of seats)
        for (const record of tab.store.records()) trace(`tab ${number} ${JSON.stringify(record)}`)
    for (const { tab } of seats) tab.close()
    found.push(...(await settle(() => (connections() ? ['spinning: a connection outlives its tab'] : []))))
    const { journal, prompts } = truth()
    return {
      seed,
      problems: [...problems, ...found],
      tally,
      story,
      events: journal.length,
      messages: prompts.length,
    }
  } finally {
    for (const { tab } of seats) tab.close()
    await server.close()
  }
}
