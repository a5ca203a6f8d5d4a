// Makes an iframe stand for a tab: a fast clock, a network that can go, and a death without warning.
import { CLOCK_SPEED, LOST_STATUS } from '../contract.ts'
import type { PageWindow } from './frame.ts'

const FRAME_MS = 50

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
controlNetwork()
silenceKill()
Object.defineProperty(window, 'sessionStorage', { value: host.sessionStorage })
if (!host.setup.hasIndexedDb) Reflect.deleteProperty(window, 'indexedDB')
