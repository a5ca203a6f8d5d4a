// A route that stores the messages itself, and goes on without the page.
import { describe, expect, it } from 'vitest'
import { called, deferred, delta, opened, pass, returned, said, scripted, start } from '../ai-sdk/support.ts'

const reply = (text: string) => ({ id: 'm', role: 'assistant', parts: [{ type: 'text', text }] })

describe.each([
  ['`load` alone', false],
  ['`load` and `save`', true],
])('with %s', (_, saves) => {
  function withRoute(resume = false) {
    const row: { messages: unknown[]; records?: readonly unknown[] } = { messages: [] }
    const server = scripted({
      resume,
      load: () => structuredClone(row),
      save: saves ? ({ messages, records }) => Object.assign(row, { messages, records }) : undefined,
    })
    const storeAnswer = (text: string) => (row.messages = [...server.last().messages, reply(text)])
    return { ...server, row, storeAnswer }
  }

  it('shows the answer that the route finished while the page was away, and keeps it', async () => {
    const { tab, last, row, storeAnswer } = withRoute(true)
    const first = await tab()
    await last().refuse(204)
    await first.say('Hi')
    await last().write(start('m'), opened(), delta('Good'))
    first.close()
    await pass()
    storeAnswer('Good day')
    const again = await tab()
    await last().refuse(204)
    expect(again.view()).toEqual(['user: Hi', 'text: Good day', 'succeeded'])
    await again.say('Next')
    expect([last().messages[1], row.messages[1]]).toMatchObject([reply('Good day'), reply('Good day')])
  })

  it('mends a turn that was cut off here, before it sends', async () => {
    const { tab, last, storeAnswer } = withRoute()
    const live = await tab()
    await live.say('Hi')
    await last().write(start('m'), opened(), delta('Good'))
    await last().drop()
    storeAnswer('Good day')
    await live.say('Next')
    expect(live.lines()).toEqual(['user: Hi', 'text: Good day'])
    expect([last().messages[1], live.outcomes()]).toMatchObject([reply('Good day'), ['succeeded']])
  })

  it('does not send a message again whose response was lost, and shows it once', async () => {
    const { tab, last, requests, storeAnswer } = withRoute()
    const live = await tab()
    await live.say('Hi')
    await last().drop()
    storeAnswer('Hello')
    expect(live.chips()).toEqual(['Hi failed'])
    live.retry(live.timeline().pending[0]!.id)
    await pass()
    expect([live.view(), live.chips(), requests.length]).toEqual([
      ['user: Hi', 'text: Hello', 'succeeded'],
      [],
      1,
    ])
  })

  it('still sends a message that the route stored and then refused', async () => {
    const { tab, last, row, requests } = withRoute()
    const live = await tab()
    await live.say('One')
    await last().reply(...said('Done'))
    await live.say('Two')
    row.messages = last().messages
    await last().refuse(429)
    live.retry(live.timeline().pending[0]!.id)
    await pass()
    expect([requests.length, last().messages.length]).toEqual([3, 3])
  })
})

describe('a run on another device', () => {
  it('counts as running through a long silence, and as cut off once its page has gone', async () => {
    const { tab, last } = scripted({}, 'records')
    const laptop = await tab()
    await laptop.say('Go')
    await last().write(start(), called('a'), returned('a'), called('b'))
    const phone = await tab()
    await pass(120_000)
    expect(phone.view()).toEqual(['user: Go', 'clock succeeded: ok', 'clock running', 'running'])
    laptop.signOut()
    await pass(20_000)
    expect(phone.view()).toEqual(['user: Go', 'clock succeeded: ok', 'clock interrupted', 'failed'])
  })

  it('holds back a message until it has ended', async () => {
    const { tab, last, requests } = scripted({}, 'records')
    const [laptop, phone] = [await tab(), await tab()]
    await laptop.say('One')
    await last().write(start())
    await phone.say('Two')
    expect([requests.length, phone.chips()]).toEqual([1, ['Two queued']])
    await last().reply(...said('Done'))
    await pass(3000)
    expect(last().messages).toHaveLength(3)
  })
})

it('says when a save is overdue, and when all is saved', async () => {
  const slow = deferred<void>()
  const { tab, last } = scripted({ save: () => slow.promise })
  const live = await tab()
  await live.say('Go')
  await last().reply(...said('Done'))
  expect(live.getState().unsaved).toMatchObject({ isOverdue: false, isKept: false })
  await pass(5000)
  expect(live.getState().unsaved).toMatchObject({ isOverdue: true })
  slow.resolve()
  await pass()
  expect(live.getState().unsaved).toBeUndefined()
})
