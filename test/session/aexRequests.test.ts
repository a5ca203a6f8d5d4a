// How much the aex transport asks of the service, and when.
import { file } from 'turnline/testing/server'
import { expect, it } from 'vitest'
import { serveAex } from '../support/live.ts'

it('makes no request for events until a ticket’s Retry-After has passed', async () => {
  const times: { url: string; at: number }[] = []
  const timed: typeof fetch = (url, init) => {
    times.push({ url: url as string, at: performance.now() })
    return fetch(url, init)
  }
  const { server, tab } = await serveAex({}, { fetch: timed })
  server.faults.refuse({ status: 429, code: 'rate_limited', path: '/ticket', retryAfterSeconds: 0.5 })
  tab()
  await expect.poll(() => server.openSockets()).toBe(1)
  const [, refused, next] = times.filter(({ url }) => url.includes('/events'))
  expect(refused?.url).toMatch(/ticket$/)
  expect(next!.at - refused!.at).toBeGreaterThanOrEqual(499)
})

it.each(['park', 'run-terminal'] as const)(
  'gives output files with or without links (%s)',
  async (generation) => {
    const agent = () => ['a', 'b'].map((name) => file({ name, content: name.toUpperCase() }))
    const { server, transport, id, tab } = await serveAex({ generation, agent })
    const view = tab()
    view.send('go')
    await expect.poll(view.outcomes).toEqual(['succeeded'])
    const { signal } = new AbortController()
    const linkRequests = () => server.requests.filter(({ path }) => path.endsWith('/link')).length
    const read = async (url = '') => (await fetch(url)).text()

    const lazy = await transport.files!(id, signal, { links: 'on-demand' })
    expect([lazy.map(({ url }) => url), linkRequests()]).toEqual([[undefined, undefined], 0])
    expect(await read(await lazy[1]?.link?.())).toBe('B')

    const before = linkRequests()
    const ready = await transport.files!(id, signal)
    expect(await Promise.all(ready.map(({ url }) => read(url)))).toEqual(['A', 'B'])
    expect(linkRequests() - before).toBe(2)
  },
)
