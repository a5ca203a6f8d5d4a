import axe from 'axe-core'
import { readLog } from 'turnline/core'
import { createGate, say, scenario, tools, user, wait } from 'turnline/testing/server'
import { expect, it } from 'vitest'
import { dataFolder, readData, realSessions, withoutData } from '../support/data.ts'
import { conversation, savedLog, submit, prepareDemo } from '../support/demo.ts'

const openDemo = prepareDemo()

it.each(['park', 'run-terminal'] as const)(
  'ends the same in a tab that lost its socket, a reloaded one and a second one (%s)',
  async (generation) => {
    const listening = createGate()
    const gates = [createGate(), createGate(), createGate()] as const
    const { agent } = scenario(
      wait(listening),
      tools({ name: 'bash', input: { command: 'npm test' }, output: '12 passed' }),
      say('First **part**.', gates[0], ' Second part.', gates[1], ' Third part.', gates[2], ' The end.'),
      user('Thanks'),
      say('You are welcome.'),
    )
    const demo = await openDemo({ generation, agent })
    // The first message opens the session, so the answer must not outrun the socket.
    const first = await demo.tab()
    await submit(first, 'Run the tests')
    await first.waitForURL(/session=/)
    await expect.poll(() => demo.local.openSockets()).toBe(1)
    listening.open()
    await expect.poll(conversation(first)).toContain('npm test')
    gates[0].open()
    await expect.poll(conversation(first)).toContain('Second part.')
    expect(await conversation(first)()).not.toContain('The end')

    const handshakes = () => demo.local.requests.filter(({ query }) => query.ticket).length
    await first.getByRole('button', { name: 'Drop connection' }).click()
    await expect.poll(handshakes).toBeGreaterThan(1)
    const reloaded = await demo.tab(first.url())
    await expect.poll(conversation(reloaded)).toContain('Run the tests')
    await reloaded.reload()
    gates[1].open()
    const second = await demo.tab(first.url())
    await submit(first, 'Thanks')
    await first.locator('.tl-pending[data-phase="queued"]').waitFor()
    gates[2].open()

    const view = async (page: typeof first) => [
      await conversation(page)(),
      await page.locator('.tl-cost').innerText(),
    ]
    await expect
      .poll(() => view(first))
      .toEqual([
        expect.stringMatching(
          /^Run the tests.*npm test.*First part\. Second part\. Third part\. The end\..*Thanks.*You are welcome\.\s*$/s,
        ),
        expect.stringMatching(generation === 'park' ? /Platform\s\$0\.\d+/ : /Cost\s\$0\.\d+\sModel/),
      ])
    for (const page of [reloaded, second, await demo.tab(first.url())])
      await expect.poll(() => view(page)).toEqual(await view(first))
    expect(demo.local.prompts([...demo.owners.keys()][0]!)).toEqual(['Run the tests', 'Thanks'])
  },
)

it('keeps the workspace key out of the browser, and one customer out of another’s session', async () => {
  const demo = await openDemo()
  const traffic: Promise<unknown>[] = []
  demo.context.on('response', (response) => {
    const request = response.request()
    traffic.push(
      Promise.all([
        Promise.resolve([request.url(), request.postData()]),
        request.allHeaders(),
        response.allHeaders(),
        response.text().catch(() => ''),
      ]),
    )
  })
  const page = await demo.tab()
  page.on('websocket', (socket) => {
    traffic.push(Promise.resolve(socket.url()))
    socket.on('framereceived', ({ payload }) => traffic.push(Promise.resolve(payload)))
  })
  await page.getByRole('button', { name: 'Why is the checkout test flaky?' }).click()
  await page.locator('.tl-cost[data-cost="settled"]').waitFor()
  await expect.poll(() => demo.local.openSockets()).toBe(1)
  const seen = JSON.stringify([await Promise.all(traffic), [...demo.files.values()]])
  expect(seen).toContain('ticket=')
  for (const secret of [demo.local.apiKey, 'not-a-real-key']) expect(seen).not.toContain(secret)

  const stranger = await (await demo.visitor()).tab(page.url())
  await stranger.getByText('This chat is not yours').first().waitFor()
  expect(await stranger.locator('body').innerText()).not.toContain('flaky')
})

it.for(realSessions)('renders %s', async (name, { skip }) => {
  skip(!dataFolder, withoutData)
  const demo = await openDemo()
  const { records } = readLog(readData(`sessions/${name}.jsonl`))
  const id = demo.local.load(records as Record<string, unknown>[])
  const page = await demo.tab()
  demo.owners.set(id, (await demo.context.cookies())[0]!.value)
  await page.goto(`${demo.url}/?session=${id}`)
  await page.setViewportSize({ width: 1280, height: 2400 })
  await page.locator('.tl-text').first().waitFor()
  const expected = JSON.parse(readData(`sessions/${name}.expected.json`))
  // A long session is windowed, so its rows are counted while scrolling through it.
  const seen = await page.locator('.tl-timeline').evaluate(async (scroller) => {
    const rows = new Map<string, string>()
    for (let top = -1; top !== scroller.scrollTop;) {
      for (const row of scroller.querySelectorAll<HTMLElement>('[data-row]')) {
        rows.set(
          row.dataset.row!,
          row.querySelector('.tl-text')
            ? 'text'
            : (row.querySelector<HTMLElement>('[data-outcome]')?.dataset.outcome ?? ''),
        )
      }
      top = scroller.scrollTop
      scroller.scrollTop -= scroller.clientHeight
      for (const _ of [1, 2]) await new Promise(requestAnimationFrame)
    }
    return [...rows.values()]
  })
  const count = (kind: string) => seen.filter((row) => row === kind).length
  expect(['text', 'cancelled', 'failed', 'running'].map(count)).toEqual([
    expected.assistantTextMessages,
    expected.cancelledTurns,
    expected.failedTurns,
    0,
  ])
})

it('sends a message once when the page is reloaded while it is on its way, and keeps the queue and the draft', async () => {
  const gate = createGate()
  const demo = await openDemo({
    agent: (prompt) => [prompt === 'second' ? say('Half', gate, ' whole') : say('Noted')],
  })
  const page = await demo.tab()
  await submit(page, 'first')
  await page.locator('.tl-cost[data-cost="settled"]').waitFor()
  // The server takes the message, and the page never hears so.
  await page.route('**/messages', (route) =>
    route.request().method() === 'POST' ? void route.fetch() : route.continue(),
  )
  await submit(page, 'second')
  await gate.reached
  await submit(page, 'third')
  await page.getByRole('textbox').fill('a draft')
  await page.unrouteAll({ behavior: 'ignoreErrors' })
  await page.reload()
  await expect.poll(() => page.locator('.tl-pending .tl-bubble').allTextContents()).toEqual(['third'])
  gate.open()
  await expect.poll(conversation(page)).toMatch(/^first\s+Noted\s+second\s+Half whole\s+third\s+Noted\s*$/)
  expect([
    demo.local.prompts([...demo.owners.keys()][0]!),
    await page.getByRole('textbox').inputValue(),
  ]).toEqual([['first', 'second', 'third'], 'a draft'])
})

it('brings an approval back after a reload, and drops it on a cancel', async () => {
  const page = await (await openDemo()).tab()
  await submit(page, 'Deploy the fix')
  const approve = page.getByRole('button', { name: 'Approve', exact: true })
  await approve.waitFor()
  await page.reload()
  await approve.waitFor()
  await page.getByRole('button', { name: 'Stop' }).click()
  await page.locator('[data-outcome="cancelled"]').waitFor()
  expect(await approve.count()).toBe(0)
})

it('steers on nah, and shows the same prompts and chips after a reload', async () => {
  const gates = [createGate(), createGate()]
  const demo = await openDemo({
    agent: (_, { turn }) => [tools({ name: 'read', duration: gates[turn - 1] }), say('Done')],
  })
  const page = await demo.tab(`${demo.url}/?backend=nah`)
  async function steer(prompt: string, text: string) {
    await submit(page, prompt)
    await page.getByRole('radio', { name: 'Steer now' }).waitFor()
    await submit(page, text)
    await page.getByText('Steering at the next step').waitFor()
  }
  await steer('one', 'Shorter')
  gates[0]!.open()
  await page.locator('[data-outcome="succeeded"]').waitFor()
  await steer('two', 'Too late')
  await page.getByRole('button', { name: 'Stop' }).click()
  await page.getByText('Not sent').waitFor()
  const live = await conversation(page)()
  expect(live).toMatch(/^one\sread.*Shorter.*Done\s+two.*Stopped\s+Too late\sNot sent/s)
  await page.reload()
  await expect.poll(conversation(page)).toBe(live)
  await page.getByRole('button', { name: 'Discard' }).click()
  await page.reload()
  await expect.poll(conversation(page)).toMatch(/^one.*Stopped\s*$/s)
})

it('holds a whole conversation on the AI SDK route, and has it after a reload', async () => {
  const demo = await openDemo()
  const page = await demo.tab(`${demo.url}/?backend=ai-sdk`)
  const button = (name: string) => page.getByRole('button', { name, exact: true }).last()
  const ended = (turns: number) =>
    expect.poll(() => page.locator('[data-outcome="succeeded"]').count()).toBe(turns)
  await submit(page, 'Deploy the fix')
  await button('Approve').click()
  await ended(1)
  expect(await conversation(page)()).toMatch(/2 tool calls.*needs your approval.*is live on/s)

  await submit(page, 'Which time zone am I in?')
  await ended(2)
  const zone = await page.evaluate(() => Intl.DateTimeFormat().resolvedOptions().timeZone)
  expect(await conversation(page)()).toContain(`Your browser is set to ${zone}.`)

  const file = { name: 'invoice.pdf', mimeType: 'application/pdf', buffer: Buffer.from('%PDF-1.4') }
  await page.locator('input[type="file"]').setInputFiles(file)
  await page.getByText(file.name).waitFor()
  await submit(page, 'Read this')
  await ended(3)
  const regenerated = page.waitForResponse(`${demo.url}/ai-sdk`)
  await button('Regenerate').click()
  expect((await regenerated).request().postDataJSON()).toMatchObject({ trigger: 'regenerate-message' })
  await (await regenerated).finished()
  await ended(3)
  expect((await conversation(page)()).match(/I received invoice\.pdf/g)).toHaveLength(1)

  await page.getByRole('button', { name: 'Edit this message' }).nth(1).click()
  await page.getByRole('textbox', { name: 'Edit this message' }).fill('Is the release ready?')
  await page.keyboard.press('Enter')
  await page.getByRole('link', { name: /CREATE INDEX/ }).waitFor()
  await ended(2)
  const live = await conversation(page)()
  expect(live).toMatch(/is live on.*Is the release ready\?.*3 of 3.*2\.4 is ready/s)
  expect(live).not.toMatch(/time zone|invoice/)

  await expect.poll(() => savedLog(page)).toMatch(/CREATE INDEX.*"finish"/)
  await page.reload()
  await expect.poll(conversation(page)).toBe(live)
  await page.locator('aside').getByText('Deploy the fix').waitFor()
})

it('names a real model in the header, at any width', async () => {
  const demo = await openDemo({ model: { baseUrl: 'never-called', name: 'tiny' } })
  const page = await demo.tab(`${demo.url}/?backend=ai-sdk`)
  await page.setViewportSize({ width: 390, height: 700 })
  await expect.poll(() => page.locator('header').innerText()).toContain('Real model: tiny')
})

it('nests a sub-agent on AG-UI, and opens the log in the console', async () => {
  const demo = await openDemo()
  const page = await demo.tab(`${demo.url}/?backend=ag-ui`)
  await page.getByRole('button', { name: 'Is the release ready?' }).click()
  await page.locator('[data-outcome="succeeded"]').waitFor()
  expect(await conversation(page)()).toMatch(/3 of 3.*2\.4 is ready/s)
  await expect.poll(() => savedLog(page)).toContain('RUN_FINISHED')
  const buffer = Buffer.from(await savedLog(page))

  await page.getByRole('link', { name: 'Console' }).click()
  await page.getByText('There is one migration').first().waitFor()
  await page.goto(`${demo.url}/console.html?logs=true`)
  await page
    .locator('input[type="file"]')
    .setInputFiles({ name: 'log.json', mimeType: 'application/json', buffer })
  await page.getByText('There is one migration').first().waitFor()
})

it(
  'has no axe violation as a whole page, in either theme, light or dark, down to 320px',
  { timeout: 60_000 },
  async () => {
    const page = await (await openDemo()).tab()
    await submit(page, 'Write a report')
    await page.getByTitle(/^Download error-report/).waitFor()
    await page.evaluate(axe.source)
    for (const [theme, colorScheme, width] of [
      ['', 'light', 1280],
      ['', 'dark', 320],
      ['paper', 'dark', 1280],
      ['paper', 'light', 640],
    ] as const) {
      await page.setViewportSize({ width: 1280, height: 720 })
      await page.getByLabel('Theme').selectOption(theme)
      await page.emulateMedia({ colorScheme })
      await page.setViewportSize({ width, height: 400 })
      const { violations } = await page.evaluate<axe.AxeResults>('axe.run()')
      expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`)).toEqual([])
      expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(width)
    }
  },
)

it('fits a 320px screen in a font far wider than its own', async () => {
  const page = await (await openDemo()).tab()
  await page.setViewportSize({ width: 320, height: 600 })
  await page.addStyleTag({ content: '.app { --tl-font: monospace; letter-spacing: 2px }' })
  await page.getByRole('button', { name: 'Drop connection' }).waitFor()
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(320)
})
