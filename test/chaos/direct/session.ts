import { setTimeout as sleep } from 'node:timers/promises'
import { createRandom, type Random } from '../random.ts'
import type { Report } from '../run.ts'
import { createAgent } from './agent.ts'
import type { Browser } from './browser.ts'
import type { DirectBackend } from './contract.ts'
import { createLedger } from './ledger.ts'
import { checkRoute } from './oracle.ts'
import { type Plan, STORM } from './plan.ts'
import { serveRoute } from './server.ts'
import { settle } from './settle.ts'
import { type StepName, STEPS, type World } from './steps.ts'
import { createStore, type StoreMode } from './store.ts'
import { createTab, type Surroundings, type Tab } from './tab.ts'

export interface DirectOptions {
  readonly backend: DirectBackend
  readonly store?: StoreMode
  readonly plan?: Plan
  /** How many looks the pages get to come right. A look is a second on their clocks, or more on a busy machine. */
  readonly patience?: number
}

const STEP_COUNT = 22

function pickStep({ steps }: Plan, random: Random): StepName {
  const weights = Object.entries(steps) as [StepName, number][]
  let left = weights.reduce((total, [, weight]) => total + weight, 0)
  for (const [name, weight] of weights) {
    if (random.chance(weight / left)) return name
    left -= weight
  }
  throw new RangeError('The plan has no steps.')
}

async function play(world: World, plan: Plan, random: Random): Promise<void> {
  let tab = world.tabs[0]
  for (let count = 0; count < STEP_COUNT; count++) {
    await sleep(random.pick([0, 20, 50, 100, 200]))
    if (random.chance(0.35)) tab = random.pick(world.tabs)
    const step = STEPS[pickStep(plan, random)]
    const view = await tab.look()
    if (view && tab.pageId()) await step(world, tab, view)
  }
}

async function traceLogs({ ledger, store }: World, tabs: readonly Tab[]): Promise<void> {
  const { records = [], ...rest } = store.stored() ?? {}
  ledger.trace(`store ${JSON.stringify(rest)}`)
  for (const record of records) ledger.trace(`store ${JSON.stringify(record)}`)
  for (const tab of tabs) {
    for (const record of await tab.records()) ledger.trace(`${tab.name} ${JSON.stringify(record)}`)
  }
}

export async function runDirectSession(
  seed: number,
  browser: Browser,
  options: DirectOptions,
): Promise<Report> {
  const { backend, store: mode = 'checks', plan = STORM, patience = 100 } = options
  const random = createRandom(seed)
  const ledger = createLedger()
  const store = createStore(mode, random.pick(plan.storeFaults), createRandom(seed, 2), ledger)
  const doomed = new Map<string, () => void>()

  function onMoment(pageId: string): void {
    doomed.get(pageId)?.()
  }

  function onExecute(): void {
    for (const pageId of doomed.keys()) if (server.isServing(pageId)) onMoment(pageId)
  }

  function onRequest(pageId: string): 'answer' | 'lose' {
    ledger.trace(`the route answers ${pageId}${world.losesNextResponse ? ', and the response is lost' : ''}`)
    onMoment(pageId)
    if (!world.losesNextResponse) return 'answer'
    world.losesNextResponse = false
    ledger.note('response lost to an accepted request')
    return 'lose'
  }

  const server = await serveRoute(backend, createAgent(seed, ledger, onExecute), onRequest)
  const setup = { backend, sessionId: `${backend}-${seed}`, hasIndexedDb: plan.hasIndexedDb }
  const surroundings: Surroundings = { browser, ledger, store, server, setup, offline: new Set(), onMoment }
  const [firstDevice, ...otherDevices] = plan.tabs
  const world: World = {
    ...surroundings,
    tabs: [
      createTab(`${firstDevice}-1`, firstDevice, surroundings),
      ...otherDevices.map((device, index) => createTab(`${device}-${index + 2}`, device, surroundings)),
    ],
    random: createRandom(seed, 3),
    spells: [],
    doomed,
    losesNextResponse: false,
  }
  const fresh = createTab('fresh', 'tablet', surroundings)
  const allTabs = [...world.tabs, fresh]

  try {
    await Promise.all(world.tabs.map((tab) => tab.open()))
    await play(world, plan, random)
    doomed.clear()
    world.losesNextResponse = false
    await Promise.all([...world.spells, store.heal()])
    ledger.trace('no more faults')

    const unsettled = await settle(world, mode, fresh, patience)
    const problems = [...checkRoute(ledger), ...unsettled]
    if (problems.length) await traceLogs(world, allTabs)
    const { tally, story, sent } = ledger
    return {
      seed,
      problems,
      tally,
      story,
      messages: sent.length,
      events: store.stored()?.records?.length ?? 0,
    }
  } finally {
    await Promise.all(allTabs.map((tab) => tab.close('kill')))
    server.close()
  }
}
