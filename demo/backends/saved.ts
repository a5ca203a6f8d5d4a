// Where the page keeps conversations for the backends that keep none. A real app would use its database.
import { type Context, Hono } from 'hono'
import { getCookie } from 'hono/cookie'
import type { SessionSummary } from 'turnline/core'

interface Saved {
  summary: SessionSummary
  records: unknown[]
  revision: number
}

export function savedRoute() {
  const shelves = new Map<string, Map<string, Saved>>()
  function shelf(c: Context) {
    const key = `${getCookie(c, 'visitor')} ${c.req.param('backend')}`
    if (!shelves.has(key)) shelves.set(key, new Map())
    return shelves.get(key)!
  }
  return new Hono()
    .get('/:backend', (c) =>
      c.json({ sessions: [...shelf(c).values()].map(({ summary }) => summary).reverse() }),
    )
    .get('/:backend/:id', (c) => {
      const saved = shelf(c).get(c.req.param('id'))
      return saved
        ? c.json({ records: saved.records, revision: saved.revision })
        : c.json({ code: 'not_found', message: 'This chat is not yours, or the demo has restarted.' }, 404)
    })
    .put('/:backend/:id', async (c) => {
      const saved = await c.req.json<Saved>()
      const next = (shelf(c).get(c.req.param('id'))?.revision ?? 0) + 1
      if (saved.revision !== next) return c.json({ code: 'conflict', message: 'It has changed.' }, 409)
      shelf(c).set(c.req.param('id'), saved)
      return c.body(null, 204)
    })
    .delete('/:backend/:id', (c) => (shelf(c).delete(c.req.param('id')), c.body(null, 204)))
}
