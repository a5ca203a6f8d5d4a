// Real tabs on one AI SDK or AG-UI session: the journal, the writer's lock and the app's store.
import type { BrowserContext, Page, Route } from 'playwright'
import { createGate, say, type Step, tools } from 'turnline/testing/server'
import { describe, expect, it } from 'vitest'
import { conversation, prepareDemo, savedLog, submit } from '../support/demo.ts'

const openDemo = prepareDemo()
const read = { name: 'read', output: 'ok' }
const deploy = { name: 'deploy', output: 'live', needsApproval: true }

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })
const status = (page: Page) => () => page.locator('.tl-storage').innerText()

/** The text of each row of the journal. */
const journal = (page: Page) => () =>
  page.evaluate(async () => {
    const done = <T>(request: IDBRequest<T>) =>
      new Promise<T>((resolve) => request.addEventListener('success', () => resolve(request.result)))
    const database = await done(indexedDB.open('turnline'))
    const rows = await done(database.transaction('rows').objectStore('rows').getAll())
    database.close()
    return rows.filter(({ key }) => key[0] === 'journal').map(({ value }) => JSON.stringify(value))
  })

/** Until the function that it returns is called, each save is handled like this and does not reach the store. */
async function divertSaves(context: BrowserContext, handle: (route: Route) => unknown) {
  const divert = (route: Route) => (route.request().method() === 'PUT' ? handle(route) : route.fallback())
  await context.route('**/saved/*/*', divert)
  return () => context.unroute('**/saved/*/*', divert)
}

const refuse = (route: Route) => route.fulfill({ status: 503 })

/** The first tab has sent "One", which the agent answers with these steps. */
async function begun(query: string, steps: Step[], prepare?: (context: BrowserContext) => Promise<unknown>) {
  const demo = await openDemo({ agent: (prompt) => (prompt === 'One' ? steps : [say('Noted')]) })
  const requests: string[] = []
  demo.context.on('request', (request) => {
    if (/\/(ag-ui|ai-sdk)$/.test(request.url()) && request.method() === 'POST')
      requests.push(request.postData() ?? '')
  })
  await prepare?.(demo.context)
  const first = await demo.tab(`${demo.url}/?${query}`)
  await submit(first, 'One')
  await first.waitForURL(/session=/)
  return { demo, first, requests, another: () => demo.tab(first.url()) }
}

async function inMidRun(query = 'backend=ag-ui', prepare?: Parameters<typeof begun>[2]) {
  const [gate, lastGate] = [createGate(), createGate()]
  const started = await begun(query, [tools(read), say('Half', gate, ' more', lastGate, ' whole')], prepare)
  await expect.poll(conversation(started.first)).toContain('Half')
  const second = await started.another()
  await second.locator('.tl-chat[data-status="running"]').waitFor()
  return { ...started, gate, lastGate, second }
}

describe('a second tab in mid-run', () => {
  it('follows live with no help from the store, and sends after the run', async () => {
    const { gate, lastGate, first, second } = await inMidRun('backend=ag-ui', (context) =>
      divertSaves(context, refuse),
    )
    await submit(second, 'Two')
    gate.open()
    await expect.poll(conversation(second)).toContain('Half more')
    lastGate.open()
    for (const tab of [first, second])
      await expect.poll(conversation(tab)).toMatch(/Half more whole.*Two.*Noted/s)
  })

  it('follows through the store when there is no scope', async () => {
    const { gate, lastGate, second } = await inMidRun('backend=ag-ui&scope=')
    await submit(second, 'Two')
    gate.open()
    lastGate.open()
    await expect.poll(conversation(second)).toMatch(/^One\s+read.*Half more whole\s+Two\s+Noted\s*$/s)
    await expect.poll(() => savedLog(second)).toMatch(/whole.*Noted/)
  })

  it('follows and can stop the run where there are no Web Locks', async () => {
    const { first, second, requests } = await inMidRun('backend=ag-ui', (context) =>
      context.addInitScript(() => Reflect.deleteProperty(Navigator.prototype, 'locks')),
    )
    await expect.poll(conversation(second)).toContain('Half')
    await button(second, 'Stop').click()
    for (const tab of [first, second]) await expect.poll(conversation(tab)).toMatch(/Half\s+Stopped/)
    expect(requests).toHaveLength(1)
  })

  it('can stop the run', async () => {
    const { first, second } = await inMidRun('backend=ai-sdk')
    await button(second, 'Stop').click()
    for (const tab of [first, second]) await expect.poll(conversation(tab)).toMatch(/Half\s+Stopped/)
  })

  it('ends the turn, and saves all that was shown, when the tab that ran it is closed', async () => {
    const { first, second } = await inMidRun()
    await expect.poll(conversation(second)).toContain('Half')
    await first.close()
    await expect.poll(conversation(second)).toMatch(/^One\s+read.*Half\s+This turn failed/s)
    await expect.poll(() => savedLog(second)).toMatch(/Half(?!.*turnline\.alive)/)
    await expect.poll(journal(second)).toEqual([])
  })

  it('hears that the chat was deleted, and neither tab saves it again', async () => {
    const { demo, gate, lastGate, first, second } = await inMidRun()
    await second.getByRole('button', { name: 'Delete One' }).click()
    await button(second, 'Delete').click()
    await expect.poll(() => first.locator('.tl-banner').innerText()).toContain('This session was deleted')
    gate.open()
    lastGate.open()
    await first.reload()
    await expect.poll(() => first.locator('.tl-banner').innerText()).toContain('not')
    expect([await savedLog(first), await journal(first)()]).toEqual(['[]', []])
    expect(
      await (await demo.tab(`${demo.url}/?backend=ag-ui`)).getByText('No chats yet').innerText(),
    ).toBeTruthy()
  })
})

describe.each(['ai-sdk', 'ag-ui'])('on %s', (backend) => {
  it('acts on one answer when two tabs give theirs at the same moment', async () => {
    const { first, another, requests } = await begun(`backend=${backend}`, [tools(deploy), say('Done')])
    await button(first, 'Approve').waitFor()
    const second = await another()
    await button(second, 'Deny').waitFor()
    await Promise.all([
      button(first, 'Approve').dispatchEvent('click'),
      button(second, 'Deny').dispatchEvent('click'),
    ])
    await expect.poll(conversation(first)).toMatch(/Done|denied/)
    await expect.poll(conversation(second)).toBe(await conversation(first)())
    const banners = () => Promise.all([first, second].map((tab) => tab.locator('.tl-banner').innerText()))
    await expect
      .poll(async () => (await banners()).join(''))
      .toBe('This approval is no longer waiting. Your answer was not used.')
    expect(requests).toHaveLength(2)
  })

  it('does not offer an approval again after a reload, though its result was not saved', async () => {
    const { demo, first, requests } = await begun(`backend=${backend}`, [tools(deploy), say('Done')])
    await button(first, 'Approve').waitFor()
    await divertSaves(demo.context, (route) => (requests.length > 1 ? undefined : route.fallback()))
    await button(first, 'Approve').click()
    await expect.poll(conversation(first)).toMatch(/Done\s*$/)
    const before = await conversation(first)()
    await first.reload()
    await expect.poll(conversation(first)).toBe(before)
    expect(requests).toHaveLength(2)
  })

  it('keeps 30 finished calls through a reload with the store down, tells the model, and saves them later', async () => {
    const calls = Array.from({ length: 30 }, (_, index) => ({ name: 'read', output: `page ${index}` }))
    let mend = async () => {}
    const { first, requests } = await begun(
      `backend=${backend}`,
      [tools(...calls), say('Half', createGate())],
      async (context) => {
        mend = await divertSaves(context, refuse)
        await context.route('**/stream', (route) => route.fulfill({ status: 204 }))
      },
    )
    await expect.poll(conversation(first)).toContain('Half')
    await expect.poll(status(first)).toMatch(/Not saved yet.*browser/)
    await first.reload()
    await expect.poll(conversation(first)).toMatch(/30 tool calls.*Half.*This turn failed/s)
    await mend()
    await submit(first, 'Two')
    await expect.poll(conversation(first)).toMatch(/Noted\s*$/)
    for (const text of [requests[1], await savedLog(first)])
      expect(new Set(text?.match(/page \d+/g)).size).toBe(30)
    await expect.poll(journal(first)).toEqual([])
    expect(await status(first)()).toBe('')
  })

  it('keeps a browser tool’s result through a reload while it is on its way', async () => {
    const { first, requests } = await begun(
      `backend=${backend}`,
      [tools({ name: 'read_time_zone' }), say('Done')],
      async (context) => {
        let count = 0
        await context.route(`**/${backend}`, (route) =>
          route.request().method() === 'POST' && ++count === 2 ? undefined : route.fallback(),
        )
        await context.route('**/stream', (route) => route.fulfill({ status: 204 }))
        await divertSaves(context, refuse)
      },
    )
    await expect.poll(() => requests.length).toBe(2)
    await first.reload()
    await expect.poll(conversation(first)).toContain('This turn failed')
    await submit(first, 'Two')
    const zone = await first.evaluate(() => Intl.DateTimeFormat().resolvedOptions().timeZone)
    await expect.poll(() => requests[2]).toContain(`"${zone}"`)
    expect(requests[2]).not.toContain('interrupted')
  })
})

it('saves what a closed tab could not, from a page that never opens the chat', async () => {
  let mend = async () => {}
  const { demo, first } = await begun('backend=ag-ui', [say('Done')], async (context) => {
    mend = await divertSaves(context, refuse)
  })
  await expect.poll(conversation(first)).toContain('Done')
  await first.close()
  await mend()
  const next = await demo.tab(`${demo.url}/?backend=ag-ui`)
  await next.locator('aside').getByText('One').click()
  await expect.poll(() => savedLog(next)).toContain('Done')
})

describe('with no `load`', () => {
  it('keeps and lists the conversation in the browser, for its user alone, until it is deleted', async () => {
    const { demo, first, another } = await begun('backend=ag-ui&store=browser&scope=ann', [
      tools(read),
      say('Done'),
    ])
    await expect.poll(conversation(first)).toContain('Done')
    const [url, shown] = [first.url(), await conversation(first)()]
    const second = await another()
    await submit(second, 'Two')
    await expect.poll(conversation(first)).toMatch(/Two\s+Noted/)
    await Promise.all([first.close(), second.close()])

    const [ann, bob] = [await demo.tab(url), await demo.tab(url.replace('ann', 'bob'))]
    await expect.poll(conversation(ann)).toContain(shown.trim())
    await expect.poll(conversation(ann)).toMatch(/Two\s+Noted\s*$/)
    await bob.getByText('No chats yet').waitFor()
    expect(await bob.locator('main').innerText()).not.toContain('Done')
    await ann.getByRole('button', { name: 'Delete One' }).click()
    await button(ann, 'Delete').click()
    await expect.poll(journal(ann)).toEqual([])
  })

  it('with no scope, keeps it through a reload and no longer', async () => {
    const { first, another } = await begun('backend=ag-ui&store=browser&scope=', [say('Done')])
    await expect.poll(conversation(first)).toContain('Done')
    await first.reload()
    await expect.poll(conversation(first)).toContain('Done')
    const second = await another()
    await second.getByText('What can I help with?').waitFor()
  })
})

it('retries a first message after a reload, though the store has never heard of the chat', async () => {
  const { demo, first } = await begun('backend=ag-ui', [say('Done')], (context) =>
    context.route(/\d\/ag-ui$/, refuse),
  )
  await button(first, 'Retry').waitFor()
  await demo.context.unrouteAll()
  await first.reload()
  await button(first, 'Retry').click()
  await expect.poll(() => savedLog(first)).toContain('Done')
})

it('leaves a run to the device that has it, though the route could replay it', async () => {
  const gate = createGate()
  const { demo, first } = await begun('backend=ai-sdk', [tools(read), say('Half', gate, ' whole')])
  await expect.poll(() => savedLog(first)).toContain('tool-output-available')
  const phone = await demo.visitor()
  await phone.context.addCookies(await demo.context.cookies())
  const page = await phone.tab(first.url())
  await button(page, 'Stop').click()
  await expect.poll(() => page.locator('.tl-banner').innerText()).toContain('running on another device')
  gate.open()
  await expect.poll(conversation(page)).toMatch(/Half whole\s*$/)
})
