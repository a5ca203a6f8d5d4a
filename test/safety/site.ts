import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { getRequestListener } from '@hono/node-server'
import { Hono } from 'hono'
import { type BrowserContext, chromium } from 'playwright'
import { createElement } from 'react'
import { renderToString } from 'react-dom/server'
import { createAexHandler } from 'turnline/server'
import type { LocalServerOptions } from 'turnline/testing/server'
import { build, type Rolldown } from 'vite'
import { beforeAll, onTestFinished, vi } from 'vitest'
import { launchOptions } from '../support/chromium.ts'
import { serveAex } from '../support/live.ts'
import { openBody } from '../support/openBody.ts'
import { App, type Scene } from './page/App.tsx'
import { probe } from './page/probe.ts'

let context: BrowserContext
let files: Rolldown.RolldownOutput['output']

beforeAll(async () => {
  vi.stubEnv('NODE_ENV', 'production')
  const built = build({
    configFile: 'demo/vite.config.ts',
    logLevel: 'error',
    build: { write: false, rolldownOptions: { input: 'test/safety/page/client.tsx' } },
  })
  const browser = await chromium.launch(launchOptions)
  context = await browser.newContext()
  files = ((await built) as Rolldown.RolldownOutput).output
  vi.unstubAllEnvs()
  return () => browser.close()
})

/** The policy that docs/security.md gives. */
const strictPolicy = (socketOrigin: string) =>
  `default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self' ${socketOrigin}; ` +
  `base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types default`

async function listen(server: Server): Promise<string> {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return `127.0.0.1:${(server.address() as AddressInfo).port}`
}

/** The page, with an aex server, an AI SDK route and a second host that nothing should reach. */
export async function openSite(options: LocalServerOptions = {}) {
  const { server, api } = await serveAex(options)
  const strays: string[] = []
  const outside = await listen(
    createServer((_, response) => response.end()).on('connection', () => strays.push('outside: connection')),
  )
  const saved = new Map<string, string>()
  const backend = {
    listed: [] as { id: string; title?: string }[],
    chat: (_: Request): Response | Promise<Response> => sse([]),
    /** Answers in the handler's place, if it gives a response. */
    gateway: (_: Request): Response | undefined => undefined,
  }
  const reported: unknown[] = []
  const handler = createAexHandler({
    apiKey: server.apiKey,
    baseUrl: server.url,
    identify: () => 'someone',
    authorize: () => true,
    listSessions: () => backend.listed,
    onError: (error) => reported.push(error),
  })
  let served: { strict?: boolean; scene?: Scene } = {}

  const app = new Hono()
    .all('/agent/*', ({ req }) => backend.gateway(req.raw) ?? handler(req.raw))
    .post('/chat', ({ req }) => backend.chat(req.raw))
    .get('/saved/:id', (c) => c.body(saved.get(c.req.param('id')) ?? '[]'))
    .put('/saved/:id', async (c) => (saved.set(c.req.param('id'), await c.req.text()), c.body(null, 204)))
    .get('/assets/*', (c) => {
      const file = files.find(({ fileName }) => `/${fileName}` === c.req.path)!
      return file.type === 'chunk'
        ? c.body(file.code, 200, { 'content-type': 'text/javascript' })
        : c.body(String(file.source), 200, { 'content-type': 'text/css' })
    })
    .get('/', (c) => {
      const { strict, scene } = served
      if (strict) c.header('content-security-policy', strictPolicy(server.url.replace('http', 'ws')))
      const sheet = files.find(({ fileName }) => fileName.endsWith('.css'))!
      const root = scene
        ? `<div id="root" data-scene="${encodeURIComponent(JSON.stringify(scene))}">${renderToString(createElement(App, scene))}</div>`
        : '<div id="root"></div>'
      return c.html(
        `<!doctype html><link rel="icon" href="data:,"><link rel="stylesheet" href="/${sheet.fileName}">${root}<script type="module" src="/${files[0].fileName}"></script>`,
      )
    })
    .notFound((c) => (strays.push(`own: ${c.req.path}`), c.body(null, 404)))
  const listener = getRequestListener(app.fetch)
  const own = await listen(createServer((request, response) => void listener(request, response)))

  const page = await context.newPage()
  onTestFinished(() => page.close())
  page.setDefaultTimeout(8000)
  page.on('pageerror', (error) => strays.push(`error: ${error.message}`))
  page.on('dialog', (dialog) => (strays.push('script ran'), void dialog.dismiss()))
  page.on('request', (request) => {
    const { host, pathname } = new URL(request.url())
    if (host !== own || !/^\/($|assets\/|agent\/|chat$|saved\/)/.test(pathname))
      strays.push(`page: ${pathname}`)
  })
  await page.addInitScript(probe)

  return {
    page,
    server,
    api,
    backend,
    saved,
    reported,
    outside,
    /** With a `scene`, the page is rendered on the server and hydrated. */
    load: async (how: typeof served = {}) => {
      served = how
      await page.goto(`http://${own}/`)
    },
    // As text, since Playwright is slow to copy a large object.
    show: (scene: Scene) => page.evaluate((json) => window.show(JSON.parse(json)), JSON.stringify(scene)),
    newSession: async () => (await api.open(openBody())).id,
    async send(text: string) {
      await page.locator('.tl-chat textarea').fill(text)
      await page.keyboard.press('Enter')
    },
    findings: async () => [...strays, ...(await page.evaluate(() => [...window.findings]))],
  }
}

export type Site = Awaited<ReturnType<typeof openSite>>

export function sse(chunks: readonly object[]): Response {
  const body = chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join('')
  return new Response(body, { headers: { 'content-type': 'text/event-stream' } })
}
