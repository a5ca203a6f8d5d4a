// The top page of one device. Each of its iframes is a page of the app, with its own locks, channels and connections.
import type { DeviceApi, DriverApi, PageSetup } from '../contract.ts'
import { connect, type Remote } from '../rpc.ts'
import type { PageWindow } from './frame.ts'

const appScript = document.querySelector('#app')?.textContent ?? ''
const pages = new Map<string, { readonly frame: HTMLIFrameElement; readonly page: PageWindow }>()
const tabStorages = new Map<string, Storage>()

/** Iframes share their top page's `sessionStorage`, and tabs do not. */
function createTabStorage(): Storage {
  const entries = new Map<string, string>()
  return {
    get length() {
      return entries.size
    },
    key: (index) => [...entries.keys()][index] ?? null,
    getItem: (name) => entries.get(name) ?? null,
    setItem: (name, value) => void entries.set(name, value),
    removeItem: (name) => void entries.delete(name),
    clear: () => entries.clear(),
  }
}

function find(pageId: string): { readonly frame: HTMLIFrameElement; readonly page: PageWindow } {
  const found = pages.get(pageId)
  if (!found) throw new Error(`Page ${pageId} is not open.`)
  return found
}

/** A page that has gone makes no call, and gets no answer. */
function driverFor(pageId: string): Remote<DriverApi> {
  return (name, ...args) =>
    new Promise((resolve, reject) => {
      if (!pages.has(pageId)) return
      driver(name, ...args).then((value) => {
        if (pages.has(pageId)) resolve(value)
      }, reject)
    })
}

function open(setup: PageSetup): void {
  const frame = document.createElement('iframe')
  frame.hidden = true
  document.body.append(frame)
  const page = frame.contentWindow as PageWindow
  const sessionStorage = tabStorages.get(setup.tabId) ?? createTabStorage()
  tabStorages.set(setup.tabId, sessionStorage)
  pages.set(setup.pageId, { frame, page })
  page.host = { setup, driver: driverFor(setup.pageId), sessionStorage, isKilled: false }
  const script = page.document.createElement('script')
  script.textContent = appScript
  page.document.head.append(script)
}

function close(pageId: string, how: 'kill' | 'reload'): void {
  const { frame, page } = find(pageId)
  if (how === 'kill') {
    page.host.isKilled = true
    tabStorages.delete(page.host.setup.tabId)
  } else {
    page.dispatchEvent(new page.Event('beforeunload', { cancelable: true }))
  }
  frame.remove()
  pages.delete(pageId)
}

const driver = connect<DeviceApi, DriverApi>(new WebSocket(`ws://${location.host}`), {
  open,
  close,
  act: (pageId, action) => find(pageId).page.app.act(action),
  look: (pageId) => find(pageId).page.app.look(),
  records: (pageId) => find(pageId).page.app.records(),
})
