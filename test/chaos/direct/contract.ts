// What the driver in Node and the pages in Chromium agree on.
import type { SessionState } from 'turnline/core'

export type DirectBackend = 'ai-sdk' | 'ag-ui'

/** How many times faster than the real one a page's clock runs. */
export const CLOCK_SPEED = 10

/** The route answers with this status to lose a response. If it cut the socket, Chromium might post again by itself. */
export const LOST_STATUS = 599

/** `lookup` runs in the route, `deploy` too but only once approved, and `locate` runs in the browser. */
export type ToolName = 'lookup' | 'deploy' | 'locate'

export function outputOf(toolCallId: string): string {
  return `result of ${toolCallId}`
}

export interface PageSetup {
  readonly pageId: string
  /** Pages with the same tab id share a `sessionStorage`, as a page does with the one that it was reloaded from. */
  readonly tabId: string
  readonly backend: DirectBackend
  readonly url: string
  readonly sessionId: string
  /** The moment at which all fast clocks agreed with the real one. */
  readonly epoch: number
  readonly isOnline: boolean
  readonly hasIndexedDb: boolean
}

export type Action =
  | { readonly type: 'send'; readonly text: string; readonly replaces?: string }
  | { readonly type: 'answer'; readonly toolCallId: string; readonly approved: boolean }
  | { readonly type: 'show'; readonly turnId: string; readonly index: number }
  | { readonly type: 'retry'; readonly id: string }
  | { readonly type: 'stop' | 'reconnect' | 'focus' | 'online' | 'offline' }

/** What a page tells the driver as it happens, since it may be gone before anyone asks. */
export type PageEvent =
  | { readonly type: 'finished'; readonly toolCallId: string; readonly status: 'succeeded' | 'failed' }
  | { readonly type: 'executed'; readonly toolCallId: string }
  | { readonly type: 'versions' }
  | { readonly type: 'storage-failing' }
  | { readonly type: 'error'; readonly message: string }

/** What a user sees on a page. */
export type View = Pick<SessionState, 'timeline' | 'connection' | 'unsaved'>

export interface StoreResponse {
  readonly status: number
  readonly body?: string
}

export interface DriverApi {
  load(pageId: string): Promise<StoreResponse>
  save(pageId: string, body: string): Promise<StoreResponse>
  tell(pageId: string, event: PageEvent): void
}

export interface DeviceApi {
  open(setup: PageSetup): void
  /** A page that is killed hears nothing of it. One that is reloaded gets its `pagehide`. */
  close(pageId: string, how: 'kill' | 'reload'): void
  /** Resolves to `done`, or to the code of the error that the user was given. */
  act(pageId: string, action: Action): Promise<string>
  look(pageId: string): View
  records(pageId: string): unknown[]
}
