import { createHash } from 'node:crypto'
import { Hono, type Context } from 'hono'
import * as v from 'valibot'
import type { ScriptedFile } from '../script.ts'
import type { AexSession, StoredFile } from './aex-session.ts'
import { ApiError, check, readJson } from './http.ts'
import { newId } from './wire.ts'

const LinkBody = v.strictObject({
  expiresInSeconds: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1)), 3600),
})

/** Output files, the event archive, and the expiring links to both. */
export function fileRoutes(find: (c: Context) => AexSession, isParkGeneration: boolean): Hono {
  const links = new Map<string, { file: ScriptedFile; expiresAtMs: number }>()
  const [owner, files] = isParkGeneration ? ['/api/runs/:id', 'outputs'] : ['/api/sessions/:id', 'files']
  const app = new Hono()

  function findFile(c: Context): StoredFile {
    const file = find(c).files.find(({ id }) => id === c.req.param('fileId'))
    if (!file) throw new ApiError(404, 'not_found', 'No such file.')
    return file
  }

  function describe(session: AexSession, { id, name, content, contentType, createdAt }: StoredFile) {
    const listed = { id, filename: name, sizeBytes: Buffer.byteLength(content), contentType, createdAt }
    if (isParkGeneration) return listed
    const sha256 = createHash('sha256').update(content).digest('hex')
    return { ...listed, checkpointId: session.checkpoint?.checkpointId, sha256 }
  }

  async function link(c: Context, file: ScriptedFile) {
    const { expiresInSeconds } = check(LinkBody, await readJson(c))
    const token = newId('link')
    links.set(token, { file, expiresAtMs: Date.now() + expiresInSeconds * 1000 })
    const url = new URL(`/links/${token}/${encodeURIComponent(file.name)}`, c.req.url).href
    return { url, expiresInSeconds }
  }

  function download(c: Context, { content, contentType = 'text/plain' }: ScriptedFile): Response {
    return c.body(content, 200, { 'content-type': contentType })
  }

  app.get(`/api/sessions/:id/${files}`, (c) => {
    const session = find(c)
    const listed = session.files.map((file) => describe(session, file))
    return c.json(isParkGeneration ? { outputs: listed } : { revision: session.checkpoint, files: listed })
  })

  app.post(`${owner}/${files}/:fileId/link`, async (c) => {
    const file = findFile(c)
    return c.json({ ...(await link(c, file)), ...(!isParkGeneration && { file: describe(find(c), file) }) })
  })

  app.get(`${owner}/${files}/:fileId/download`, (c) => download(c, findFile(c)))

  app.post(`${owner}/events/link`, async (c) => {
    const content = find(c)
      .journal.entries.filter(({ envelope }) => envelope.channel !== 'log')
      .map(({ envelope }) => `${JSON.stringify(envelope)}\n`)
      .join('')
    return c.json(await link(c, { name: 'events.jsonl', content, contentType: 'application/x-ndjson' }))
  })

  app.get('/links/:token/:name', (c) => {
    const { file, expiresAtMs = 0 } = links.get(c.req.param('token')) ?? {}
    if (!file || Date.now() >= expiresAtMs) throw new ApiError(403, 'forbidden', 'Unknown or expired link.')
    return download(c, file)
  })

  return app
}
