import type { Page } from 'playwright'
import { file, say, tools } from 'turnline/testing/server'
import { expect, it } from 'vitest'
import { hostile } from './hostile.ts'
import { openSite } from './site.ts'

const VIEWS = ['events', 'waterfall', 'cost', 'anomalies'] as const

/** Opens every card, and whatever that reveals, and gives the page's text. */
function openAll(page: Page): Promise<string> {
  return page.evaluate(async () => {
    // Tall enough that no row is left out of the window.
    document.getElementById('root')!.style.blockSize = '100000px'
    for (let closed; (closed = document.querySelectorAll<HTMLElement>('[aria-expanded=false]')).length;) {
      closed.forEach((button) => button.click())
      await new Promise(requestAnimationFrame)
    }
    return document.body.textContent
  })
}

async function expectShown(page: Page, places: readonly string[]): Promise<void> {
  const missing = (text: string) => places.filter((place) => !text.includes(place))
  await expect.poll(async () => missing(await openAll(page))).toEqual([])
}

export function content(): void {
  // Without a policy too, so that it is never the policy that keeps the page safe.
  for (const strict of [false, true]) {
    const policy = strict ? 'under a strict policy' : 'with no policy'

    it(`shows hostile content inertly in a served chat and an opened log, ${policy}`, async () => {
      const { page, outside, load, show, findings } = await openSite()
      const { records, places, markup } = hostile(outside)
      await load({ strict, scene: { backend: 'plain', id: 'a', records, parts: ['chat'] } })
      await expectShown(page, places)
      await page.locator('.tl-image-placeholder').first().waitFor()
      expect(await findings()).toEqual([])

      await show({ parts: ['log'] })
      const lines = [...records.map((record) => JSON.stringify(record)), markup].join('\n')
      await page
        .locator('input[type=file]')
        .setInputFiles({ name: '<img src=leak>.jsonl', mimeType: 'text/html', buffer: Buffer.from(lines) })
      // A log's questions cannot be answered, so they have no fields.
      await expectShown(
        page,
        places.filter((place) => !/field|option/.test(place)),
      )
      for (const view of VIEWS) {
        await show({ parts: ['log'], state: { view, search: '<img' } })
        expect(await openAll(page), view).toContain('<img src=')
      }
      const details = await page.evaluate((count) => {
        return Array.from({ length: count }, (_, record) => {
          window.show({ parts: ['log'], state: { view: 'cost', record } })
          return document.querySelector('.tl-details')
        }).filter(Boolean).length
      }, records.length)
      expect([details, await findings()]).toEqual([records.length, []])
    })
  }

  it('streams hostile content, titles and output files under a strict policy', async () => {
    const site = await openSite({
      agent: (text) => [tools({ name: 'read', output: text }), file({ name: text, content: '' }), say(text)],
    })
    const { page, server, backend } = site
    const { markup, markdown } = hostile(site.outside)
    const id = await site.newSession()
    backend.listed = [{ id }, { id: await site.newSession(), title: `@title@ ${markup}` }]
    await site.load({ strict: true })
    await site.show({ id, parts: ['list', 'chat', 'console'] })
    await expect.poll(() => server.openSockets()).toBe(1)
    await site.send(`@first@ ${markup}\n\n${markdown}`)
    await page.locator('.tl-file button').waitFor({ state: 'attached' })
    for (const list of ['.tl-sessions', '.tl-console'])
      await expect.poll(() => page.locator(list).first().textContent()).toMatch(/@first@.*@title@/s)
    await openAll(page)
    expect(await site.findings()).toEqual([])
  })

  it('renders every view of the inspector on the server under a strict policy', async () => {
    const { page, outside, load, findings } = await openSite()
    const { records } = hostile(outside)
    for (const view of ['conversation', ...VIEWS] as const) {
      await load({ strict: true, scene: { records, parts: ['log'], state: { view } } })
      await page.getByRole('tabpanel').waitFor()
      expect(await findings(), view).toEqual([])
    }
  })

  it('saves inline files as bytes, and fetches a picture only on a click, with no referrer', async () => {
    const { page, outside, load, show, findings } = await openSite()
    await load()
    await show({ backend: 'plain', id: 'a', records: hostile(outside).records.slice(0, 4), parts: ['chat'] })
    await page.locator('.tl-files').first().waitFor()
    const downloads: string[] = []
    page.on('download', (download) => downloads.push(new URL(download.url()).protocol))
    const buttons = page.locator('.tl-files').first().locator('button')
    for (const button of await buttons.all()) await button.dispatchEvent('click')
    await expect.poll(() => downloads).toEqual(Array(4).fill('blob:'))
    expect(await findings()).toEqual([])

    const request = page.waitForRequest(`http://${outside}/leak`)
    await page.locator('.tl-image-placeholder').first().dispatchEvent('click')
    expect(await (await request).allHeaders()).not.toHaveProperty('referer')
    await expect.poll(async () => (await findings()).sort()).toEqual(['outside: connection', 'page: /leak'])
  })

  it('notices each kind of fault when the same markup is written into the page', async () => {
    const { page, outside, load, findings } = await openSite()
    const markup = `<img src="/leak" onerror="alert(1)"><a href=" javascript:0"></a><iframe src="//${outside}"></iframe>`
    const write = () => page.evaluate((html) => (document.getElementById('root')!.innerHTML = html), markup)
    const kinds = async () => [...new Set((await findings()).map((found) => found.split(':')[0]!))].sort()
    await load()
    await write()
    await expect
      .poll(kinds)
      .toEqual(['attribute', 'element', 'link', 'outside', 'own', 'page', 'script ran', 'url'])
    await load({ strict: true })
    await expect(write()).rejects.toThrow('TrustedHTML')
    await expect.poll(kinds).toContain('violation')
  })
}
