import { createHash } from 'node:crypto'
import type { Server, ServerResponse } from 'node:http'
import { join } from 'node:path'
import { type HttpBindings, serve } from '@hono/node-server'
import { Hono } from 'hono'
import { getCookie, setCookie } from 'hono/cookie'
import { getMimeType } from 'hono/utils/mime'
import { createAexHandler } from 'turnline/server'
import { type LocalServerOptions, startLocalServer } from 'turnline/testing/server'
import { build, type Rolldown } from 'vite'
import { agUiRoute } from './backends/ag-ui.ts'
import { aiSdkRoute } from './backends/ai-sdk.ts'
import type { ModelSettings } from './backends/real-model.ts'
import { savedRoute } from './backends/saved.ts'

/** The page and its assets, by path. */
export async function buildPage() {
  const configFile = join(import.meta.dirname, 'vite.config.ts')
  const built = await build({
    root: import.meta.dirname,
    configFile,
    logLevel: 'error',
    build: {
      write: false,
      rolldownOptions: {
        input: ['index.html', 'console.html'].map((page) => join(import.meta.dirname, page)),
      },
    },
  })
  const { output } = built as Rolldown.RolldownOutput
  return new Map(
    output.map((file) => [`/${file.fileName}`, file.type === 'chunk' ? file.code : String(file.source)]),
  )
}

interface DemoOptions extends LocalServerOptions {
  readonly port?: number
  readonly files: Map<string, string>
  /** The real service, in place of the local one. */
  readonly live?: { apiKey: string; baseUrl?: string; model: string; providerKey?: string }
  /** A real model for the AI SDK route, in place of the script. */
  readonly model?: ModelSettings
}

export async function startDemo({ port = 0, files, live, model, ...options }: DemoOptions) {
  const local = await startLocalServer(options)
  /** A real app would keep this in its database. */
  const owners = new Map<string, string>()
  const providerKey = live ? live.providerKey : options.generation !== 'run-terminal' && 'not-a-real-key'

  const service = { apiKey: live?.apiKey ?? local.apiKey, baseUrl: live ? live.baseUrl : local.url }
  const agent = createAexHandler({
    ...service,
    identify: (request) => /\bvisitor=([\w-]+)/.exec(request.headers.get('cookie') ?? '')?.[1],
    authorize: ({ caller, sessionId }) =>
      sessionId === undefined ||
      owners.get(sessionId) === caller || { reason: 'This chat is not yours, or the demo has restarted.' },
    sessionConfig: () => ({
      model: live?.model ?? 'scripted',
      outputMode: 'stream',
      ...(providerKey && { provider: 'anthropic', apiKeys: { anthropic: providerKey } }),
    }),
    onOpen: ({ caller, sessionId }) => owners.set(sessionId, caller),
    listSessions: ({ caller }) => [...owners.keys()].filter((id) => owners.get(id) === caller).reverse(),
  })

  // Whoever can reach this port is staff. A real app checks a role here.
  const admin = createAexHandler({
    ...service,
    identify: () => 'staff',
    authorize: ({ action, sessionId }) =>
      action === 'list' || (action !== 'send' && action !== 'delete' && owners.has(sessionId ?? '')),
    listSessions: () => [...owners.keys()].reverse(),
  })

  const aiSdk = aiSdkRoute({ ...options, model })
  const streams = new Set<ServerResponse>()
  function drop() {
    local.faults.drop()
    for (const stream of streams) stream.destroy()
  }

  const app = new Hono<{ Bindings: HttpBindings }>()
    // Another site could otherwise point a name of its own at this port, and spend a real key.
    .use((c, next) =>
      /^(127\.0\.0\.1|localhost)$/.test(new URL(c.req.url).hostname)
        ? next()
        : Promise.resolve(c.text('', 403)),
    )
    .all('/agent/*', (c) => agent(c.req.raw))
    .all('/admin/*', (c) => admin(c.req.raw))
    // The handlers above check this for themselves. Another port on this machine is another site too.
    .use(async (c, next) => {
      const { origin } = new URL(c.req.url)
      return (c.req.header('origin') ?? origin) === origin ? next() : c.text('', 403)
    })
    .use(({ req, env: { outgoing } }, next) => {
      if (req.header('accept') === 'text/event-stream')
        streams.add(outgoing.on('close', () => streams.delete(outgoing)))
      return next()
    })
    .route('/ag-ui', agUiRoute(options))
    .route('/ai-sdk', aiSdk.app)
    .route('/saved', savedRoute())
    .get('/settings', (c) => {
      // The cookie is the visitor's credential, so the page gets another name for them.
      const userId = createHash('sha256')
        .update(getCookie(c, 'visitor') ?? '')
        .digest('hex')
        .slice(0, 16)
      return c.json({ nahUrl: `${local.url}/nah`, scripted: !live, model: model?.name, userId })
    })
    .post('/drop', (c) => (drop(), c.body(null, 204)))
    .get('*', (c) => {
      const path = c.req.path === '/' ? '/index.html' : c.req.path
      const file = files.get(path)
      if (file === undefined) return c.notFound()
      if (!getCookie(c, 'visitor'))
        setCookie(c, 'visitor', crypto.randomUUID(), { httpOnly: true, sameSite: 'Lax' })
      return c.body(file, 200, { 'content-type': getMimeType(path) ?? 'text/plain' })
    })

  let server: Server
  const url = await new Promise<string>((resolve, reject) => {
    server = serve({ fetch: app.fetch, hostname: '127.0.0.1', port }, (at) =>
      resolve(`http://127.0.0.1:${at.port}`),
    ) as Server
    server.on('error', reject)
  })

  async function close() {
    server.close().closeAllConnections()
    aiSdk.close()
    await local.close()
  }

  return { url, local, owners, close }
}
