// Makes an iframe stand for a tab: a fast clock, a network that can go, and a death without warning.
import { CLOCK_SPEED, LOST_STATUS } from '../contract.ts'
import type { PageWindow } from './frame.ts'

const FRAME_MS = 50
const LONG_TIMER_MS = 5000
const LONG_TIMER_STEP_MS = 1000

const { host } = window as PageWindow
let { isOnline } = host.setup

function speedUpClock(): void {
  const { epoch } = host.setup
  const realNow = Date.now
  const now = () => epoch + (realNow() - epoch) * CLOCK_SPEED
  Date.now = now
  window.Date = new Proxy(Date, {
    construct: (RealDate, args: unknown[]) => Reflect.construct(RealDate, args.length ? args : [now()]),
  })
  const realElapsed = performance.now.bind(performance)
  performance.now = () => realElapsed() * CLOCK_SPEED
  const realTimeout = AbortSignal.timeout.bind(AbortSignal)
  AbortSignal.timeout = (ms) => realTimeout(Math.ceil(ms / CLOCK_SPEED))
  for (const name of ['setTimeout', 'setInterval'] as const) {
    const start = window[name].bind(window)
    const fast = (handler: TimerHandler, ms = 0, ...args: unknown[]) =>
      start(handler, ms / CLOCK_SPEED, ...args)
    Object.assign(window, { [name]: fast })
  }
  // Nothing is painted, so a timer stands in for a frame.
  window.requestAnimationFrame = (callback) => window.setTimeout(() => callback(performance.now()), FRAME_MS)
  window.cancelAnimationFrame = (handle) => window.clearTimeout(handle)
}

/**
 * IndexedDB is real, and does not run ten times fast. So a long timer, as a deadline is, waits while the database is
 * at work, for up to its length in real time. Without this, a busy machine makes a sound database seem to hang.
 */
function waitForDatabase(): void {
  let working = 0
  function track<Work extends EventTarget>(work: Work, endings: readonly string[]): Work {
    working++
    for (const ending of endings) work.addEventListener(ending, () => working--)
    return work
  }
  IDBFactory.prototype.open = new Proxy(Reflect.get(IDBFactory.prototype, 'open'), {
    apply: (open, factory, args) => track(Reflect.apply(open, factory, args), ['success', 'error']),
  })
  IDBDatabase.prototype.transaction = new Proxy(Reflect.get(IDBDatabase.prototype, 'transaction'), {
    apply: (begin, database, args) => track(Reflect.apply(begin, database, args), ['complete', 'abort']),
  })

  const start = window.setTimeout.bind(window)
  const repeat = window.setInterval.bind(window)
  function setPatientTimeout(handler: () => void, ms = 0): number {
    if (ms < LONG_TIMER_MS) return start(handler, ms)
    const dueAt = performance.now() + ms
    const lastAt = performance.now() + ms * CLOCK_SPEED
    // `clearTimeout` clears an interval too.
    const handle = repeat(() => {
      if (performance.now() < (working ? lastAt : dueAt)) return
      clearInterval(handle)
      handler()
    }, LONG_TIMER_STEP_MS)
    return handle
  }
  Object.assign(window, { setTimeout: setPatientTimeout })
}

function controlNetwork(): void {
  const realFetch = fetch
  Object.defineProperty(navigator, 'onLine', { get: () => isOnline })
  window.fetch = async (input, init) => {
    const response = isOnline ? await realFetch(input, init) : undefined
    if (!response || response.status === LOST_STATUS) throw new TypeError('Failed to fetch')
    return response
  }
}

/** Chromium tells an iframe that it is being removed. These listeners come first, and keep that from a killed page. */
function silenceKill(): void {
  function swallow(event: Event): void {
    if (host.isKilled) event.stopImmediatePropagation()
  }
  for (const type of ['pagehide', 'visibilitychange', 'unload']) addEventListener(type, swallow, true)
}

export function setOnline(value: boolean): void {
  isOnline = value
  dispatchEvent(new Event(value ? 'online' : 'offline'))
}

speedUpClock()
waitForDatabase()
controlNetwork()
silenceKill()
Object.defineProperty(window, 'sessionStorage', { value: host.sessionStorage })
if (!host.setup.hasIndexedDb) Reflect.deleteProperty(window, 'indexedDB')
