import { inspect } from 'node:util'
import { createAex } from 'turnline/aex'
import { file, say } from 'turnline/testing/server'
import { expect, it } from 'vitest'
import { serveAex } from '../support/live.ts'
import { TOKEN } from './page/App.tsx'
import { openSite, type Site } from './site.ts'

/** What a person could copy or be sent: the page's text, its storage, its console and the inspector's exports. */
async function exposed({ page, reported, findings }: Site): Promise<string> {
  const inPage = await page.evaluate(async () => {
    const exports: Blob[] = []
    URL.createObjectURL = (blob) => (exports.push(blob as Blob), '#')
    HTMLAnchorElement.prototype.click = () => {}
    for (const button of document.querySelectorAll<HTMLElement>('.tl-inspector details button'))
      if (/JSON Lines|Markdown/.test(button.textContent)) button.click()
    const texts = await Promise.all(exports.map((blob) => blob.text()))
    return {
      texts,
      rest: [
        document.body.textContent,
        Object.entries(sessionStorage),
        Object.entries(localStorage),
        window.printed,
      ],
    }
  })
  expect(inPage.texts.length).toBeGreaterThanOrEqual(2)
  return JSON.stringify([inPage, await findings(), inspect(reported, { depth: 9 })])
}

/** A gateway that quotes the request that it refuses. */
const quote = (url: string, headers: Headers) =>
  Response.json({ message: `Refused ${url} with ${headers.get('authorization')}` }, { status: 401 })

export function secrets(): void {
  it('keeps tickets, signed links and keys out of sight while sockets and requests fail', async () => {
    const site = await openSite({
      agent: (text) => [file({ name: 'a.txt', content: '' }), say(`Done ${text}`)],
    })
    const { page, server, backend } = site
    const { faults } = server
    const dialled = () => server.requests.flatMap(({ query }) => query.ticket ?? [])
    const shows = (text: string) => page.locator('.tl-chat', { hasText: text }).waitFor()
    const logged: string[] = []
    page.on('console', (message) => logged.push(message.text()))
    await site.load()
    await site.show({ id: await site.newSession(), parts: ['chat', 'inspector'] })
    await site.send('one')
    const opening = page.waitForResponse(/\/files\/[^/]+\/link$/)
    await page.getByTitle('Download a.txt').click()
    const { url: link } = (await (await opening).json()) as { url: string }

    faults.blockSockets = true
    faults.drop()
    await expect.poll(() => dialled().length).toBeGreaterThan(1)
    faults.loseResponse({ path: '/ticket' })
    faults.refuse({ path: '/ticket', status: 500, code: 'internal', message: `No ${server.apiKey}` })
    faults.blockSockets = false
    await expect.poll(() => server.openSockets()).toBe(1)

    faults.refuse({
      method: 'POST',
      path: '/messages',
      status: 400,
      code: 'bad',
      message: `Bad ${server.apiKey}`,
    })
    await site.send('two')
    await shows('Bad ')
    // With no clipboard to write to, this fails once it has the link.
    await page.getByRole('button', { name: 'Copy archive link' }).click()
    await expect.poll(() => server.requests.some(({ path }) => path.endsWith('/events/link'))).toBe(true)
    backend.gateway = ({ url, headers }) => quote(url, headers)
    await site.send('three')
    await expect.poll(() => page.evaluate(() => JSON.stringify(sessionStorage))).toContain('Refused')

    // Only the browser's own report of a failed socket holds a ticket, and no page can silence that.
    const others = logged.filter((line) => !line.startsWith('WebSocket connection to'))
    expect(logged.join()).toContain(dialled()[1])
    const seen = (await exposed(site)) + others.join()
    expect(seen).toContain('Done one')
    const all = [server.apiKey, TOKEN, ...dialled(), new URL(link).pathname.split('/')[2]!, '/links/']
    expect(all.filter((secret) => seen.includes(secret))).toEqual([])
  })

  it("keeps the app's token out of a run's error and its saved log", async () => {
    const site = await openSite()
    site.backend.chat = ({ url, headers }) => quote(url, headers)
    await site.load()
    await site.show({ backend: 'aiSdk', id: 'a', parts: ['chat', 'inspector'] })
    await site.send('Hello')
    await site.page.locator('.tl-inspector', { hasText: 'Refused' }).waitFor()
    expect((await exposed(site)) + site.saved.get('a')).not.toContain(TOKEN)
  })

  it('keeps a signed link out of the error when its download fails', async () => {
    const { server, id } = await serveAex()
    const failures = [
      (url: string) => new Response(`Cannot GET ${new URL(url).pathname}`, { status: 404 }),
      (url: string) => quote(url, new Headers()),
      (url: string) => Promise.reject(new TypeError(`request to ${url} failed`)),
    ]
    for (const fail of failures) {
      const client = createAex({
        baseUrl: server.url,
        apiKey: server.apiKey,
        fetch: async (url, init) =>
          typeof url === 'string' && url.includes('/links/') ? fail(url) : fetch(url, init),
      })
      const session = client.session(id)
      const error = await session
        .events()
        .download()
        .catch((thrown: unknown) => thrown)
      expect(error).toMatchObject({ name: 'TurnlineError' })
      expect(inspect(error, { depth: 9 })).not.toContain('/links/')
    }
  })

  it('does not quote a header that cannot be sent', async () => {
    const { server } = await serveAex()
    const broken = `${TOKEN}\nmore`
    for (const options of [{ apiKey: broken }, { headers: { authorization: broken } }]) {
      const client = createAex({ baseUrl: server.url, ...options })
      const error = await client.sessions.list().catch((thrown: unknown) => thrown)
      expect(error).toBeInstanceOf(TypeError)
      expect(inspect(error)).not.toContain(TOKEN)
    }
  })
}
