import type { UIMessage } from 'ai'
import { aiSdk, aiSdkTransport } from 'turnline/ai-sdk'
import { type BrowserTool, buildTimeline, loadRecords } from 'turnline/core'
import { describe, expect, expectTypeOf, it, vi } from 'vitest'
import { lines } from '../support/records.ts'
import {
  asked,
  called,
  closed,
  deferred,
  delta,
  finish,
  opened,
  pass,
  returned,
  said,
  scripted,
  start,
} from './support.ts'

const KEEPS = ['messages', 'records'] as const
const RELOADS = KEEPS.flatMap((keep) => [false, true].map((dropped) => [keep, dropped] as const))
const user = { id: 'u', role: 'user', parts: [{ type: 'text', text: 'Hi' }] }
const reply = (text: string) => ({ id: 'm', role: 'assistant', parts: [{ type: 'text', text }] })

/** A tool that returns when the test says. */
function slowTool() {
  const { promise, resolve } = deferred<unknown>()
  return {
    execute: vi.fn<NonNullable<BrowserTool['execute']>>(() => promise),
    end: (value: unknown) => (resolve(value), pass()),
  }
}

/** A tab that has sent "Hi" to a session with no history. */
async function begun(...settings: Parameters<typeof scripted>) {
  const server = scripted(...settings)
  const live = await server.tab()
  if (settings[0]?.resume) await server.last().refuse(204)
  await live.say('Hi')
  return { ...server, live }
}

describe('browser tools', () => {
  it('run side by side, once, and send back results and errors', async () => {
    const clock = slowTool()
    const broken = { execute: () => Promise.reject(new Error('No map.')) }
    const { live, last, sentCalls, requests } = await begun({
      tools: { clock, broken, quiet: { execute() {} } },
    })
    await last().reply(called('a'), called('b', 'broken'), called('c', 'quiet'))
    expect(live.view()).toEqual([
      'user: Hi',
      'clock running',
      'broken failed: No map.',
      'quiet succeeded: null',
      'running',
    ])
    await clock.end({ hour: 9 })
    expect(sentCalls()).toMatchObject([{ output: { hour: 9 } }, { errorText: 'No map.' }, { output: null }])
    await last().reply(...said('Nine'))
    expect([live.outcomes(), clock.execute.mock.calls.length, requests.length]).toEqual([['succeeded'], 1, 2])
  })

  it('run again for a call id that is used again', async () => {
    let count = 0
    const { live, last, sentCalls } = await begun({ tools: { clock: { execute: () => ++count } } })
    await last().reply(called('0'))
    await last().reply(called('0'))
    expect(sentCalls().map(({ output }) => output)).toEqual([1, 2])
    expect(live.lines()).toEqual(['user: Hi', 'clock succeeded: 1', 'clock succeeded: 2'])
  })

  it.each<[string, unknown[]]>([
    ['the server has answered', [called('a'), returned('a'), finish()]],
    ['the run failed', [called('a'), { type: 'error', errorText: 'Down.' }, finish()]],
    ['the stream stopped', [called('a')]],
    ['the name is only inherited', [called('a', 'toString'), finish()]],
  ])('do not run when %s', async (_, chunks) => {
    const clock = slowTool()
    const { last, requests } = await begun({ tools: { clock } })
    await last().close(...chunks)
    expect([clock.execute.mock.calls, requests.length]).toEqual([[], 1])
  })

  it.each([true, false])('wait for an approval (%s)', async (approved) => {
    const execute = vi.fn<() => number>(() => 9)
    const { live, last, sentCalls } = await begun({ tools: { clock: { execute } } })
    await last().reply(called('a'), asked('a'))
    expect(execute).not.toHaveBeenCalled()
    void live.respond({ approved })
    await pass()
    expect(execute).toHaveBeenCalledTimes(Number(approved))
    expect(sentCalls()).toMatchObject([
      { state: approved ? 'output-available' : 'approval-responded', approval: { approved } },
    ])
  })

  it('stop on a cancel, and a late result is dropped', async () => {
    const clock = slowTool()
    const { live, last, requests } = await begun({ tools: { clock } })
    await last().reply(called('a'))
    await live.stop()
    expect(clock.execute.mock.calls[0]?.[1].signal.aborted).toBe(true)
    await live.say('Next')
    await clock.end('late')
    await last().reply()
    expect([live.lines(), requests.length]).toEqual([['user: Hi', 'clock interrupted', 'user: Next'], 2])
  })

  it.each(KEEPS)('never run after a reload from %s', async (keep) => {
    const clock = slowTool()
    const { tab, live, last } = await begun({ tools: { clock } }, keep)
    await last().reply(...said('Wait'), called('a'))
    live.close()
    await pass()
    expect((await tab()).view()).toEqual(['user: Hi', 'text: Wait', 'clock interrupted', 'failed'])
    expect(clock.execute).toHaveBeenCalledOnce()
  })

  it('never run from a replay in another tab', async () => {
    const clock = slowTool()
    const { tab, last } = scripted({ tools: { clock }, resume: true, load: () => [user] })
    const other = await tab()
    await last().reply(called('a'))
    expect([other.lines(), clock.execute.mock.calls]).toEqual([['user: Hi', 'clock interrupted'], []])
  })

  it('tell the agent that they did not run, if approved after a reload', async () => {
    const clock = slowTool()
    const { tab, last, sentCalls } = await begun({ tools: { clock } }, 'records')
    await last().reply(called('a'), asked('a'))
    await (await tab()).respond({ approved: true })
    await pass()
    expect([sentCalls(), clock.execute.mock.calls]).toMatchObject([[{ state: 'output-error' }], []])
  })

  it.each(KEEPS)('with no `execute` wait for each answer, through a reload from %s', async (keep) => {
    const { tab, live, last, sentCalls, requests } = await begun({ tools: { clock: {} } }, keep)
    await last().reply(called('a'), called('b'))
    await expect(live.respond({ approved: true })).rejects.toMatchObject({ code: 'unsupported' })
    await live.respond({ toolCallId: 'b', data: [2] })
    await pass()
    const again = await tab()
    expect([live.outcomes(), again.outcomes(), requests.length]).toEqual([['suspended'], ['suspended'], 1])
    await expect(again.respond({ toolCallId: 'b', data: 0 })).rejects.toMatchObject({ code: 'stale_hold' })
    void again.respond({ toolCallId: 'a', data: 'one' })
    await pass()
    expect(sentCalls().map(({ output }) => output)).toEqual(['one', [2]])
    await last().reply(...said('Done'))
    expect(again.view()).toEqual([
      'user: Hi',
      'clock succeeded: one',
      'clock succeeded: [2]',
      'text: Done',
      'succeeded',
    ])
  })

  it('do not run when an error follows the finish', async () => {
    const clock = slowTool()
    const { live, last } = await begun({ tools: { clock } })
    await last().write(called('a'), finish())
    await last().close({ type: 'error', errorText: 'Down.' })
    expect([live.outcomes(), clock.execute.mock.calls]).toEqual([['failed'], []])
  })

  it('keep their result when the next request is refused', async () => {
    const { live, last } = await begun({ tools: { clock: { execute: () => 9 } } })
    await last().reply(called('a'))
    await last().refuse(500)
    expect(live.view()).toEqual(['user: Hi', 'clock succeeded: 9', 'failed'])
  })
})

it('sends a queued message after the turn, never between its runs', async () => {
  const clock = slowTool()
  const { live, last, requests } = await begun({ tools: { clock } })
  await last().write(start())
  await live.say('Next')
  await last().reply(called('a'))
  await clock.end(9)
  await last().reply(called('b', 'pay'), asked('b'))
  void live.respond({ approved: true })
  await pass()
  expect(live.chips()).toEqual(['Next queued'])
  await last().reply(returned('b'))
  expect(requests.map(({ messages }) => messages.at(-1)?.role)).toEqual([
    'user',
    'assistant',
    'assistant',
    'user',
  ])
})

describe('history', () => {
  it('comes back the same from records, times included, with the deltas joined', async () => {
    const { tab, live, last, saves } = await begun({}, 'records')
    await last().write({ type: 'reasoning-start', id: '0' })
    for (const piece of ' \nabcdef') await last().write({ type: 'reasoning-delta', id: '0', delta: piece })
    await last().close({ type: 'reasoning-end', id: '0' }, ...said('A'), finish('length'))
    expect((await tab()).timeline()).toEqual(live.timeline())
    expect(saves.map(({ records }) => records.length)).toEqual([4, 13])
  })

  it.each<[string, () => unknown]>([
    ['fails', () => Promise.reject(new Error('Down.'))],
    ['gives something else', () => ({ error: 'Down.' })],
  ])('is not saved over when `load` %s', async (_, bad) => {
    const load = vi.fn<() => never>(bad as () => never)
    const { tab, saves, requests, last } = scripted({ load }, 'messages')
    const live = await tab()
    await live.say('Next')
    await live.stop()
    expect([live.connection(), live.chips(), saves, requests]).toEqual(['failed', ['Next failed'], [], []])
    load.mockReturnValue([user, reply('A')] as never)
    live.retry(live.timeline().pending[0]?.id ?? '')
    await pass()
    expect(last().messages).toHaveLength(3)
  })

  it('shows a failed save once, stays in memory, and saves it all the next time', async () => {
    const save = vi
      .fn<(saved: { messages: unknown[] }) => Promise<void>>()
      .mockRejectedValue(new Error('Full.'))
    const { unwatched, last } = scripted({ load: () => [], save })
    const store = unwatched()
    store.send('One')
    await pass()
    await last().write(start())
    // The notice comes with the second failure, after a random pause.
    await pass(5000)
    await last().close(...said('A'), finish())
    await pass(60_000)
    expect(lines(store.getState().timeline)).toEqual(['user: One', 'notice error', 'text: A'])
    expect(store.onClose).not.toHaveBeenCalled()
    save.mockResolvedValue()
    store.send('Two')
    await pass()
    await last().reply(...said('B'))
    await pass(2000)
    expect(save.mock.lastCall?.[0].messages).toHaveLength(4)
    expect(store.onClose).toHaveBeenCalledOnce()
  })

  it('loads for a server render with no save, and no reader left on a run in progress', async () => {
    const { transport, last, saves } = scripted({ resume: true, load: () => [user] }, 'messages')
    const loading = loadRecords(transport, 's')
    await pass()
    await last().write(start())
    expect(lines(buildTimeline(await loading, aiSdk))).toEqual(['user: Hi'])
    expect([saves, last().isOpen(), vi.getTimerCount()]).toEqual([[], false, 0])
  })

  it("takes and gives the SDK's own message type", () => {
    const stored: UIMessage[] = []
    aiSdkTransport<UIMessage>({
      load: () => stored,
      save: ({ messages }) => expectTypeOf(messages).toEqualTypeOf(stored),
    })
    expect(aiSdkTransport({ load: () => ({ messages: stored }) }).dialect).toBe(aiSdk)
  })
})

describe('resume', () => {
  const half = [start('m'), opened(), delta('Good '), delta('d')]
  const whole = [...half, delta('ay'), closed(), finish()]
  const done = ['user: Hi', 'text: Good day', 'succeeded']

  it('reads the run again after a drop, and the text neither doubles nor shrinks', async () => {
    const { live, last } = await begun({ resume: true, url: '/chat?v=1' })
    await last().write(...half)
    await last().drop()
    expect([live.connection(), last().url]).toEqual(['reconnecting', '/chat/s/stream?v=1'])
    await last().refuse(503)
    await last().write(...half.slice(0, 3))
    expect(live.lines()).toEqual(['user: Hi', 'text: Good d▍'])
    await last().drop()
    await last().close(...whole)
    expect([live.view(), live.connection(), live.timeline().diagnostics]).toEqual([done, 'live', []])
  })

  it('replays only the run that dropped, and runs its browser tools once', async () => {
    const execute = vi.fn<() => number>(() => 9)
    const { live, last } = await begun({ resume: true, tools: { clock: { execute } } })
    await last().close(start(), called('a'))
    await last().reply(called('a'))
    await last().close(...half)
    await last().close(...whole)
    expect(live.view()).toEqual(done.toSpliced(1, 0, 'clock succeeded: 9'))
    expect(execute).toHaveBeenCalledOnce()
  })

  it.each([204, 404])('keeps the text and fails the turn on a %i', async (status) => {
    const { live, last } = await begun({ resume: true })
    await last().close(...half)
    await last().refuse(status)
    expect([live.view(), live.connection()]).toEqual([['user: Hi', 'text: Good d', 'failed'], 'live'])
  })

  it('gives up on replays that bring nothing new', async () => {
    const { live, last, requests } = await begun({ resume: true })
    for (let count = 0; count < 6; count++) await last().close(...half)
    expect([live.view(), requests.length, last().isOpen()]).toEqual([
      ['user: Hi', 'text: Good d', 'failed'],
      7,
      false,
    ])
  })

  it.each(RELOADS)('goes on after a reload from %s (dropped first: %s)', async (keep, dropped) => {
    const { tab, live, last, saves } = await begun({ resume: true }, keep)
    await last().write(...half)
    if (dropped)
      await last()
        .drop()
        .then(() => last().refuse(404))
    live.close()
    const again = await tab()
    await last().close(...whole)
    expect(again.view()).toEqual(done)
    expect(saves.at(-1)?.messages[1]?.parts).toMatchObject([{ text: 'Good day' }])
  })

  it.each(RELOADS)(
    'keeps the first run when it joins the one after an approval (%s, dropped first: %s)',
    async (keep, dropped) => {
      const { tab, live, last, saves } = await begun({ resume: true }, keep)
      const step = { type: 'start-step' }
      await last().close(start('m'), step, ...said('Asking'), called('a'), asked('a'), finish())
      void live.respond({ approved: true })
      await pass()
      await last().write(start('m'), returned('a'), step, opened(), delta('Good'))
      if (dropped)
        await last()
          .drop()
          .then(() => last().refuse(404))
      live.close()
      const again = await tab()
      await last().close(start('m'), returned('a'), step, ...said('Good day'), finish())
      expect(again.view()).toEqual(done.toSpliced(1, 0, 'text: Asking', 'clock succeeded: ok'))
      expect(saves.at(-1)?.messages.map(({ parts }) => parts.length)).toEqual([1, 5])
    },
  )

  it('shows a steering message once, if it opens the run after an approval', async () => {
    const { tab, live, last } = await begun({ resume: true }, 'messages')
    const step = { type: 'start-step' }
    const steering = { type: 'steering-message', id: 's', parts: [{ type: 'text', text: 'Shorter' }] }
    const run = [start('m'), returned('a'), steering, step, opened(), delta('Good')]
    await last().close(start('m'), step, called('a'), asked('a'), finish())
    void live.respond({ approved: true })
    await pass()
    await last().write(...run)
    await pass(10_000)
    live.close()
    const again = await tab()
    await last().close(...run, closed(), finish())
    expect(again.timeline().items).toMatchObject([
      { text: 'Hi' },
      { name: 'clock' },
      { text: 'Shorter' },
      { text: 'Good' },
    ])
  })

  it('leaves a message of several runs whole when there is nothing to resume', async () => {
    const call = {
      type: 'tool-pay',
      toolCallId: 'a',
      state: 'output-available',
      input: {},
      output: 'ok',
      approval: { id: 'p', approved: true },
    }
    const parts = [call, { type: 'step-start' }, ...reply('Paid').parts]
    const history = [user, { ...reply(''), parts, metadata: { usage: { inputTokens: 5 } } }]
    const { live, last } = await begun({ resume: true, load: () => history })
    expect(live.view()).toEqual(['user: Hi', 'pay succeeded: ok', 'text: Paid', 'succeeded'])
    expect([last().messages.slice(0, -1), live.timeline().usage.inputTokens]).toEqual([history, 5])
  })

  it.each([
    ['m', 'Paris', ['text: Paris']],
    ['n', 'Rome', ['text: Paris', 'text: Rome']],
  ])(
    'shows each text once when history ends with "Paris" and message %s streams',
    async (id, text, shown) => {
      const { tab, last } = scripted({ resume: true, load: () => [user, reply('Paris')] })
      const live = await tab()
      await last().close(start(id), ...said(text), finish())
      expect(live.view()).toEqual(['user: Hi', ...shown, 'succeeded'])
    },
  )
})

describe('cancel', () => {
  it('tells the server through the app, ahead of the next message', async () => {
    const told = deferred<void>()
    const cancel = vi.fn(() => told.promise)
    const { live, last, requests } = await begun({ cancel })
    await last().write(start())
    void live.cancel()
    await live.say('Again')
    expect([cancel.mock.calls, requests.length]).toEqual([[['s']], 1])
    told.resolve()
    await pass()
    expect(requests).toHaveLength(2)
  })

  it('before the server has answered', async () => {
    const { live, last } = await begun()
    await live.stop()
    expect([live.view(), live.chips(), last().isOpen()]).toEqual([['user: Hi', 'cancelled'], [], false])
  })

  it('before a message has left, which keeps it for the user', async () => {
    const { live, last, requests } = await begun()
    await last().write(...said('A'), finish())
    await live.say('Next')
    await live.stop()
    await pass(5000)
    expect([live.outcomes(), live.chips(), requests.length]).toEqual([['succeeded'], ['Next undelivered'], 1])
  })

  it('in mid-text, and while reconnecting', async () => {
    const { live, last, requests } = await begun({ resume: true })
    await last().write(opened(), delta('A'))
    await live.stop()
    await live.say('Next')
    await last().close(opened(), delta('B'))
    await live.stop()
    expect(live.view()).toEqual(['user: Hi', 'text: A', 'user: Next', 'text: B', 'cancelled', 'cancelled'])
    expect([live.connection(), requests.filter((request) => request.isOpen())]).toEqual(['live', []])
  })

  it('while an answer is on its way', async () => {
    const { live, last } = await begun()
    await last().reply(called('a'), asked('a'))
    const answered = live.respond({ approved: true })
    await pass()
    await live.stop()
    await answered
    expect(live.view()).toEqual(['user: Hi', 'clock interrupted', 'cancelled'])
  })

  it.each(
    KEEPS.flatMap(
      (keep) =>
        [
          [keep, 'pay'],
          [keep, 'clock'],
        ] as const,
    ),
  )('ends a hold for good, through reloads from %s (%s)', async (keep, name) => {
    const { tab, last } = await begun({ tools: { clock: {} } }, keep)
    await last().reply(called('a', name), ...(name === 'pay' ? [asked('a')] : []))
    const again = await tab()
    expect(again.outcomes()).toEqual([name === 'pay' ? 'awaiting-approval' : 'suspended'])
    await again.stop()
    expect((await tab()).view()).toEqual(['user: Hi', `${name} interrupted`, 'cancelled'])
  })
})

it.each<[string, (server: ReturnType<typeof scripted>, cancel: () => Promise<void>) => Promise<unknown>]>([
  ['a reply', ({ last }) => last().reply(...said('A'))],
  ['a server that never closes', ({ last }) => last().write(finish())],
  ['a drop', ({ last }) => last().write(start()).then(last().drop)],
  ['a refusal', ({ last }) => last().refuse(500)],
  ['an approval request', ({ last }) => last().reply(called('a', 'pay'), asked('a'))],
  ['a cancel', (_, cancel) => cancel()],
  ['a cancelled tool that never returns', ({ last }, cancel) => last().reply(called('a')).then(cancel)],
])('closes an unwatched session after %s, with no timer or reader left', async (_, act) => {
  const server = scripted({ tools: { clock: slowTool() } }, 'records')
  const store = server.unwatched()
  store.send('Hi')
  await pass(5000)
  expect(store.onClose).not.toHaveBeenCalled()
  await act(server, store.cancel)
  await pass(5000)
  expect([store.onClose.mock.calls.length, server.last().isOpen(), vi.getTimerCount()]).toEqual([1, false, 0])
})
