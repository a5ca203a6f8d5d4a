import { agUi, type AgUiMessage, toAgUiMessages } from 'turnline/ag-ui'
import { buildTimeline, localRecord } from 'turnline/core'
import { expect, it } from 'vitest'
import { compact } from '../../src/backends/ag-ui/compact/compact.ts'
import {
  beginTurn,
  damage,
  expectExact,
  expectExactAsItGrows,
  type Fields,
  randomBelow,
  SEEDS,
  sendAfter,
  sizeOf,
  stamped,
  tokens,
} from '../versions/compaction.ts'
import { agUiWire } from '../versions/support.ts'
import { generate } from './generate.ts'
import {
  assistant,
  call,
  close,
  type Event,
  finished,
  interrupted,
  open,
  piece,
  result,
  setState,
  snapshot,
  started,
  user,
} from './support.ts'

const activity = (content: object) => ({
  type: 'ACTIVITY_SNAPSHOT',
  messageId: 'plan',
  activityType: 'plan',
  content,
})
const replace = (path: string, value: unknown) => [{ op: 'replace', path, value }]

/** The events between the start and the end of each run of a generated session. */
function workOf(seed: number): Event[][] {
  const runs: Event[][] = []
  for (const event of generate(seed)) {
    if (event.type === 'RUN_STARTED') runs.push([])
    else if (!/^(turnline|RUN_|MESSAGES_)/.test(event.type)) runs.at(-1)?.push(event)
  }
  return runs
}

/**
 * A tree of generated turns, from a server that echoes, renames, trims and brings older history. With `cuts`, versions
 * also begin inside snapshots, and not only in the first that holds their prompt, as those of the kit do.
 */
function generateTree(seed: number, cuts = true): unknown[] {
  const below = randomBelow(seed)
  const log: unknown[] = []
  const pick = <Choice>(...choices: Choice[]) => choices[below(choices.length)] as Choice
  const rename = (message: AgUiMessage) => ({ ...message, id: message.id.replace(/^p(?=\d)/, 'db') })

  const renameAll = (message: AgUiMessage) => ({ ...message, id: message.id.replace(/^(db )?/, 'db ') })
  const annotate = (message: AgUiMessage) => ({ content: '', ...message, name: pick('a', 'b') })

  function told(): Event {
    const messages = toAgUiMessages(log)
    const older = messages[0]?.id === 'old' ? [] : [user('old', 'Old'), assistant('older', 'Older')]
    const changed = pick<unknown[]>(
      messages.map(rename),
      messages.map(renameAll),
      messages.map(annotate),
      messages.slice(below(messages.length)),
      [...older, ...messages],
    )
    return snapshot(...(below(3) ? messages : changed))
  }

  function noise(): Event {
    return pick<() => Event>(
      told,
      () => setState({ n: below(9) }),
      () => ({ type: 'STATE_DELTA', delta: replace('/n', below(9)) }),
      () => ({ ...activity({ n: below(9) }), ...pick({}, {}, { replace: false }, { metadata: { a: 1 } }) }),
      () => ({
        type: 'ACTIVITY_DELTA',
        messageId: 'plan',
        activityType: 'plan',
        patch: replace('/n', below(9)),
      }),
      () => ({ type: 'RAW', event: 1, rawEvent: 2 }),
    )()
  }

  for (const [turn, work] of [...workOf(seed), ...workOf(seed + 1).slice(0, 1)].entries()) {
    const parent = below(2) ? turn - 1 : below(turn + 1) - 1
    log.push(
      ...beginTurn(
        turn,
        parent < 0 ? null : `t${parent}`,
        pick({}, {}, cuts ? { cutAt: pick('old', `p${parent}`) } : {}),
      ),
    )
    log.push(started({ input: { messages: toAgUiMessages(log) } }))
    for (const event of stamped(below(3) ? work : damage(work, below))) {
      while (!below(4)) log.push(noise())
      log.push(event)
    }
    if (!below(3)) log.push(...call('pay'))
    log.push(
      below(3) ? told() : snapshot(...toAgUiMessages(log).map(renameAll)),
      pick(finished(), interrupted({ id: 'i', toolCallId: 'pay' })),
    )
    log.push(localRecord('cancel', {}))
  }
  return log
}

it.for(SEEDS)('saves generated session %i with the same timeline, messages and request', async (seed) => {
  const log = generateTree(seed)
  const saved = await expectExact(agUiWire, agUi, toAgUiMessages, log)
  expect(sizeOf(saved)).toBeLessThan(sizeOf(log))
})

it.for(SEEDS)('saves generated session %i exactly at any point, and after reloads and merges', (seed) => {
  expectExactAsItGrows(
    { dialect: agUi, toMessages: toAgUiMessages },
    compact,
    generateTree(seed, false),
    seed,
  )
})

/** Turns with a search, a plan and a state that are replaced per token, an answer, an echo and a snapshot. */
function conversationOf(count: number, idPrefix = ''): Fields[] {
  const log: Fields[] = []
  const messages: unknown[] = []
  for (let turn = 0; turn < count; turn++) {
    const head = beginTurn(turn, turn ? `t${turn - 1}` : null)
    const growing = tokens(100).map((_, index, all) => all.slice(0, index + 1).join(''))
    const work = [
      ...call(`call-${turn}`, 'search', '{"q":"release notes"}'),
      ...growing.flatMap((text) => [
        { ...activity({ text }), messageId: `plan-${turn}` },
        setState({ text }),
      ]),
      result(`call-${turn}`, tokens(300).join('')),
      open(`reply-${turn}`),
      ...tokens(800).map((delta) => piece(`reply-${turn}`, delta)),
      close(`reply-${turn}`),
    ]
    const start = started({ input: { messages: [...messages] } })
    for (const message of toAgUiMessages([...head, ...work]))
      messages.push({ ...message, id: message.role === 'activity' ? message.id : idPrefix + message.id })
    log.push(...head, ...stamped([start, ...work, snapshot(...messages), finished()]))
  }
  return log
}

it('saves each final value once, and no echo of the history', async () => {
  const saved = JSON.stringify(await expectExact(agUiWire, agUi, toAgUiMessages, conversationOf(2)))
  expect(saved).not.toMatch(/MESSAGES_SNAPSHOT|"input"/)
  // Each turn's plan, state, result and answer.
  expect(saved.match(/w001/g)).toHaveLength(8)
})

it('can still edit a prompt that only a snapshot has told', async () => {
  const history = [
    user('a', 'A'),
    assistant('a!', 'A!'),
    user('b', 'B'),
    assistant('b!', 'B!'),
    user('p0', 'C'),
  ]
  const log = [
    ...beginTurn(0, null, { text: 'C' }),
    started(),
    snapshot(...history),
    snapshot(...history),
    finished(),
  ]
  const saved = await expectExact(agUiWire, agUi, toAgUiMessages, log)
  expect(saved).toHaveLength(log.length - 1)
  const { request, conversation } = await sendAfter(agUiWire, saved, 'b')
  expect(request.messages.map(agUiWire.lineOf)).toEqual(['user: A', 'text: A!'])
  expect(buildTimeline(conversation.records, agUi).turns[1]?.versions).toMatchObject({ count: 2 })
})

it.for(['', 'db-'])('keeps a save of 10 turns within 2.5 times its messages (ids "%s")', async (prefix) => {
  const log = conversationOf(10, prefix)
  const { conversation } = await sendAfter(agUiWire, log)
  expect(sizeOf(conversation)).toBeLessThan(2.5 * sizeOf(conversation.messages))
})

it('saves only the new ids from each snapshot of a server that renames messages', async () => {
  const saved = await expectExact(agUiWire, agUi, toAgUiMessages, conversationOf(4, 'db-'))
  expect(JSON.stringify(saved).match(/w001/g)).toHaveLength(16)
  const { request } = await sendAfter(agUiWire, saved, 'db-p2')
  expect(request.messages.filter(({ role }) => role === 'user').map(({ id }) => id)).toEqual([
    'db-p0',
    'db-p1',
  ])
})

it('saves only the last turn of each snapshot of a server that rewords its answers', async () => {
  const log = JSON.stringify(conversationOf(4)).replaceAll(
    /"id":"reply-\d","role":"assistant","content":"/g,
    '$&So:',
  )
  const saved = await expectExact(agUiWire, agUi, toAgUiMessages, JSON.parse(log))
  const snapshots = (saved as Fields[]).filter(({ type }) => type === 'MESSAGES_SNAPSHOT')
  expect(snapshots.map(({ messages }) => (messages as unknown[]).length)).toEqual([5, 5, 5, 5])
})

it.for(['', 'db-'])(
  'grows in a straight line where a snapshot per run grows as the square (ids "%s")',
  (prefix) => {
    const [short, long] = [conversationOf(20, prefix), conversationOf(40, prefix)]
    expect(sizeOf(long) / sizeOf(short)).toBeGreaterThan(3)
    expect(sizeOf(compact(long)) / sizeOf(compact(short))).toBeLessThan(2.05)
  },
)

it('saves an activity and a state that are patched per token up to 20 KB once each', () => {
  const whole = tokens(20_000).join('')
  const patches = tokens(20_000).flatMap((_, index) => {
    const patch = replace('/text', whole.slice(0, 5 * (index + 1)))
    return [
      { type: 'ACTIVITY_DELTA', messageId: 'plan', activityType: 'plan', patch },
      { type: 'STATE_DELTA', delta: patch },
    ]
  })
  const first = [...beginTurn(0, null), started(), setState({ text: '', kept: 1 }), finished()]
  const log = [...first, ...beginTurn(1, 't0'), started(), activity({ text: '' }), ...patches, finished()]
  const saved = compact(log)
  expect(buildTimeline(saved, agUi).state).toEqual({ text: whole, kept: 1 })
  expect(toAgUiMessages(saved).at(-1)?.content).toEqual({ text: whole })
  expect(sizeOf(saved)).toBeLessThan(42_000)
})

it('goes on compacting after a turn got events when the next had begun', async () => {
  const log = conversationOf(3)
  const third = log.findIndex(({ turnId }) => turnId === 't2')
  const late = [localRecord('show', { leafId: 't0' }), started(), setState(1), setState(2), finished()]
  const saved = await expectExact(agUiWire, agUi, toAgUiMessages, log.toSpliced(third, 0, ...late))
  expect((saved as Fields[]).filter(({ type }) => type === 'MESSAGES_SNAPSHOT').length).toBeLessThan(2)
})

it('shows as much of a long input that was cut off as it did live', async () => {
  const [start, args] = call('c', 'write', '{"text":"')
  const pieces = [args, ...tokens(2000).map((delta) => ({ ...args, delta }))]
  const log = [...beginTurn(0, null), started(), start, ...pieces, localRecord('cancel', {})]
  expect(await expectExact(agUiWire, agUi, toAgUiMessages, log)).toHaveLength(log.length)
})
