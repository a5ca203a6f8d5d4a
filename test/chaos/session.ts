import { setTimeout as sleep } from 'node:timers/promises'
import { aexTransport, type AexTransportOptions, createApi } from 'turnline/aex'
import type { SessionStore, Transport } from 'turnline/core'
import { type LocalServer, type LocalServerOptions, startLocalServer } from 'turnline/testing/server'
import { createAgent } from './agent.ts'
import { createLine, type Line } from './line.ts'
import { checkAgreement, checkFrame, checkMessages, checkTab } from './oracle.ts'
import { createRandom, type Random } from './random.ts'
import { answer, retry, send, STEPS, type Seat, type World } from './steps.ts'
import { openTab } from './tab.ts'
import type { Note, Tally } from './tally.ts'

export interface SessionOptions {
  /** Stands in for `aexTransport`, to break it. */
  readonly transport?: (
    options: Omit<AexTransportOptions, 'WebSocket'> & Pick<Line, 'fetch' | 'WebSocket'>,
    journal: () => ReturnType<LocalServer['journal']>,
  ) => Transport
  /** How many looks, with no news from the server, the tabs get to come right. Looks slow down with the machine. */
  readonly patience?: number
}

export type Result = Awaited<ReturnType<typeof runSession>>

const LOOK_MS = 50
const GENERATIONS = ['park', 'park-renamed', 'run-terminal'] as const
/** The kit's own timers, many times faster. */
const QUICK = {
  retry: { baseDelayMs: 10, maxDelayMs: 100 },
  pingIntervalMs: 200,
  idleTimeoutMs: 700,
  quietRecheckMs: 1400,
  pollIntervalMs: 80,
  settleIntervalMs: 50,
}

function serverOptions(seed: number, { int, pick, chance }: Random): LocalServerOptions {
  return {
    agent: createAgent(seed),
    generation: GENERATIONS[seed % GENERATIONS.length],
    prevSequence: chance(0.5),
    parkAs: pick(['idle', 'outcome']),
    failAs: pick(['both', 'error']),
    pageSize: pick([1000, 1000, 7]),
    thinkMs: int(0, 20),
    tokenMs: int(0, 8),
    busyMs: int(0, 40),
    settleMs: int(0, 120),
  }
}

/** One session on a server of its own, since a fault strikes a whole server. */
export async function runSession(seed: number, options: SessionOptions = {}) {
  const { transport = aexTransport, patience = 160 } = options
  const began = Date.now()
  const story: string[] = []
  const trace = (line: string) => story.push(`${Date.now() - began} ms  ${line}`)
  const random = createRandom(seed)
  const settings = serverOptions(seed, random)
  const server = await startLocalServer(settings)
  const client = { baseUrl: server.url, apiKey: server.apiKey, ...QUICK }
  const { id: sessionId } = await createApi(client).open(openBody(settings))
  const truth = () => ({ journal: server.journal(sessionId), prompts: server.prompts(sessionId) })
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
      server,
      sessionId,
      note,
      random: createRandom(seed, number),
      isRestarting: () => restarts > 0,
    })
    const typed: string[] = []
    const watch = (store: SessionStore) => {
      const { timeline, connection } = store.getState()
      // While it connects, a reloaded tab is still bringing its messages back.
      for (const problem of checkFrame(
        timeline,
        connection === 'connecting' ? [] : typed,
        server.prompts(sessionId),
      ))
        problems.add(`${problem} (tab ${number})`)
    }
    const create = () =>
      transport({ ...client, fetch: line.fetch, WebSocket: line.WebSocket }, () => server.journal(sessionId))
    const seat = { number, line, typed, tab: openTab(create, sessionId, note, watch) }
    seats.push(seat)
    return seat
  }

  const world: World = {
    server,
    note,
    spell(ms, set) {
      set(true)
      spells.push(sleep(ms).then(() => set(false)))
    },
    restart(ms) {
      restarts++
      spells.push(server.faults.restart(ms).then(() => restarts--))
    },
    seats: [sit(), sit()],
  }

  /** Gives what is still wrong once nothing is, or once the server has been still for too long. */
  async function settle(check: () => string[]): Promise<string[]> {
    for (let looks = 0, events = 0; ; looks++) {
      const found = check()
      const { length } = server.journal(sessionId)
      if (length > events) [looks, events] = [0, length]
      if (!found.length || looks > patience) return found
      await sleep(LOOK_MS)
    }
  }

  const ofEach = (check: (store: SessionStore) => string[]) =>
    seats.flatMap(({ tab, number }) => check(tab.store).map((problem) => `${problem} (tab ${number})`))
  const checkAll = () => [
    ...checkMessages(
      seats.flatMap(({ typed }) => typed),
      truth(),
    ),
    ...ofEach((store) => checkTab(store, truth())),
  ]

  try {
    trace(JSON.stringify(settings))
    send(world.seats[0])
    for (let left = random.int(12, 24); left > 0; left--) {
      await sleep(random.int(0, 90))
      // Faults in a row would leave few sockets to strike.
      for (let looks = random.pick([0, 6]); looks > 0 && !server.openSockets(); looks--) await sleep(LOOK_MS)
      const [name, step] = random.pick(STEPS)
      const seat = random.pick(world.seats)
      trace(`${name} (tab ${seat.number})`)
      step(world, seat, random)
    }
    await Promise.all(spells)
    trace('no more faults')

    // The user does only what the screen asks for: no reload and no reconnect, which would hide a stuck tab.
    let found = await settle(() => {
      for (const seat of seats) retry(world, seat)
      answer(world, world.seats[seed % 2 ? 0 : 1], true)
      return checkAll()
    })
    if (!found.length) {
      const { store: fresh } = sit().tab
      found = await settle(() => [
        ...checkAll(),
        ...ofEach((store) => checkAgreement(store.getState().timeline, fresh.getState().timeline)),
      ])
    }
    if (found.length)
      for (const { tab, number } of seats)
        for (const record of tab.store.records()) trace(`tab ${number} ${JSON.stringify(record)}`)
    for (const { tab } of seats) tab.close()
    found.push(...(await settle(() => (server.openSockets() ? ['spinning: a socket outlives its tab'] : []))))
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

function openBody({ generation }: LocalServerOptions) {
  const submission = {
    model: 'scripted',
    outputMode: 'stream',
    tools: [],
    agentsMd: [],
    files: [],
    mcpServers: [],
  }
  const provider = { provider: 'anthropic', secrets: { apiKeys: { anthropic: 'provider-key' } } }
  return { submission, retention: { idleTtl: '3m' }, ...(generation !== 'run-terminal' && provider) }
}
