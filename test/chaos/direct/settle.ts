// After the faults: the users do what their screens ask for, until all is right or their patience ends.
import { setTimeout as sleep } from 'node:timers/promises'
import {
  checkAgreement,
  checkAtRest,
  checkClaims,
  checkLosses,
  contentsOfLog,
  contentsOfTimeline,
  type Views,
} from './oracle.ts'
import { answer, waitingCalls, type World } from './steps.ts'
import type { StoreMode } from './store.ts'
import type { Tab } from './tab.ts'

const LOOK_MS = 100
const LOOKS_PER_FOCUS = 5
/** Queued messages still have their turns to go through, and each new run earns this much more patience. */
const LOOKS_PER_RUN = 10
/** One good look may fall between two steps of something that is still going on. */
const GOOD_LOOKS = 3

async function lookAt(tabs: readonly Tab[]): Promise<Views> {
  const views = await Promise.all(tabs.map((tab) => tab.look()))
  return new Map(tabs.flatMap(({ name }, index) => (views[index] ? [[name, views[index]]] : [])))
}

/** No reload and no retry, which would hide a stuck page or a lost prompt. */
function tend(world: World, tabs: readonly Tab[], views: Views, look: number): void {
  for (const [index, tab] of tabs.entries()) {
    const view = views.get(tab.name)
    if (!view) continue
    if (view.connection === 'failed') tab.act({ type: 'reconnect' })
    if (look % LOOKS_PER_FOCUS === 0) tab.act({ type: 'focus' })
    const [waiting] = waitingCalls(view)
    if (waiting && look % tabs.length === index) answer(world, tab, waiting)
  }
}

function checkStore(world: World, mode: StoreMode, views: Views, fresh: Tab): string[] {
  const { ledger, store, setup } = world
  const freshView = views.get(fresh.name)
  const contents =
    mode === 'messages' && freshView
      ? contentsOfTimeline(freshView.timeline)
      : contentsOfLog(store.stored()?.records ?? [], setup.backend)
  // Messages hold only the version that is shown, so what they lack after a change of version is no loss.
  const mustKeepAll = mode !== 'messages' || !ledger.hasHadVersions
  return [
    ...(mustKeepAll ? checkLosses(ledger, contents, views) : []),
    ...checkClaims(ledger, contents, views),
  ]
}

/** Gives what is still wrong in the end. `fresh` is on a device that has never had the session, and opens last. */
export async function settle(world: World, mode: StoreMode, fresh: Tab, patience: number): Promise<string[]> {
  const checkPages = (views: Views) => [...checkAtRest(views), ...checkAgreement(views, mode !== 'messages')]

  async function waitFor(
    tabs: readonly Tab[],
    check: (views: Views) => string[],
    looks: number,
  ): Promise<string[]> {
    const { requests } = world.ledger
    const requestsBefore = new Set(requests).size
    let goodLooks = 0
    for (let look = 0; ; look++) {
      const views = await lookAt(tabs)
      const problems = check(views)
      goodLooks = problems.length ? 0 : goodLooks + 1
      const lastLook = looks + (new Set(requests).size - requestsBefore) * LOOKS_PER_RUN
      if (goodLooks === GOOD_LOOKS || (problems.length && look >= lastLook)) return problems
      tend(world, tabs, views, look)
      await sleep(LOOK_MS)
    }
  }

  const unsettled = await waitFor(world.tabs, checkPages, patience)
  await fresh.open()
  const checkAll = (views: Views) => [...checkPages(views), ...checkStore(world, mode, views, fresh)]
  return waitFor([...world.tabs, fresh], checkAll, unsettled.length ? LOOKS_PER_FOCUS : patience)
}
