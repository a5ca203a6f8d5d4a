// What the browser keeps of drafts and unsent messages, in real tabs.
import type { Page } from 'playwright'
import { createGate, say } from 'turnline/testing/server'
import { describe, expect, it } from 'vitest'
import { conversation, prepareDemo, savedLog, submit } from '../support/demo.ts'

const openDemo = prepareDemo()

const draft = (page: Page) => () => page.getByRole('textbox').inputValue()
const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click()
const chips = (page: Page) => () =>
  page
    .locator('.tl-pending')
    .evaluateAll((all) =>
      all.map((chip) => `${chip.querySelector('.tl-bubble')?.textContent} ${chip.dataset.phase}`),
    )

/** The keys of all the rows in IndexedDB. */
const storedKeys = (page: Page) =>
  page.evaluate(async () => {
    const done = <T>(request: IDBRequest<T>) =>
      new Promise<T>((resolve) => request.addEventListener('success', () => resolve(request.result)))
    if (!(await indexedDB.databases()).length) return []
    const database = await done(indexedDB.open('turnline'))
    const keys = await done(database.transaction('rows').objectStore('rows').getAllKeys())
    database.close()
    return keys as string[][]
  })
const storedFiles = (page: Page) => async () => (await storedKeys(page)).filter((key) => key[1] === 'file')

const asksBeforeLeaving = (page: Page) => () =>
  page.evaluate(() => !dispatchEvent(new Event('beforeunload', { cancelable: true })))

function attach(page: Page, bytes: number) {
  const file = { name: 'scan.pdf', mimeType: 'application/pdf', buffer: Buffer.alloc(bytes, 'x') }
  return page.locator('input[type=file]').setInputFiles(file)
}

/** As the browser's own Duplicate does, `window.open` copies the tab's `sessionStorage`. */
async function duplicate(page: Page): Promise<Page> {
  const [copy] = await Promise.all([
    page.waitForEvent('popup'),
    page.evaluate(() => void open(location.href)),
  ])
  await copy.getByRole('textbox').waitFor()
  return copy
}

/** A turn that runs until the gate opens, and "Two" queued behind it. */
async function withQueued(query = '', initScript = '') {
  const gate = createGate()
  const demo = await openDemo({
    agent: (prompt) => (prompt === 'One' ? [say('Half', gate, ' whole')] : [say('Noted')]),
  })
  await demo.context.addInitScript(initScript)
  const first = await demo.tab(`${demo.url}/?${query}`)
  await submit(first, 'One')
  await expect.poll(conversation(first)).toContain('Half')
  await submit(first, 'Two')
  await expect.poll(chips(first)).toEqual(['Two queued'])
  const sent: string[] = []
  demo.context.on('request', (request) => {
    if (request.method() === 'POST' && request.url().endsWith('/messages'))
      sent.push(request.postData() ?? '')
  })
  return { demo, gate, first, sent }
}

describe('with a scope', () => {
  it('keeps a draft past its tab, for that user alone, and has it in every tab', async () => {
    const demo = await openDemo()
    const first = await demo.tab(`${demo.url}/?scope=ann`)
    await first.getByRole('textbox').fill('Dear')
    await first.close()
    const [second, third, other] = await Promise.all(
      ['ann', 'ann', 'bob'].map((scope) => demo.tab(`${demo.url}/?scope=${scope}`)),
    )
    await expect.poll(draft(second!)).toBe('Dear')
    await second!.getByRole('textbox').fill('Dear all')
    await expect.poll(draft(third!)).toBe('Dear all')
    expect(await draft(other!)()).toBe('')
  })

  it('never sends a message that a duplicated tab has discarded', async () => {
    const { gate, first, sent } = await withQueued()
    const copy = await duplicate(first)
    await expect.poll(chips(copy)).toEqual(['Two queued'])
    await press(copy, 'Discard')
    await expect.poll(chips(first)).toEqual([])
    gate.open()
    await submit(copy, 'Three')
    await expect.poll(conversation(first)).toMatch(/whole.*Three\s+Noted/s)
    expect(sent).toEqual([expect.stringContaining('Three')])
  })

  it.each(['open', 'closed'])('sends a message from one of three tabs, when its own is %s', async (state) => {
    const { demo, gate, first, sent } = await withQueued()
    const others = await Promise.all([demo.tab(first.url()), demo.tab(first.url())])
    for (const tab of others) await expect.poll(chips(tab)).toEqual(['Two queued'])
    if (state === 'closed') await first.close()
    gate.open()
    for (const tab of others) {
      await expect.poll(conversation(tab)).toMatch(/Two\s+Noted/)
      await expect.poll(chips(tab)).toEqual([])
    }
    expect(sent).toHaveLength(1)
  })

  it('sends a failed message once when two tabs retry it at the same moment', async () => {
    const demo = await openDemo({ agent: () => [say('Noted')] })
    const first = await demo.tab(`${demo.url}/?backend=nah&session=s`)
    let requests = 0
    await demo.context.route('**/nah', async (route) => {
      if (!route.request().postData()?.includes('Once')) return route.continue()
      requests++
      return requests > 1 ? route.continue() : route.abort()
    })
    await submit(first, 'Once')
    const tabs = [first, await demo.tab(first.url())]
    for (const tab of tabs) await expect.poll(chips(tab)).toEqual(['Once failed'])
    const at = Date.now() + 300
    await Promise.all(
      tabs.map((tab) =>
        tab
          .locator('.tl-pending button')
          .first()
          .evaluate((retry: HTMLElement, time) => {
            // The page is kept busy, so that it cannot hear of the other's click first.
            while (Date.now() < time);
            retry.click()
          }, at),
      ),
    )
    for (const tab of tabs) await expect.poll(chips(tab)).toEqual([])
    expect(requests).toBe(2)
  })

  it('leaves a message to its tab, though that tab is slow to get the lock', async () => {
    const demo = await openDemo({ agent: () => [say('Noted')] })
    const [sender, other] = [await demo.tab(), await demo.tab()]
    await other.getByRole('textbox').waitFor()
    await sender.evaluate(`const request = navigator.locks.request.bind(navigator.locks)
      navigator.locks.request = (...given) => new Promise((go) => setTimeout(go, 600)).then(() => request(...given))`)
    await submit(sender, 'Mine')
    await expect.poll(conversation(sender)).toMatch(/Mine\s+Noted/)
    expect(other.url()).not.toContain('session=')
  })

  it('with no Web Locks, takes a message over only once its tab has closed', async () => {
    const { demo, first } = await withQueued('backend=ag-ui', 'delete Navigator.prototype.locks')
    const second = await demo.tab(first.url())
    await expect.poll(chips(second)).toEqual(['Two queued'])
    // Longer than a tab may stay silent.
    await second.waitForTimeout(2600)
    expect([await chips(first)(), await chips(second)()]).toEqual([['Two queued'], ['Two queued']])
    await first.close()
    await expect.poll(chips(second)).toEqual(['Two undelivered'])
  })

  it.each(['goes on', 'closes'])(
    'leaves a new chat alone when another tab %s while opening its own',
    async (way) => {
      const demo = await openDemo({ agent: () => [say('Noted')] })
      const [opener, other] = [await demo.tab(), await demo.tab()]
      const gate = createGate()
      await opener.route('**/*', async (route) => {
        if (route.request().method() === 'POST') await gate.pass()
        await route.continue().catch(() => {})
      })
      await submit(opener, 'First topic')
      await gate.reached
      await expect.poll(draft(other)).toBe('')
      await other.getByRole('textbox').fill('Second topic')
      await expect.poll(draft(opener)).toBe('Second topic')
      if (way === 'closes') await opener.close()
      gate.open()
      if (way === 'goes on') await expect.poll(conversation(opener)).toMatch(/First topic\s+Noted/)
      else await other.locator('.tl-session', { hasText: 'First topic' }).waitFor()
      expect([await draft(other)(), other.url().includes('session=')]).toEqual(['Second topic', false])
    },
  )

  it('goes on to the session when its own tab reloads while a new chat opens', async () => {
    const demo = await openDemo({ agent: () => [say('Noted')] })
    const page = await demo.tab()
    let hung = 0
    await page.route('**/*', async (route) => {
      if (route.request().method() === 'POST' && !hung) hung++
      else await route.continue()
    })
    await submit(page, 'First topic')
    await expect.poll(() => hung).toBe(1)
    await page.reload()
    await expect.poll(conversation(page)).toMatch(/First topic\s+Noted/)
  })

  it('deletes with a chat the part of an answer that a closed tab had kept', async () => {
    const { demo, gate, first } = await withQueued()
    await press(first, 'Discard')
    const previews = (page: Page) => () =>
      page.evaluate(() => Object.keys(localStorage).filter((name) => name.endsWith(':preview')))
    await expect.poll(previews(first)).toHaveLength(1)
    await first.close()
    gate.open()
    const second = await demo.tab()
    await second.locator('.tl-session .tl-icon-button').click()
    await press(second, 'Delete')
    await expect.poll(previews(second)).toEqual([])
  })

  it('sends a queued message after a reload in another chat', async () => {
    const { gate, first, sent } = await withQueued()
    await press(first, 'New chat')
    await first.reload()
    gate.open()
    await expect.poll(() => sent).toEqual([expect.stringContaining('Two')])
  })

  it('marks a chat whose message waits for the user, and deletes that with the chat in every tab', async () => {
    const { demo, first } = await withQueued()
    await first.getByRole('textbox').fill('Private')
    await press(first, 'Stop')
    const second = await demo.tab()
    await expect
      .poll(() => second.locator('.tl-session[data-unsent]').innerText())
      .toContain('Message not sent')
    expect(await first.locator('[data-unsent]').count()).toBe(0)
    await second.locator('.tl-session .tl-icon-button').click()
    await press(second, 'Delete')
    await expect.poll(async () => [await chips(first)(), await draft(first)()]).toEqual([[], ''])
    await expect.poll(() => second.evaluate(() => localStorage.length)).toBe(0)
  })

  it('has a message whose page crashed as it was submitted', async () => {
    const demo = await openDemo()
    const page = await demo.tab(`${demo.url}/?backend=nah&session=s`)
    const cdp = await demo.context.newCDPSession(page)
    await page.route('**/nah', () => {})
    await submit(page, 'Last words')
    cdp.send('Page.crash').catch(() => {})
    await page.waitForEvent('crash')
    const next = await demo.tab(page.url())
    await expect.poll(chips(next)).toEqual(['Last words failed'])
  })
})

describe('with no scope', () => {
  it('keeps a draft and its file through a reload, and through nothing else', async () => {
    const demo = await openDemo()
    const page = await demo.tab(`${demo.url}/?scope=&backend=ai-sdk`)
    await page.getByRole('textbox').fill('Private')
    await attach(page, 100)
    await expect.poll(storedFiles(page)).toHaveLength(1)
    await page.reload()
    await expect.poll(draft(page)).toBe('Private')
    await page
      .getByTitle(/scan\.pdf/)
      .first()
      .waitFor()
    const copy = await duplicate(page)
    expect(await draft(copy)()).toBe('')
    await copy.close()

    await page.clock.install()
    await page.goto(`${demo.url}/settings`)
    await page.goBack()
    expect(await draft(page)()).toBe('')
    await expect.poll(() => page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain('Private')
    await expect.poll(async () => (await page.clock.fastForward(61_000), storedFiles(page)())).toEqual([])
  })

  it.each(['a second reload', 'a long wait'])(
    'hands nothing over across a sign-in form and %s',
    async (how) => {
      const demo = await openDemo()
      const page = await demo.tab(`${demo.url}/?scope=`)
      await page.getByRole('textbox').fill('Private')
      if (how === 'a long wait') {
        await page.addInitScript(
          'const now = performance.now.bind(performance); performance.now = () => now() + 60000',
        )
      } else {
        await page.route(
          page.url(),
          (route) => route.fulfill({ contentType: 'text/html', body: 'Sign in' }),
          { times: 1 },
        )
        await page.reload()
      }
      await page.reload()
      expect(await draft(page)()).toBe('')
    },
  )

  it('asks before closing only while a message would be lost', async () => {
    const { first } = await withQueued('scope=')
    await expect.poll(asksBeforeLeaving(first)).toBe(true)
    await press(first, 'Discard')
    await expect.poll(asksBeforeLeaving(first)).toBe(false)
  })
})

it.each(['ann', ''])('moves an entry of the first format, with the scope "%s"', async (scope) => {
  const demo = await openDemo()
  const page = await demo.tab(`${demo.url}/settings`)
  const name = `turnline:${JSON.stringify([scope, 'nah', 's'])}`
  const message = { id: 'k', text: 'Unsent', delivery: 'follow-up', phase: 'queued' }
  const state = { draft: 'Half', pending: [{ type: 'turnline.pending', v: 1, message }], notes: [], keys: [] }
  await page.evaluate(
    ([key, value]) => sessionStorage.setItem(key!, value!),
    [name, JSON.stringify({ state, version: 1 })],
  )
  await page.goto(`${demo.url}/?backend=nah&session=s&scope=${scope}`)
  await expect.poll(chips(page)).toEqual(['Unsent undelivered'])
  await page.reload()
  await expect.poll(chips(page)).toEqual(['Unsent undelivered'])
  expect([await draft(page)(), await page.evaluate((key) => sessionStorage.getItem(key), name)]).toEqual([
    'Half',
    null,
  ])
})

it('stores a 4.5 MB file once, and retries with it after a reload', async () => {
  const demo = await openDemo({ agent: () => [say('Noted')] })
  const page = await demo.tab(`${demo.url}/?backend=ai-sdk`)
  await submit(page, 'Hello')
  await expect.poll(() => savedLog(page)).toContain('finish')
  const sizes: number[] = []
  await page.route(`${demo.url}/ai-sdk`, (route) => {
    sizes.push(route.request().postData()?.length ?? 0)
    return route.fulfill({ status: 400 })
  })
  await attach(page, 4_500_000)
  await expect.poll(storedFiles(page)).toHaveLength(1)
  const stored = await storedFiles(page)()
  await submit(page, 'Look')
  await expect.poll(chips(page)).toEqual([expect.stringMatching(/Look failed$/)])
  expect(await asksBeforeLeaving(page)()).toBe(false)
  await page.reload()
  await press(page, 'Retry')
  await expect.poll(() => sizes.map((size) => size > 6_000_000)).toEqual([true, true])
  expect(await storedFiles(page)()).toEqual(stored)
  expect(await page.evaluate(() => JSON.stringify(localStorage).length)).toBeLessThan(2000)
  await press(page, 'Discard')
  await expect.poll(storedFiles(page)).toEqual([])
})

it('signs out every tab, and leaves nothing stored', async () => {
  const demo = await openDemo()
  const tabs = await Promise.all(
    ['ann', ''].map((scope) => demo.tab(`${demo.url}/?backend=ai-sdk&scope=${scope}`)),
  )
  for (const tab of tabs) {
    await tab.getByRole('textbox').fill('Private')
    await attach(tab, 100)
  }
  const third = await demo.tab()
  await expect.poll(storedFiles(third)).toHaveLength(2)
  await press(third, 'Clear this browser')
  for (const tab of tabs) {
    await expect.poll(draft(tab)).toBe('')
    expect(await tab.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).toBe('[{},{}]')
  }
  await expect.poll(storedFiles(third)).toEqual([])
})

it.each(['nah', 'ai-sdk'])('stores nothing more after a sign-out in mid-run, on %s', async (backend) => {
  const { demo, first } = await withQueued(`backend=${backend}`)
  await press(first, 'Clear this browser')
  // Long enough for the session to open again, and for its first writes.
  await first.waitForTimeout(1500)
  await first.goto(`${demo.url}/settings`)
  expect([await storedKeys(first), await first.evaluate(() => localStorage.length)]).toEqual([[], 0])
})

const BROKEN_STORAGE = {
  full: `for (let size = 2 ** 22, n = 0; size >= 1; )
    try { localStorage.setItem(String.fromCharCode(200 + n++), 'x'.repeat(size)) } catch { size /= 2 }`,
  blocked: `const refuse = () => { throw new DOMException('Denied', 'SecurityError') }
    for (const name of ['localStorage', 'sessionStorage']) Object.defineProperty(window, name, { get: refuse })
    IDBFactory.prototype.open = refuse
    if (navigator.locks) navigator.locks.request = async () => refuse()`,
}

it.each(['full', 'blocked'] as const)('works with storage %s, and says what it cannot keep', async (how) => {
  const gate = createGate()
  const demo = await openDemo({
    agent: (prompt) => (prompt === 'One' ? [say('Half', gate)] : [say('Noted')]),
  })
  await demo.context.addInitScript(BROKEN_STORAGE[how])
  const page = await demo.tab()
  await submit(page, 'One')
  await expect.poll(conversation(page)).toContain('Half')
  await submit(page, 'Two')
  await page.getByText('Cannot store unsent text.').waitFor()
  expect(await asksBeforeLeaving(page)()).toBe(true)
  gate.open()
  await expect.poll(conversation(page)).toMatch(/Two\s+Noted/)
  await expect.poll(asksBeforeLeaving(page)).toBe(false)
})

it.each(['aex', 'nah', 'ag-ui', 'ai-sdk'])(
  'stops and discards a request that hangs, on %s',
  async (backend) => {
    const demo = await openDemo({ agent: () => [say('Noted')] })
    const page = await demo.tab(`${demo.url}/?backend=${backend}`)
    let hung = 0
    await page.route('**/*', async (route) => {
      const request = route.request()
      if (request.method() === 'POST' && /Hang \d/.test(request.postData() ?? '') && hung < 2) hung++
      else await route.continue()
    })
    await submit(page, 'Hang 1')
    await expect.poll(() => hung).toBe(1)
    await press(page, 'Stop')
    await page.locator('.tl-chat[data-status="idle"]').waitFor()
    expect(await page.locator('.tl-timeline').innerText()).toMatch(
      /Hang 1.*(may have been delivered|Stopped)/s,
    )
    await submit(page, 'Hang 2')
    await expect.poll(() => hung).toBe(2)
    await page.locator('[data-phase="sending"]').getByRole('button', { name: 'Discard' }).click()
    await expect.poll(() => page.locator('.tl-timeline').innerText()).not.toContain('Hang 2')
    await submit(page, 'Go on')
    await expect.poll(conversation(page)).toMatch(/Go on\s+Noted/)
  },
)
