// How a turn went, for an app that stores nothing but `messages`.
import { validateUIMessages } from 'ai'
import { aiSdk, type UIMessage } from 'turnline/ai-sdk'
import { buildTimeline, type Timeline } from 'turnline/core'
import { expect, it } from 'vitest'
import { z } from 'zod'
import { asked, called, finish, pass, returned, said, scripted, start } from './support.ts'

const step = { type: 'start-step' }
const error = { type: 'error', errorText: 'Down.' }
const spent = (inputTokens: number) => ({ ...finish(), messageMetadata: { usage: { inputTokens } } })
const user = { id: 'u', role: 'user', parts: [{ type: 'text', text: 'Hi' }] }
const reply = { id: 'm', role: 'assistant', parts: [{ type: 'text', text: 'Old' }] }

const factsOf = ({ turns }: Timeline) =>
  turns.map(({ outcome, error, startedAt, endedAt, usage }) => ({
    outcome,
    error,
    startedAt,
    endedAt,
    usage,
  }))

async function begun() {
  const server = scripted({}, 'messages')
  const live = await server.tab()
  await live.say('One')
  return { ...server, live, saved: () => server.saves.at(-1)?.messages ?? [] }
}

it.each<[string, string, unknown[]]>([
  ['an error after its text', 'failed', [...said('A'), error, finish()]],
  ['an error before any text', 'failed', [error]],
  ['a drop between parts', 'failed', [step, ...said('A')]],
  ['a failure with an approval open', 'failed', [called('a'), asked('a'), error]],
  ['the output limit', 'limit-reached', [...said('A'), finish('length')]],
  ['a timeout', 'timed-out', [...said('A'), { type: 'abort', reason: 'timeout' }]],
  ['a Stop between parts', 'cancelled', said('A')],
  ['a Stop before any text', 'cancelled', []],
  ['a success', 'succeeded', [...said('A'), spent(7)]],
])('reloads a turn as it ended after %s, and again after the next', async (_, outcome, chunks) => {
  const { tab, live, last } = await begun()
  await last().write(start())
  await last().write(...chunks)
  await (outcome === 'cancelled' ? live.stop() : last().close())
  const facts = factsOf(live.timeline())
  expect(facts).toMatchObject([{ outcome, startedAt: expect.any(Number) }])
  live.close()
  const second = await tab()
  expect(factsOf(second.timeline())).toEqual(facts)
  await second.say('Two')
  await last().reply(...said('B'))
  const third = await tab()
  expect(factsOf(third.timeline())).toEqual([...facts, factsOf(second.timeline())[1]])
})

it('keeps the usage of every run, and counts it once', async () => {
  const { tab, last } = await begun()
  await last().close(start('m'), step, called('a'), asked('a'), spent(100))
  const second = await tab()
  void second.respond({ approved: true })
  await pass()
  await last().close(start('m'), returned('a'), step, ...said('A'), spent(30))
  const third = await tab()
  expect([second, third].map((each) => each.timeline().usage.inputTokens)).toEqual([130, 130])
  expect(factsOf(third.timeline())).toEqual(factsOf(second.timeline()))
})

it.each<[unknown, z.ZodType]>([
  [undefined, z.undefined()],
  [{}, z.strictObject({}).optional()],
  [{ mood: 'calm' }, z.strictObject({ mood: z.string() }).optional()],
  [{ turnline: 'mine' }, z.strictObject({ turnline: z.string() }).optional()],
  ['plain', z.string().optional()],
])("sends the app's own metadata %j back as it was", async (messageMetadata, metadataSchema) => {
  const { tab, last, saved } = await begun()
  await last().close({ ...start(), messageMetadata }, ...said('A'), error)
  expect([saved()[1]?.metadata ?? {}]).toMatchObject([messageMetadata ?? {}])
  await (await tab()).say('Two')
  const { messages } = last()
  expect(messages.map(({ metadata }) => metadata)).toEqual([undefined, messageMetadata, undefined])
  await expect(validateUIMessages({ messages, metadataSchema })).resolves.toHaveLength(3)
})

it('adds nothing to messages of which it knows no more than they say', async () => {
  const { tab, last, saves } = scripted({ load: () => [user, reply] }, 'messages')
  await (await tab()).say('Two')
  await last().reply(...said('B'))
  expect(saves.at(-1)?.messages.slice(0, 2)).toEqual([user, reply])
})

it('does not believe a note on a message that the route has added to since', async () => {
  const { last, saved } = await begun()
  await last().close(...said('A'), error)
  const [prompt, failed] = saved() as [UIMessage, UIMessage]
  const longer = { ...failed, parts: [...failed.parts, ...reply.parts] }
  const outcomes = [failed, longer].map((each) => buildTimeline([prompt, each], aiSdk).turns[0]?.outcome)
  expect(outcomes).toEqual(['failed', 'succeeded'])
})

it('takes the ending from another device, when the text was all there before it', async () => {
  const { last, saved } = await begun()
  await last().write(start('m'), ...said('A'))
  await pass(10_000)
  let stored = saved()
  await last().close(finish())
  const ended = saved()
  const other = scripted({ load: () => stored })
  const tab = await other.tab()
  expect(tab.view()).toEqual(['user: One', 'text: A', 'failed'])
  stored = ended
  await tab.say('Two')
  expect(tab.outcomes()).toEqual(['succeeded'])
})

it('takes turns that another device has added, as they ended', async () => {
  const { tab, live, last } = await begun()
  await last().reply(...said('A'))
  const other = await tab()
  await other.say('Two')
  await last().close(...said('B'), error)
  await other.say('Three')
  await last().close(error)
  await live.say('Four')
  expect(factsOf(live.timeline())).toEqual(factsOf(other.timeline()))
  expect(live.timeline().turns.map(({ versions }) => versions)).toEqual([undefined, undefined, undefined])
  expect(JSON.stringify(last().messages)).not.toContain('turnline')
})

it.for(['a Stop', 'an error'])(
  'does not believe the note of %s on a prompt that the route has answered since',
  async (ending) => {
    const { live, last, saved } = await begun()
    await last().write(start())
    await (ending === 'a Stop' ? live.stop() : last().close(error))
    const answered = [...saved(), reply]
    expect(answered).toMatchObject([{ metadata: { turnline: {} } }, reply])
    const other = scripted({ load: () => answered }, 'messages')
    const tab = await other.tab()
    expect(tab.view()).toEqual(['user: One', 'text: Old', 'succeeded'])
  },
)

it('regenerates after a reload of a turn with no reply, and sends no note', async () => {
  const { tab, last, saves } = await begun()
  await last().close(start(), step, error)
  const second = await tab()
  await second.say('Two')
  await last().reply(...said('B'))
  const third = await tab()
  const [one, two] = saves.at(-1)?.messages ?? []
  third.send('Two', { replaces: two?.id })
  await pass()
  expect(last().messages.map(({ role, metadata }) => [role, metadata])).toEqual([
    ['user', undefined],
    ['user', undefined],
  ])
  await last().reply(...said('C'))
  third.send('One', { replaces: one?.id })
  await pass()
  expect(last().messages.map(({ role, metadata }) => [role, metadata])).toEqual([['user', undefined]])
  await last().reply(...said('A'))
  expect((await tab()).view()).toEqual(['user: One', 'text: A', 'succeeded'])
  const count = saves.length
  await pass(600_000)
  expect(saves).toHaveLength(count)
})

it('makes no save for a note alone, on either of two devices', async () => {
  const { tab, live, last, saves } = await begun()
  await last().close(start('m'), ...said('A'), error)
  const other = await tab()
  await other.say('Two')
  await other.stop()
  await live.say('Three')
  await last().close(start('n'), ...said('C'), spent(7))
  const count = saves.length
  const third = await tab()
  await pass(600_000)
  expect([saves.length, third.outcomes()]).toEqual([count, ['failed', 'cancelled', 'succeeded']])
  expect(factsOf(third.timeline())).toEqual(factsOf(live.timeline()))
})

it.for([{ metadata: null }, { metadata: [1] }, { metadata: 0 }])(
  'sends back the %j of a loaded message that has since been noted',
  async ({ metadata }) => {
    const call = {
      type: 'tool-clock',
      toolCallId: 'a',
      state: 'approval-requested',
      input: {},
      approval: { id: 'p' },
    }
    let history: unknown[] = [user, { ...reply, metadata, parts: [call] }]
    const save = ({ messages }: { messages: unknown }) =>
      void (history = JSON.parse(JSON.stringify(messages)))
    const { tab, last } = scripted({ load: () => history, save })
    void (await tab()).respond({ approved: true })
    await pass()
    await last().close(start('m'), returned('a'), error)
    await (await tab()).say('Two')
    expect(last().messages[1]?.metadata).toEqual(metadata)
  },
)
