import { say, tools } from 'turnline/testing/server'
import { describe, expect, it } from 'vitest'
import { serveAex } from '../support/live.ts'
import { connect, generations } from './support.ts'

describe.each(generations)('%s', (generation) => {
  /** A tab on a session of three turns, whose lists take several pages. */
  async function openLongSession() {
    const agent = (prompt: string) => [
      prompt === 'ship' ? tools({ name: 'deploy', needsApproval: true, output: 'ok' }) : say(`Re: ${prompt}`),
    ]
    const { server, api, id, tab, transport } = await serveAex({ generation, agent, pageSize: 2 })
    async function sendElsewhere(text: string, status = 'idle') {
      await api.send(id, text)
      await expect.poll(async () => (await api.get(id)).status).toBe(status)
    }
    for (const text of ['one', 'two', 'three']) await sendElsewhere(text)
    const view = tab()
    await expect.poll(() => view.lines().at(-1)).toBe('text: Re: three')
    const start = server.requests.length
    const cursors = (list: string) =>
      server.requests
        .slice(start)
        .filter(({ method, path }) => method === 'GET' && path.endsWith(list))
        .map(({ query }) => query.cursor)
    return { id, view, transport, sendElsewhere, cursors }
  }

  it('reads a new prompt without the pages before it', async () => {
    const { view, sendElsewhere, cursors } = await openLongSession()
    await sendElsewhere('four')
    await expect
      .poll(view.lines)
      .toEqual(['one', 'two', 'three', 'four'].flatMap((text) => [`user: ${text}`, `text: Re: ${text}`]))
    expect(cursors('/messages')).not.toContain(undefined)
  })

  it('checks an approval without the pages that it has seen', async () => {
    const { view, sendElsewhere, cursors } = await openLongSession()
    await sendElsewhere('ship', 'awaiting_approval')
    await expect.poll(() => view.outcomes().at(-1)).toBe('awaiting-approval')
    await view.respond({ approved: true })
    await expect.poll(() => view.outcomes().at(-1)).toBe('succeeded')
    expect(cursors('/events')).not.toContain(undefined)
  })

  it('reads one page for a title', async () => {
    const { id, transport, cursors } = await openLongSession()
    expect(await transport.firstPrompt?.(id, new AbortController().signal)).toBe('one')
    expect(cursors('/messages')).toEqual([undefined])
  })
})

it('goes on past an empty page, and does not take a later 404 for a missing route', async () => {
  const { server, session } = await connect(
    {},
    {
      fetch: async (input, init) => {
        const url = new URL(new Request(input).url)
        if (!url.pathname.endsWith('/messages')) return fetch(input, init)
        if (!url.search) return Response.json({ messages: [], nextCursor: 'b' })
        return Response.json({ error: 'not_found' }, { status: 404 })
      },
    },
  )
  await expect(session.messages.all()).rejects.toMatchObject({ code: 'not_found' })
  expect(server.requests).toHaveLength(1)
})
