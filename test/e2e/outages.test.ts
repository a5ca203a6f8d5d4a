// Real tabs through a switch of chat, a reload, a lost response, a late answer and time offline.
import type { Page } from 'playwright'
import { createGate, say, tools } from 'turnline/testing/server'
import { describe, expect, it } from 'vitest'
import { conversation, prepareDemo, submit } from '../support/demo.ts'

const openDemo = prepareDemo()
type Demo = Awaited<ReturnType<typeof openDemo>>

const banner = (page: Page) => () => page.locator('.tl-banner').innerText()
const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })
const GAP = 'Some text may be missing here'

async function start(demo: Demo, backend: string): Promise<Page> {
  // The pause before a retry is a random share of its limit, so this makes each one short.
  await demo.context.addInitScript('Math.random = () => 0.01')
  const page = await demo.tab(`${demo.url}/?backend=${backend}`)
  await submit(page, 'Go')
  await page.waitForURL(/session=/)
  return page
}

/** Resolves once the page's next socket has asked for its replay, and so gets each delta. */
async function nextSocket(demo: Demo, page: Page): Promise<void> {
  const socket = await page.waitForEvent('websocket')
  await socket.waitForEvent('framesent')
  // The server has read that frame by the time it has answered a later request.
  await page.request.get(demo.url)
}

/** How many items of Web Storage hold a preview. */
const storedPreviews = (page: Page) => () =>
  page.evaluate(
    () =>
      [localStorage, sessionStorage].flatMap(Object.keys).filter((name) => name.endsWith(':preview')).length,
  )

describe.each(['park', 'run-terminal'] as const)('an answer that streams on aex (%s)', (generation) => {
  it('keeps what was read through a switch and a reload, and marks what was missed', async () => {
    const gates = [createGate(), createGate(), createGate(), createGate()] as const
    const [whileAway, whileClosed, afterwards, end] = gates
    const answer = say(
      'Run **this**',
      whileAway,
      ' now:\n\n',
      whileClosed,
      '```sh\n',
      afterwards,
      '# build\nmake\n```\n\nThen rest.',
      end,
    )
    const demo = await openDemo({ generation, agent: () => [answer] })
    await demo.context.clock.install()
    const page = await start(demo, 'aex')
    const url = page.url()
    await expect.poll(conversation(page)).toContain('Run this')

    await button(page, 'New chat').click()
    // A session that nothing retains closes after a second.
    await page.clock.fastForward(1200)
    whileAway.open()
    await whileClosed.reached
    await page.goBack()
    await expect.poll(conversation(page)).toMatch(/^Go\s+Run this now:\s*$/)

    await page.goto('about:blank')
    await expect.poll(() => demo.local.openSockets()).toBe(0)
    whileClosed.open()
    await afterwards.reached
    const reopened = nextSocket(demo, page)
    await page.goto(url)
    await expect.poll(conversation(page)).toMatch(/^Go\s+Run this now:\s*$/)
    await reopened
    afterwards.open()
    const marked = new RegExp(`^Go\\s+Run this now:\\s+${GAP}\\s+# build\\nmake\\n\`\`\`\\s+Then rest.\\s*$`)
    await expect.poll(conversation(page)).toMatch(marked)
    expect(await page.locator('.tl-text :is(pre, h1)').count()).toBe(0)

    await page.reload()
    await expect.poll(conversation(page)).toMatch(marked)
    expect(await storedPreviews(page)()).toBe(1)
    end.open()
    await expect
      .poll(() => page.locator('.tl-text pre').allInnerTexts())
      .toEqual([expect.stringMatching(/^# build\s+make\s*$/)])
    expect(await conversation(page)()).not.toContain(GAP)
    await page.clock.fastForward(1000)
    await expect.poll(storedPreviews(page)).toBe(0)
  })
})

it('stores the last words of an aex answer before `pagehide` returns, until the user signs out', async () => {
  const gate = createGate()
  const demo = await openDemo({ agent: () => [say('Half', gate, ' more', createGate())] })
  const page = await start(demo, 'aex&scope=ann')
  const storedAtPagehide = () =>
    page.evaluate(() => {
      dispatchEvent(new Event('pagehide'))
      return JSON.stringify(localStorage)
    })
  await expect.poll(conversation(page)).toContain('Half')
  expect(await storedAtPagehide()).toContain('Half')

  const reopened = nextSocket(demo, page)
  await button(page, 'Clear this browser').click()
  await reopened
  gate.open()
  await expect.poll(conversation(page)).toContain('more')
  expect(await storedAtPagehide()).not.toMatch(/Half|more/)
})

it.each(['aex', 'nah'])('shows a message once on %s when every response to it is lost', async (backend) => {
  const demo = await openDemo({ agent: (prompt) => [say(`Heard ${prompt}`)] })
  const page = await start(demo, backend)
  await expect.poll(conversation(page)).toContain('Heard Go')
  await page.route(/\/(messages|nah)$/, async (route) => {
    if (route.request().method() !== 'POST') return route.continue()
    await route.fetch()
    await route.abort()
  })
  await submit(page, 'More')
  const once = /^Go\s+Heard Go\s+More\s+Heard More\s*$/
  await expect.poll(conversation(page)).toMatch(once)
  await expect.poll(() => page.locator('.tl-pending').count()).toBe(0)
  await page.reload()
  await expect.poll(conversation(page)).toMatch(once)
  expect(await page.locator('.tl-pending').count()).toBe(0)
})

const deploy = tools({ name: 'deploy', output: 'live', needsApproval: true })

it.each([
  ['aex', 'park'],
  ['aex', 'run-terminal'],
  ['nah', undefined],
] as const)(
  'tells a tab on %s (%s) that another’s answer came just ahead of its own',
  async (backend, generation) => {
    const between = createGate()
    const demo = await openDemo({ generation, agent: () => [deploy, say('Again', between), deploy] })
    const first = await start(demo, backend)
    await button(first, 'Approve').waitFor()
    const second = await demo.tab(first.url())
    for (const [early, late, status] of [
      ['Approve', 'Deny', 'succeeded'],
      ['Deny', 'Approve', 'denied'],
    ] as const) {
      // The late answer passes the tab's own check, and is then overtaken on its way.
      const onItsWay = createGate()
      await second.route(/\/(approve|deny|nah)$/, (route) => onItsWay.pass().then(() => route.continue()))
      await button(second, late).click()
      await onItsWay.reached
      await expect.poll(banner(second)).toBe('')
      await button(first, early).click()
      await first.locator(`[data-item][data-status="${status}"]`).waitFor()
      onItsWay.open()
      await expect.poll(banner(second)).toBe('This approval is no longer waiting. Your answer was not used.')
      await second.locator(`[data-item][data-status="${status}"]`).waitFor()
      expect(await conversation(second)()).not.toContain('failed')
      between.open()
    }
  },
)

it.each(['aex', 'nah'])('keeps the buttons on %s when an approval is given offline', async (backend) => {
  const demo = await openDemo({ agent: () => [deploy, say('Done')] })
  const page = await start(demo, backend)
  await button(page, 'Approve').waitFor()
  await demo.context.setOffline(true)
  await button(page, 'Approve').click()
  await expect.poll(banner(page)).toBe('The server could not be reached.')
  expect(await page.locator('.tl-chat').getAttribute('data-status')).toBe('awaiting-approval')
  await demo.context.setOffline(false)
  await button(page, 'Approve').click()
  await expect.poll(conversation(page)).toMatch(/Done\s*$/)
  await expect.poll(banner(page)).toBe('')
})

const KEPT = 'Not saved yet. This browser keeps it.'
const WAITING = /^Go\s+Half\s*$/
const CAUGHT_UP = /^Go\s+Half whole\s*$/
const CUT_OFF = /^Go\s+Half\s+This turn failed\s+The stream ended before the answer did/

it.each([
  ['aex', WAITING, '', CAUGHT_UP],
  ['ai-sdk', WAITING, KEPT, CAUGHT_UP],
  ['nah', WAITING, '', CUT_OFF],
  ['ag-ui', CUT_OFF, KEPT, CUT_OFF],
])(
  'promises nothing offline on %s, and then shows what became of the answer',
  async (backend, whileOffline, storageLine, ending) => {
    const gate = createGate()
    const demo = await openDemo({ agent: () => [say('Half', gate, ' whole')] })
    await demo.context.clock.install()
    const page = await start(demo, backend)
    await expect.poll(conversation(page)).toContain('Half')
    await demo.context.setOffline(true)
    await fetch(`${demo.url}/drop`, { method: 'POST' })
    await expect.poll(banner(page)).toMatch(/^You are offline\.\s*$/)
    // Each jump is as long as the longest pause between tries, and together they outlast every limit on retrying.
    for (let jumps = 0; jumps < 8; jumps++) {
      await page.clock.fastForward(20_000)
      await page.evaluate(() => fetch('/').catch(() => {}))
    }
    await expect.poll(conversation(page)).toMatch(whileOffline)
    expect(await conversation(page)()).not.toContain('saved')
    await expect.poll(() => page.locator('.tl-storage').innerText()).toBe(storageLine)
    expect(await banner(page)()).toBe('You are offline.')

    await demo.context.setOffline(false)
    if (ending === CAUGHT_UP) gate.open()
    await expect.poll(conversation(page)).toMatch(ending)
    await expect.poll(banner(page)).toBe('')
  },
)

it('does not call a nah turn stopped when a reload has cut it off', async () => {
  const demo = await openDemo({ agent: () => [say('Half', createGate())] })
  const page = await start(demo, 'nah')
  await expect.poll(conversation(page)).toContain('Half')
  await page.reload()
  await expect.poll(conversation(page)).toMatch(CUT_OFF)
})

it('sends a message that was too large once earlier files are removed, even after a reload', async () => {
  const demo = await openDemo({ agent: (prompt) => [say(`Heard ${prompt}`)] })
  // One file fits in a request, and two do not.
  await demo.context.route('**/*', (route) =>
    (route.request().postData()?.length ?? 0) > 45_000 ? route.fulfill({ status: 413 }) : route.fallback(),
  )
  const page = await demo.tab(`${demo.url}/?backend=ag-ui`)
  async function sendWithFile(text: string): Promise<void> {
    const file = { name: `${text}.pdf`, mimeType: 'application/pdf', buffer: Buffer.alloc(18_000, text) }
    await page.locator('input[type=file]').setInputFiles(file)
    await page.locator('.tl-composer [aria-label="Send"]:not([aria-disabled="true"])').waitFor()
    await submit(page, text)
  }
  await sendWithFile('One')
  await expect.poll(conversation(page)).toContain('Heard One')
  await sendWithFile('Two')
  await button(page, 'Remove earlier files').waitFor()
  const refused = /Two\s+Not sent The request is larger than the server takes\.\s+Edit\s*Discard\s*$/
  await expect.poll(conversation(page)).toMatch(refused)

  await page.reload()
  await button(page, 'Remove earlier files').click()
  await expect.poll(conversation(page)).toMatch(/^One\s+Heard One\s+Two\.pdf\s+Two\s+Heard Two\s*$/)
  await expect.poll(banner(page)).toBe('')
})
