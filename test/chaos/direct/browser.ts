// One Chromium with a context for each device. All sessions share the devices, each under a scope of its own.
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { fileURLToPath } from 'node:url'
import { chromium } from 'playwright'
import { build } from 'vite'
import { type WebSocket, WebSocketServer } from 'ws'
import { launchOptions } from '../../support/chromium.ts'
import type { DeviceApi, DriverApi, PageEvent, StoreResponse } from './contract.ts'
import { connect, type Remote } from './rpc.ts'

export type DeviceName = 'laptop' | 'phone' | 'tablet'

/** What the driver does for one page. */
export interface PageHandler {
  readonly load: () => Promise<StoreResponse>
  readonly save: (body: string) => Promise<StoreResponse>
  readonly tell: (event: PageEvent) => void
}

export interface Browser {
  readonly devices: Readonly<Record<DeviceName, Remote<DeviceApi>>>
  /** By page id. */
  readonly handlers: Map<string, PageHandler>
  readonly epoch: number
  /** Rejects if a device crashes, after which no call to it would ever be answered. */
  readonly crashed: Promise<never>
  readonly close: () => Promise<void>
}

const START_MS = 60_000

async function bundle(path: string): Promise<string> {
  const entry = fileURLToPath(new URL(path, import.meta.url))
  const built = await build({
    configFile: false,
    logLevel: 'error',
    resolve: { tsconfigPaths: true },
    build: { write: false, minify: false, lib: { entry, formats: ['iife'], name: 'chaos' } },
  })
  const [result] = [built].flat()
  if (!result || !('output' in result)) throw new Error(`${path} gave no bundle.`)
  return result.output[0].code
}

export async function openBrowser(): Promise<Browser> {
  const [app, device] = await Promise.all([bundle('page/app.ts'), bundle('page/device.ts')])
  const html = `<!doctype html><body><script id="app" type="text/plain">${app}</script><script>${device}</script>`
  const server = createServer((_, response) => {
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(html)
  })
  const sockets = new WebSocketServer({ server })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const browser = await chromium.launch(launchOptions)
  const devTools = await browser.newBrowserCDPSession()
  const handlers = new Map<string, PageHandler>()
  const failures = new EventTarget()
  const gone = { status: 410 }
  const driver: DriverApi = {
    load: async (pageId) => handlers.get(pageId)?.load() ?? gone,
    save: async (pageId, body) => handlers.get(pageId)?.save(body) ?? gone,
    tell: (pageId, event) => handlers.get(pageId)?.tell(event),
  }

  async function openDevice(): Promise<Remote<DeviceApi>> {
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
    const connected = once(sockets, 'connection', { signal: AbortSignal.timeout(START_MS) })
    // Playwright leaves alone a context that it did not make. To track each iframe and request would slow the run.
    const { browserContextId } = await devTools.send('Target.createBrowserContext')
    await devTools.send('Target.createTarget', { url, browserContextId })
    const [socket] = (await connected) as [WebSocket]
    socket.on('close', () => failures.dispatchEvent(new Event('crash')))
    return connect<DriverApi, DeviceApi>(socket, driver)
  }

  return {
    devices: { laptop: await openDevice(), phone: await openDevice(), tablet: await openDevice() },
    handlers,
    epoch: Date.now(),
    crashed: once(failures, 'crash').then(() =>
      Promise.reject(new Error('A device was closed, or crashed.')),
    ),
    async close() {
      await browser.close()
      sockets.close()
      server.close()
    },
  }
}
