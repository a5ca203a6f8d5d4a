// Where the page keeps conversations for the backends that keep none. A real app would use its database.
import { type Context, Hono } from 'hono'
import { getCookie } from 'hono/cookie'
import type { SessionSummary } from 'turnline/core'

export function savedRoute() {
  const shelves = new Map<string, Map<string, { summary: SessionSummary; records: unknown[] }>>()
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
        ? c.json({ records: saved.records })
        : c.json({ code: 'not_found', message: 'This chat is not yours, or the demo has restarted.' }, 404)
    })
    .put(
      '/:backend/:id',
      async (c) => (shelf(c).set(c.req.param('id'), await c.req.json()), c.body(null, 204)),
    )
    .delete('/:backend/:id', (c) => (shelf(c).delete(c.req.param('id')), c.body(null, 204)))
}
