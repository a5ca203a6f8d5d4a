import { toAgUiMessages } from 'turnline/ag-ui'
import { describe, expect, it, onTestFinished } from 'vitest'
import { agUiWire, startAgent } from '../versions/support.ts'
import {
  assistant,
  call,
  type Event,
  fold,
  outline,
  prompt,
  result,
  run,
  say,
  snapshot,
  tool,
  user,
} from './support.ts'

const turn = (number: number, text: string, ...more: Event[]) => [
  prompt(`p${number}`, text),
  ...run(say(`a${number}`, `Answer ${number}`), more),
]
const history = (records: readonly Event[]) =>
  toAgUiMessages(records).map(({ content, trimmed }) => (trimmed ? `(${String(content)})` : content))

describe('an agent that trims its context', () => {
  async function startTrimming() {
    const agent = await startAgent(agUiWire)
    onTestFinished(() => agent.close())
    agent.extra = ({ messages }) => {
      const number = agent.requests.length
      return [snapshot(messages.at(-1), assistant(`run ${number}`, `answer ${number}`))]
    }
    const tab = await agent.open()
    for (const text of ['A', 'B', 'C']) await tab.ask(text)
    await expect.poll(agent.storedLines).toEqual(ALL)
    return { agent, tab }
  }
  const ALL = ['user: A', 'text: answer 1', 'user: B', 'text: answer 2', 'user: C', 'text: answer 3']

  it('leaves every turn on screen and in the save, and is sent only what it kept', async () => {
    const { agent, tab } = await startTrimming()
    expect(tab.lines()).toEqual(ALL)
    expect(agent.lastRequest()).toEqual(ALL.slice(2, 5))
  })

  it.for(['records', 'messages'] as const)(
    'goes on, and edits a trimmed turn, from saved %s',
    async (part) => {
      const { agent } = await startTrimming()
      agent.stored = { [part]: agent.stored?.[part] }
      const tab = await agent.open()
      expect(tab.lines()).toEqual(ALL)
      await tab.ask('D')
      expect(agent.lastRequest()).toEqual(['user: C', 'text: answer 3', 'user: D'])
      await tab.replace(1, 'B2')
      expect(agent.lastRequest()).toEqual(['user: A', 'text: answer 1', 'user: B2'])
      expect(JSON.stringify(agent.requests)).not.toContain('trimmed')
    },
  )

  it('may keep its instructions, and put a summary in the place of the old turns', () => {
    const system = { id: 's', role: 'system', content: 'Be brief' }
    const records = [
      ...turn(1, 'A', snapshot(system, user('p1', 'A'), assistant('a1', 'Answer 1'))),
      ...turn(2, 'B', snapshot(system, user('sum', 'Summary'), user('p2', 'B'), assistant('a2', 'Answer 2'))),
    ]
    expect(outline(fold(records))).toEqual([
      'user: A',
      'text: Answer 1',
      'user: Summary',
      'user: B',
      'text: Answer 2',
    ])
    expect(history(records)).toEqual(['Be brief', '(A)', '(Answer 1)', 'Summary', 'B', 'Answer 2'])
  })

  it('may begin in the middle of a turn', () => {
    const first = [prompt('p1', 'A'), ...run(call('c'), result('c'), say('a1', 'Answer 1'))]
    const records = [...first, ...turn(2, 'B')]
    const told = [tool('c'), assistant('a1', 'Answer 1'), user('p2', 'B'), assistant('a2', 'Answer 2')]
    for (const start of [0, 1]) {
      const trimmed = records.toSpliced(-1, 0, snapshot(...told.slice(start)))
      expect(fold(trimmed).items).toEqual(fold(records).items)
      expect(toAgUiMessages(trimmed)).toMatchObject(toAgUiMessages(records))
    }
  })

  it('may rename a prompt that has the same words as a trimmed one', () => {
    const records = [
      ...turn(1, 'Go on'),
      ...turn(2, 'Go on', snapshot(user('db', 'Go on'), assistant('a2', 'Answer 2'))),
    ]
    expect(outline(fold(records))).toEqual(['user: Go on', 'text: Answer 1', 'user: Go on', 'text: Answer 2'])
    expect(history(records)).toEqual(['(Go on)', '(Answer 1)', 'Go on', 'Answer 2'])
  })

  it('may rename every message, though each turn has the same prompt and a call with no text', () => {
    const work = (number: number, ...more: Event[]) => [
      prompt(`p${number}`, 'Go on'),
      ...run(call(`c${number}`), result(`c${number}`), say(`a${number}`, `Answer ${number}`), more),
    ]
    const told = snapshot(
      user('x', 'Go on'),
      assistant('y', '', 'c3'),
      { ...tool('c3'), id: 'z' },
      assistant('w', 'Answer 3'),
    )
    const records = [...work(1), ...work(2), ...work(3, told)]
    expect(outline(fold(records))).toEqual(outline(fold(work(1), work(2), work(3))))
    expect(toAgUiMessages(records).map(({ trimmed }) => trimmed === true)).toEqual(
      Array.from({ length: 12 }, (_, index) => index < 8),
    )
  })
})
