// The app in each page: one session, with `load`, `save` and a browser tool. The environment comes before the kit.
import { setOnline } from './environment.ts'
import { agUiTransport } from 'turnline/ag-ui'
import { aiSdkTransport } from 'turnline/ai-sdk'
import { createSessions, type RunOptions, TurnlineError } from 'turnline/core'
import { type Action, outputOf, type PageEvent, type StoreResponse } from '../contract.ts'
import type { PageWindow } from './frame.ts'

const BROWSER_TOOL_MS = 400

const page = window as PageWindow
const { setup, driver } = page.host
const { pageId, sessionId } = setup

function tell(event: PageEvent): void {
  void driver('tell', pageId, event)
}

/** Rejects as an app's own `fetch` would: when offline, at an abort, and unless the answer is a success. */
async function askStore(request: () => Promise<StoreResponse>, signal: AbortSignal): Promise<string> {
  signal.throwIfAborted()
  if (!navigator.onLine) throw new TypeError('Failed to fetch')
  const { status, body = 'null' } = await new Promise<StoreResponse>((resolve, reject) => {
    signal.addEventListener('abort', () => reject(signal.reason))
    request().then(resolve, reject)
  })
  if (status !== 200) throw new Error(`The store answered ${status}.`)
  return body
}

const options = {
  url: setup.url,
  headers: { 'x-page': pageId },
  load: async (_, signal) => JSON.parse(await askStore(() => driver('load', pageId), signal)),
  async save(conversation, signal) {
    await askStore(() => driver('save', pageId, JSON.stringify(conversation)), signal)
  },
  tools: {
    locate: {
      async execute(_, { toolCallId }) {
        tell({ type: 'executed', toolCallId })
        await new Promise((resolve) => setTimeout(resolve, BROWSER_TOOL_MS))
        return outputOf(toolCallId)
      },
    },
  },
} satisfies RunOptions

const transport = setup.backend === 'ai-sdk' ? aiSdkTransport(options) : agUiTransport(options)
const session = createSessions(transport, { scope: `user of ${sessionId}` }).get(sessionId)
const told = new Set<string>()

function tellOnce(event: PageEvent): void {
  const key = JSON.stringify(event)
  if (!told.has(key)) tell(event)
  told.add(key)
}

function tellWhatShows(): void {
  const { items, turns } = session.getState().timeline
  for (const item of items) {
    if (item.kind === 'tool' && (item.status === 'succeeded' || item.status === 'failed'))
      tellOnce({ type: 'finished', toolCallId: item.toolCallId, status: item.status })
  }
  if (turns.some(({ versions }) => versions)) tellOnce({ type: 'versions' })
  if (session.getState().storageError) tellOnce({ type: 'storage-failing' })
}

function perform(action: Action): unknown {
  switch (action.type) {
    case 'send':
      return session.send(action.text, { replaces: action.replaces })
    case 'answer':
      return session.respond({ toolCallId: action.toolCallId, approved: action.approved })
    case 'show':
      return session.showVersion(action.turnId, action.index)
    case 'retry':
      return session.retry(action.id)
    case 'stop':
      return session.cancel()
    case 'reconnect':
      return session.reconnect()
    case 'focus':
      return dispatchEvent(new Event('focus'))
    default:
      return setOnline(action.type === 'online')
  }
}

addEventListener('error', ({ message }) => tell({ type: 'error', message }))
addEventListener('unhandledrejection', ({ reason }) => tell({ type: 'error', message: String(reason) }))
session.subscribe(tellWhatShows)

page.app = {
  async act(action) {
    try {
      await perform(action)
      return 'done'
    } catch (error) {
      return error instanceof TurnlineError ? error.code : String(error)
    }
  },
  look() {
    const { timeline, connection, unsaved } = session.getState()
    return { timeline, connection, unsaved }
  },
  records: session.records,
}
