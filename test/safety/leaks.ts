import type { CDPSession } from 'playwright'
import { file, say, tools } from 'turnline/testing/server'
import { expect, it } from 'vitest'
import { openSite, type Site, sse } from './site.ts'

/** `TURNLINE_SOAK=1` makes 200 switches, streams the whole hour and prints the figures. */
const SOAK = Boolean(process.env.TURNLINE_SOAK)
const SWITCHES = SOAK ? 200 : 20
const EVENTS_PER_SECOND = 50
const MINUTES = SOAK ? 60 : 1
const MB = 1_000_000
/** Room for code that the engine compiles as it warms up. */
const SLACK = 2 * MB
/** What the chat and the inspector take with next to nothing to show. */
const ON_SCREEN = 8 * MB
/** Its record, and its share of the rendered text. */
const BYTES_PER_EVENT = 2000
const slow = { timeout: SOAK ? 900_000 : 60_000 }

/** Large enough that keeping each session would show. */
const BALLAST = 'x'.repeat(250_000)

async function measure({ page, server }: Site, devtools: CDPSession) {
  await devtools.send('HeapProfiler.collectGarbage')
  const { jsEventListeners: listeners, nodes } = await devtools.send('Memory.getDOMCounters')
  const { usedSize, backingStorageSize } = await devtools.send('Runtime.getHeapUsage')
  const timers = await page.evaluate(() => window.timers.size)
  return {
    heap: usedSize + backingStorageSize,
    counts: { sockets: server.openSockets(), timers, listeners, nodes },
  }
}

async function openMeter(site: Site) {
  const devtools = await site.page.context().newCDPSession(site.page)
  const read = () => measure(site, devtools)
  /** Shows a new chat, and waits until the last session has closed. */
  async function rest(backend?: 'aiSdk') {
    await site.show({ backend, parts: ['chat'] })
    const left = async () => [await site.page.evaluate(() => window.timers.size), site.server.openSockets()]
    await expect.poll(left, { interval: 100 }).toEqual([0, 0])
  }
  async function expectBack(name: string, start: Awaited<ReturnType<typeof read>>) {
    await expect.poll(async () => (await read()).counts).toEqual(start.counts)
    const end = await read()
    if (SOAK) console.log(name, JSON.stringify({ start, end }))
    expect(end.heap - start.heap).toBeLessThan(SLACK)
  }
  await site.load()
  return { read, rest, expectBack }
}

/** Playwright's locators would add listeners and handles of their own to the page. */
function until({ page }: Site, text: string, selector = '.tl-chat'): Promise<void> {
  return page.evaluate(
    async ([text, selector]) => {
      while (!document.querySelector(selector)?.textContent.includes(text))
        await new Promise(requestAnimationFrame)
    },
    [text, selector] as const,
  )
}

/** Not by the keyboard, since the browser keeps nodes for its undo history. */
function send({ page }: Site, text: string): Promise<void> {
  return page.evaluate(async (text) => {
    const input = document.querySelector('textarea')!
    Reflect.set(HTMLTextAreaElement.prototype, 'value', text, input)
    input.dispatchEvent(new Event('input', { bubbles: true }))
    await new Promise(requestAnimationFrame)
    input.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', bubbles: true }))
  }, text)
}

const reply = (id: string, deltas: readonly string[], output = BALLAST) => [
  { type: 'tool-input-available', toolCallId: id, toolName: 'read', input: {} },
  { type: 'tool-output-available', toolCallId: id, output: id + output },
  { type: 'text-start', id },
  ...deltas.map((delta) => ({ type: 'text-delta', id, delta })),
  { type: 'finish' },
]

export function leaks(): void {
  for (const backend of [undefined, 'aiSdk'] as const) {
    it(`keeps nothing of ${SWITCHES} ${backend ?? 'aex'} sessions that it has left`, slow, async () => {
      const site = await openSite({
        agent: (text) => [
          tools({ name: 'read', output: text + BALLAST }),
          file({ name: 'report.txt', content: text }),
          say(`Done **${text}**`),
        ],
      })
      const { read, rest, expectBack } = await openMeter(site)
      site.backend.chat = () => sse(reply('call', ['Done **again**']))
      let dialled = ''
      site.page.on('websocket', (socket) => socket.once('framesent', () => (dialled = socket.url())))
      async function visit(index: number) {
        const id = backend ? `chat-${index}` : await site.newSession()
        if (backend) site.saved.set(id, JSON.stringify({ records: reply(id, [`Done **${id}**`]) }))
        else await site.api.send(id, id)
        const inspected = index % 5 === 0
        await site.show({ backend, id, parts: inspected ? ['chat', 'inspector'] : ['chat'] })
        await until(site, `Done ${id}`)
        if (!backend) await expect.poll(() => dialled).toContain(id)
        if (inspected) await until(site, `Done ${id}`, '.tl-inspector')
        if (!inspected || !backend) return
        await send(site, 'Again')
        await expect.poll(() => site.saved.get(id)).toContain('**again**')
      }
      await visit(-5)
      await rest(backend)
      const start = await read()
      for (let index = 0; index < SWITCHES; index++) await visit(index)
      expect(site.server.openSockets() > 0).toBe(!backend)
      await rest(backend)
      await expectBack(`switches ${backend ?? 'aex'}`, start)
    })
  }

  for (const backend of SOAK ? ([undefined, 'aiSdk'] as const) : [undefined]) {
    it(`lets go of ${MINUTES} min of ${backend ?? 'aex'} events`, slow, async () => {
      const perTurn = 60 * EVENTS_PER_SECOND
      // Each word is one event.
      const answer = `${'word **bold** `code` '.repeat(33)}end.\n\n`.repeat(perTurn / 100)
      const site = await openSite({
        agent: (text) => [tools({ name: 'read', output: text }), say(answer), say(`Done ${text}.`)],
      })
      const { read, rest, expectBack } = await openMeter(site)
      let events = 0
      site.page.on('websocket', (socket) => socket.on('framereceived', () => events++))
      async function stream(minutes: number) {
        const id = await site.newSession()
        // Deltas are not stored, so the socket must be listening first.
        const listening =
          backend ?? site.page.waitForEvent('websocket').then((socket) => socket.waitForEvent('framesent'))
        await site.show({ backend, id, parts: ['chat', 'inspector'] })
        await listening
        for (let minute = 0; minute < minutes; minute++) {
          const name = `minute ${minute}`
          const chunks = reply(name, [...answer.split(/(?<=\S)(?=\s)/), `Done ${name}.`], '')
          site.backend.chat = () => ((events += chunks.length), sse(chunks))
          await send(site, name)
          await until(site, `Done ${name}.`)
          await until(site, '', '.tl-chat[data-status=idle]')
          if (SOAK && minute % 10 === 9) console.log(name, events, (await read()).heap)
        }
      }
      await stream(1)
      await rest(backend)
      const start = await read()
      events = 0
      await stream(MINUTES)
      const open = await read()
      if (SOAK) console.log('open', JSON.stringify({ events, ...open }))
      expect(events).toBeGreaterThanOrEqual(MINUTES * perTurn)
      expect(open.heap - start.heap).toBeLessThan(ON_SCREEN + events * BYTES_PER_EVENT)
      await rest(backend)
      await expectBack('stream', start)
    })
  }

  it('bounds what abandoned renders and unsent attachments keep', slow, async () => {
    const site = await openSite()
    const { page } = site
    const { read } = await openMeter(site)
    const attach = (id: string) =>
      page.evaluate((id) => {
        window.show({ backend: 'aiSdk', id, parts: ['chat'] })
        const clipboardData = new DataTransfer()
        clipboardData.items.add(new File([id.padEnd(750_000)], `${id}.pdf`, { type: 'application/pdf' }))
        const paste = new ClipboardEvent('paste', { clipboardData, bubbles: true })
        document.querySelector('textarea')!.dispatchEvent(paste)
      }, id)
    await site.show({ backend: 'aiSdk', parts: ['chat'] })
    const start = await read()
    for (let index = 0; index < 12; index++) {
      await attach(`chat-${index}`)
      await until(site, `chat-${index}.pdf`)
    }
    // The sessions just left are open for another second.
    await expect.poll(() => page.evaluate(() => window.timers.size), { interval: 100 }).toBe(0)
    const attached = await read()
    // The open session's file in base64, and one more in React's last render.
    expect.soft(attached.heap - start.heap).toBeLessThan(2 * MB + SLACK)
    await site.show({ backend: 'aiSdk', id: 'chat-7', parts: ['chat'] })
    await until(site, 'chat-7.pdf')
    await site.show({ backend: 'aiSdk', id: 'chat-7', scope: 'another user', parts: ['chat'] })
    expect.soft(await page.evaluate(() => document.body.textContent)).not.toContain('.pdf')

    const before = await read()
    await page.evaluate((count) => {
      for (let index = 0; index < count; index++) {
        const records = JSON.parse(`[{"event":{"type":"prompt","text":"${String(index).padEnd(50_000)}"}}]`)
        window.show({ backend: 'plain', id: `never-${index}`, records, parts: ['abandoned'] })
      }
    }, 200)
    const after = await read()
    if (SOAK) console.log('attachments, abandoned', attached.heap - start.heap, after.heap - before.heap)
    expect(after.heap - before.heap).toBeLessThan(32 * 50_000 + SLACK)
  })

  it('notices a timer, a listener, a node and memory that are kept', async () => {
    const site = await openSite()
    const { read } = await openMeter(site)
    const start = await read()
    await site.page.evaluate((size) => {
      const kept = [JSON.parse(`"${'x'.repeat(size)}"`), document.createElement('p')]
      addEventListener('resize', () => kept)
      setInterval(() => {}, 1000)
    }, 2 * SLACK)
    const { heap, counts } = await read()
    expect(heap - start.heap).toBeGreaterThan(SLACK)
    for (const name of ['timers', 'listeners', 'nodes'] as const)
      expect(counts[name], name).toBe(start.counts[name] + 1)
  })
}
