import type { Action, DriverApi, PageSetup, View } from '../contract.ts'
import type { Remote } from '../rpc.ts'

/** What a device gives each of its pages. */
export interface Host {
  readonly setup: PageSetup
  readonly driver: Remote<DriverApi>
  readonly sessionStorage: Storage
  isKilled: boolean
}

export interface App {
  readonly act: (action: Action) => Promise<string>
  readonly look: () => View
  readonly records: () => unknown[]
}

/** The device sets `host` before the page's script runs, and that script sets `app`. */
export type PageWindow = Window & typeof globalThis & { host: Host; app: App }
