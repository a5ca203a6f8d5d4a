// A place where a user sits, as the driver sees it. It has one page at a time, or none for a while.
import type { Browser, DeviceName } from './browser.ts'
import type { Action, PageEvent, PageSetup, View } from './contract.ts'
import type { Ledger } from './ledger.ts'
import type { RouteServer } from './server.ts'
import type { Store } from './store.ts'

export interface Surroundings {
  readonly browser: Browser
  readonly ledger: Ledger
  readonly store: Store
  readonly server: RouteServer
  readonly setup: Pick<PageSetup, 'backend' | 'sessionId' | 'hasIndexedDb'>
  readonly offline: Set<DeviceName>
  /** A page is at a moment when its death would hurt. */
  readonly onMoment: (pageId: string) => void
}

export interface Tab {
  readonly name: string
  readonly device: DeviceName
  /** Absent while it has no page. */
  readonly pageId: () => string | undefined
  readonly open: () => Promise<void>
  readonly close: (how: 'kill' | 'reload') => Promise<void>
  /** Does nothing if it has no page. `onResult` is never called if the page dies first. */
  readonly act: (action: Action, onResult?: (result: string) => void) => void
  readonly look: () => Promise<View | undefined>
  readonly records: () => Promise<unknown[]>
}

export function createTab(name: string, device: DeviceName, surroundings: Surroundings): Tab {
  const { browser, ledger, store, server, setup, offline, onMoment } = surroundings
  const call = browser.devices[device]
  const tabId = `${setup.sessionId}/${name}`
  let pageId: string | undefined
  let pageCount = 0

  function hear(event: PageEvent): void {
    ledger.trace(`${name} tells ${JSON.stringify(event)}`)
    if (event.type === 'error') ledger.errors.push(`${name} threw ${event.message}`)
    if (event.type === 'storage-failing') ledger.note('storage said to be failing')
    if (event.type === 'versions') ledger.hasHadVersions = true
    if (event.type === 'finished' && ledger.shownFinished.get(event.toolCallId) !== 'succeeded')
      ledger.shownFinished.set(event.toolCallId, event.status)
    if (event.type === 'executed') {
      ledger.executed.push(event.toolCallId)
      ledger.note('call executed by the browser')
    }
  }

  async function open(): Promise<void> {
    if (pageId) return
    pageCount++
    const id = `${tabId}/${pageCount}`
    const caller = { name, isOpen: () => pageId === id }
    pageId = id
    ledger.trace(`${name} opens`)
    browser.handlers.set(id, {
      load: () => store.load(caller),
      save(body) {
        onMoment(id)
        return store.save(caller, body)
      },
      tell(event) {
        hear(event)
        onMoment(id)
      },
    })
    const { epoch } = browser
    await call('open', {
      ...setup,
      pageId: id,
      tabId,
      url: server.url,
      epoch,
      isOnline: !offline.has(device),
    })
  }

  async function close(how: 'kill' | 'reload'): Promise<void> {
    const id = pageId
    if (!id) return
    pageId = undefined
    await call('close', id, how)
    browser.handlers.delete(id)
  }

  function act(action: Action, onResult?: (result: string) => void): void {
    if (!pageId) return
    ledger.trace(`${name} does ${JSON.stringify(action)}`)
    void call('act', pageId, action).then((result) => {
      if (result !== 'done') ledger.trace(`${name} is told ${result} for its ${action.type}`)
      onResult?.(result)
    })
  }

  return {
    name,
    device,
    open,
    close,
    act,
    pageId: () => pageId,
    look: async () => (pageId ? call('look', pageId) : undefined),
    records: async () => (pageId ? call('records', pageId) : []),
  }
}
