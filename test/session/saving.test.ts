// The app's store, shared by several pages that each hold a copy of the session.
import { createSessions } from 'turnline/core'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import {
  asked,
  called,
  deferred,
  delta,
  finish,
  opened,
  pass,
  returned,
  said,
  scripted,
  start,
} from '../ai-sdk/support.ts'
import { startAgent, type Wire, WIRES } from '../versions/support.ts'

async function devices(wire: Wire, keep: 'records' | 'messages') {
  const agent = await startAgent(wire)
  onTestFinished(agent.close)
  async function open() {
    const tab = await agent.open()
    onTestFinished(tab.close)
    async function ask(text: string) {
      await tab.ask(text)
      await expect.poll(() => agent.storedLines()?.at(-1)).toBe(`text: answer ${agent.requests.length}`)
    }
    return { ...tab, ask }
  }
  agent.keep = keep
  return { agent, open }
}

const promptsOf = (lines: string[] = []) =>
  lines.filter((line) => line.startsWith('user')).map((line) => line.slice(6))

describe.each(WIRES)('on $name', (wire) => {
  it.each(['records', 'messages'] as const)(
    'catches a stale device up before it sends, with %s stored',
    async (keep) => {
      const { agent, open } = await devices(wire, keep)
      const laptop = await open()
      await laptop.ask('Laptop 1')
      const phone = await open()
      for (const text of ['Phone 1', 'Phone 2']) await phone.ask(text)
      await laptop.ask('Laptop 2')
      const all = ['Laptop 1', 'Phone 1', 'Phone 2', 'Laptop 2']
      expect([laptop.lines(), agent.lastRequest(), agent.storedLines()].map(promptsOf)).toEqual([
        all,
        all,
        all,
      ])
    },
  )

  it.each(['records', 'messages'] as const)(
    'does not take its own longer version in the %s for news',
    async (keep) => {
      const { agent, open } = await devices(wire, keep)
      agent.stored = {
        messages: ['A', 'a', 'B', 'b'].map((text, index) =>
          wire.message(index % 2 ? 'assistant' : 'user', text),
        ),
      }
      const tab = await open()
      await tab.replace(0, undefined, 'fail')
      await tab.ask('C')
      expect([promptsOf(tab.lines()), tab.versions()]).toEqual([
        ['A', 'C'],
        ['2/2', undefined],
      ])
    },
  )

  it.each([[], ['After']])(
    'does not bring back what another device has deleted, which then sent %j',
    async (...later) => {
      const { agent, open } = await devices(wire, 'records')
      const laptop = await open()
      for (const text of ['One', 'hunter2']) await laptop.ask(text)
      const phone = await open()
      await phone.erase(1)
      for (const text of later) await phone.ask(text)
      await laptop.ask('Last')
      expect(promptsOf(agent.storedLines())).toEqual(['One', ...later, 'Last'])
    },
  )

  it('does not bring back what it has deleted when `load` gives an old copy', async () => {
    const { agent, open } = await devices(wire, 'records')
    const tab = await open()
    for (const text of ['One', 'hunter2']) await tab.ask(text)
    const cached = agent.stored
    await tab.erase(1)
    agent.stored = cached
    await tab.ask('Last')
    expect(promptsOf(agent.lastRequest())).toEqual(['One', 'Last'])
  })

  it('lets a stale device switch versions without saving over the other', async () => {
    const { agent, open } = await devices(wire, 'records')
    const laptop = await open()
    await laptop.ask('One')
    await laptop.replace(0)
    await expect.poll(agent.storedLines).toContain('text: answer 2')
    await (await open()).ask('Phone')
    await laptop.show(0, 0)
    await expect.poll(agent.storedLines).toEqual(['user: One', 'text: answer 1'])
    expect(laptop.lines()).toEqual(['user: One', 'text: answer 1'])
    await laptop.show(0, 1)
    expect(promptsOf(laptop.lines())).toEqual(['One', 'Phone'])
  })

  it.each(['empty', 'older'])('keeps the messages that %s records lack', async (kind) => {
    const { agent, open } = await devices(wire, 'records')
    await (await open()).ask('One')
    const { messages = [], records } = agent.stored ?? {}
    const later = [wire.message('user', 'Two'), wire.message('assistant', 'From the server')]
    agent.stored = { messages: [...messages, ...later], records: kind === 'empty' ? [] : records }
    const tab = await open()
    await tab.ask('Three')
    const all = [
      'user: One',
      'text: answer 1',
      'user: Two',
      'text: From the server',
      'user: Three',
      'text: answer 2',
    ]
    expect([tab.lines(), agent.storedLines(), (await open()).lines()]).toEqual([all, all, all])
  })
})

describe('an answer to an approval', () => {
  async function waiting(...options: Parameters<typeof scripted>) {
    const server = scripted(...options)
    const tab = await server.tab()
    await tab.say('Pay')
    await server.last().reply(called('c', 'pay'), asked('c'))
    return { ...server, first: tab }
  }

  it.each(['records', 'messages'] as const)(
    'counts once when two tabs give it, with %s stored',
    async (keep) => {
      const { first, tab, last, requests } = await waiting({}, keep)
      const second = await tab()
      void first.respond({ approved: true })
      await pass()
      await last().reply(returned('c', 'paid'))
      await expect(second.respond({ approved: false })).rejects.toMatchObject({ code: 'stale_hold' })
      expect([requests.length, second.lines()]).toEqual([2, ['user: Pay', 'pay succeeded: paid']])
    },
  )

  it('is not undone by Stop in a tab that has not seen it', async () => {
    const { first, tab, last } = await waiting({}, 'records')
    const second = await tab()
    void first.respond({ approved: true })
    await pass()
    await last().reply(returned('c', 'paid'))
    await second.stop()
    for (const each of [second, await tab()])
      expect(each.view()).toEqual(['user: Pay', 'pay succeeded: paid', 'succeeded'])
  })

  it('is stored before it is sent, and taken out again if the server refuses it', async () => {
    const { first, tab, last } = await waiting({}, 'records')
    const answered = first.respond({ approved: true }).catch((error: unknown) => error)
    await pass()
    const second = await tab()
    expect(second.outcomes()).toEqual(['running'])
    await last().refuse(503)
    expect(await answered).toMatchObject({ status: 503 })
    await pass(1000)
    for (const each of [second, await tab()]) expect(each.outcomes()).toEqual(['awaiting-approval'])
  })

  it('can be given again after a refusal, while the store still has the first', async () => {
    let stored: unknown[] = []
    const save = async ({ records }: { records: readonly unknown[] }) => {
      await new Promise((resolve) => setTimeout(resolve, 1000))
      stored = [...records]
    }
    const { first, last, requests } = await waiting({ save, load: () => ({ records: stored }) })
    await pass(5000)
    const refused = first.respond({ approved: true }).catch((error: unknown) => error)
    await pass(1100)
    await last().refuse(503)
    void first.respond({ approved: true })
    await pass(2100)
    expect([await refused, requests.length]).toMatchObject([{ status: 503 }, 3])
  })

  it('is not sent if it cannot be stored', async () => {
    const save = vi.fn()
    const { first, requests } = await waiting({ save, load: () => [] })
    save.mockRejectedValue(new Error('Down.'))
    await expect(first.respond({ approved: true })).rejects.toMatchObject({ code: 'not_saved' })
    expect([requests.length, first.outcomes()]).toEqual([1, ['awaiting-approval']])
  })

  it('leaves the buttons in place while the browser is offline', async () => {
    const { first, last } = await waiting()
    vi.stubGlobal('navigator', { onLine: false })
    onTestFinished(() => void vi.unstubAllGlobals())
    const answered = first.respond({ approved: true }).catch((error: unknown) => error)
    await pass()
    await last().drop()
    expect([await answered, first.outcomes()]).toMatchObject([{ code: 'network' }, ['awaiting-approval']])
  })
})

describe('saving', () => {
  it('keeps each finished call and the text so far through a reload in mid-run', async () => {
    const { tab, last } = scripted({}, 'records')
    await (await tab()).say('Go')
    await last().write(start(), called('a'), returned('a'))
    expect((await tab()).lines()).toEqual(['user: Go', 'clock succeeded: ok'])
    await last().write(opened(), delta('So far'))
    await pass(3000)
    expect((await tab()).lines().at(-1)).toBe('text: So far▍')
  })

  it('tries again after a failure, and then stops saying that it failed', async () => {
    const save = vi.fn().mockRejectedValue(new Error('Down.'))
    const { tab, last } = scripted({ save })
    const live = await tab()
    await live.say('Go')
    await last().reply(...said('Done'))
    expect(live.lines()).toContain('notice error')
    save.mockClear().mockResolvedValue(undefined)
    await pass()
    expect([save.mock.calls.length, save.mock.lastCall?.[0].messages.length, live.lines()]).toEqual([
      1,
      2,
      ['user: Go', 'text: Done'],
    ])
  })

  it('goes on past a save that hangs, and saves again if that one lands late', async () => {
    const hung = deferred<void>()
    const stored: number[] = []
    let signal: AbortSignal | undefined
    const { tab, last } = scripted({
      async save({ messages }, given) {
        if (!signal) await ((signal = given), hung.promise)
        stored.push(messages.length)
      },
    })
    await (await tab()).say('Go')
    await last().reply(...said('Done'))
    await pass(30_000)
    expect([signal?.aborted, stored]).toEqual([true, [2]])
    hung.resolve()
    await pass()
    expect(stored).toEqual([2, 1, 2])
  })

  it('comes to rest when every save takes longer than its deadline', async () => {
    const save = vi.fn(() => new Promise((resolve) => setTimeout(resolve, 35_000)))
    const { tab, last } = scripted({ save })
    const live = await tab()
    await live.say('Go')
    await last().reply(...said('Done'))
    await pass(3_600_000)
    expect(save.mock.calls.length).toBeLessThan(6)
    expect(live.lines()).toEqual(['user: Go', 'text: Done'])
  })

  it('merges a retry with what another tab has saved since', async () => {
    let stored: readonly unknown[] = []
    let isDown = false
    const { tab, last } = scripted({
      retry: { baseDelayMs: 1e9, maxDelayMs: 1e9 },
      load: () => ({ records: stored }),
      save({ records }) {
        if (isDown) throw new Error('Down.')
        stored = records
      },
    })
    const [first, second] = [await tab(), await tab()]
    isDown = true
    await first.say('Unsaved')
    await last().reply(...said('One'))
    isDown = false
    await second.say('Saved')
    await last().reply(...said('Two'))
    await pass(2e9)
    const fresh = await tab()
    for (const each of [first, fresh]) expect(each.lines()).toEqual(['user: Saved', 'text: Two'])
    await fresh.showVersion(fresh.timeline().turns[0]!.id, 1)
    expect(fresh.lines()).toEqual(['user: Unsaved', 'text: One'])
  })

  it('goes on where the page is refused Web Locks', async () => {
    const request = vi.fn(() => Promise.reject(new DOMException('No.', 'SecurityError')))
    vi.stubGlobal('window', {})
    vi.stubGlobal('navigator', { locks: { request } })
    onTestFinished(() => void vi.unstubAllGlobals())
    const { tab, requests } = scripted({}, 'records')
    await (await tab()).say('Go')
    expect(request).toHaveBeenCalled()
    expect(requests).toHaveLength(1)
  })

  it('takes no Web Lock on a server, where it would make one user wait for another', async () => {
    const users = [scripted({}, 'records'), scripted({}, 'records')]
    for (const { tab } of users) await (await tab()).say('Go')
    expect(users.map(({ requests }) => requests.length)).toEqual([1, 1])
    expect((await navigator.locks.query()).held).toEqual([])
  })

  it('holds a message back while the store cannot be read', async () => {
    const load = vi.fn(() => [])
    const { tab, requests } = scripted({ load }, 'records')
    const live = await tab()
    load.mockImplementation(() => {
      throw new TypeError('Failed to fetch')
    })
    await live.say('Go')
    expect([requests, live.timeline().pending]).toMatchObject([
      [],
      [{ phase: 'failed', possiblyDelivered: undefined }],
    ])
  })

  it.each([
    ['close', 1],
    ['signOut', 0],
    ['remove', 0],
  ] as const)('after %s in mid-run, is done %i more times', async (action, count) => {
    const { transport, last, saves } = scripted({}, 'records')
    const sessions = createSessions(transport, { storage: false })
    onTestFinished(() => sessions.close())
    sessions.subscribe('s', () => {})
    sessions.get('s').send('Go')
    await pass()
    await last().write(start(), opened(), delta('Half'))
    const before = saves.length
    if (action === 'remove') await sessions.get('s').remove(async () => {})
    else sessions[action]()
    await last().write(delta(' more'), finish())
    await pass(10_000)
    expect([saves.length - before, last().isOpen()]).toEqual([count, false])
  })
})
