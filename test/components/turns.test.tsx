import { createRef } from 'react'
import remarkMath from 'remark-math'
import { Chat, Reasoning, SessionList, TurnlineProvider, useSessions } from 'turnline'
import { localRecord, type SessionSummary, TurnlineError } from 'turnline/core'
import { cancel, disconnect, fail, limit, say, scenario, suspend, tools, user } from 'turnline/testing'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { page, userEvent } from 'vitest/browser'
import { backend, bash, button, chat, gate, turns } from '../support/chat.tsx'
import { frames, render } from '../support/render.tsx'

const banner = () => expect.element(page.getByRole('status'))

describe('a turn', () => {
  it('shows that the agent works in the gaps, at the height that its ending will have', async () => {
    const view = chat(scenario(say('Hi'), tools(bash)))
    const states = []
    for (const moment of ['run-start', 'delta', 'tool-call', 'tool-result', 'run-end'] as const) {
      await view.until(moment)
      states.push(`${view.texts('.tl-end')[0]!.trim()} ${view.find('.tl-end').offsetHeight}`)
    }
    expect(states).toEqual(['Working 28', ' 28', ' 28', 'Working 28', ' 28'])
  })

  it('shows a cancel, a limit, and a failure with its cause and a retry', async () => {
    const ended = [user('Go'), cancel(), user('On'), limit('steps'), user('Again?'), fail('Overloaded')]
    const view = chat(scenario(ended, user('Again?')))
    await view.until(({ turns }) => turns[2]?.error)
    expect(view.texts('.tl-end')).toEqual([
      'Stopped ',
      'A limit was reached The agent used all of its steps.',
      'This turn failed OverloadedRetry',
    ])
    await button('Retry').click()
    await expect.poll(() => view.calls).toEqual(['a send Again?'])
  })

  it('copies a reply as Markdown, and has a slot for the app’s actions', async () => {
    const copy = vi.spyOn(navigator.clipboard, 'writeText').mockResolvedValue()
    onTestFinished(() => copy.mockRestore())
    const view = chat(scenario(say('**a**'), tools(bash), say('b', gate)), {
      components: { Actions: ({ turn, reply }) => <i>{`${turn.id} ${reply.length}`}</i> },
    })
    await view.until(gate)
    expect(view.texts('i')).toEqual([])
    await view.finish()
    await button('Copy reply as Markdown').click()
    expect([copy.mock.lastCall, view.texts('i')]).toEqual([['**a**\n\nb'], ['turn-1 8']])
  })

  it('passes Markdown options on, plugins included', async () => {
    const view = chat(scenario(say('So $x^2$ it is')), { markdown: { remarkPlugins: [remarkMath] } })
    await view.finish()
    expect(view.texts('.math-inline')).toEqual(['x^2'])
  })

  it('folds reasoning under its duration', async () => {
    const view = render(
      <Reasoning
        item={{
          id: 'r',
          turnId: 't',
          kind: 'reasoning',
          text: 'Hmm',
          streaming: false,
          at: 0,
          endedAt: 4200,
        }}
      />,
    )
    expect(view.text()).not.toContain('Hmm')
    await button('Thought for 4.2s').click()
    expect(view.text()).toContain('Hmm')
  })

  it('lists output files with the turn that made them, and links only to the web', async () => {
    const two = scenario(turns(2))
    const [first, second] = two.timeline().turns.map((turn) => turn.startedAt! + 5)
    const files = async () => [
      { id: '1', name: 'a.csv', url: 'https://files.invalid/1', bytes: 1500, createdAt: first },
      { id: '2', name: 'b.csv', url: 'javascript:alert(1)', createdAt: second },
    ]
    const view = chat(two, { extra: { files } })
    await view.finish()
    await expect.poll(() => view.texts('.tl-files')).toEqual(['a.csv 1.5kB', 'b.csv '])
    expect([...view.container.querySelectorAll('a')].map((link) => link.getAttribute('href'))).toEqual([
      'https://files.invalid/1',
      null,
    ])
  })
})

describe('the connection', () => {
  it('says reconnecting and offline, and keeps what is on screen', async () => {
    const view = chat(scenario(turns(1), disconnect()))
    await view.until('usage')
    view.clock.step()
    await banner().toMatchTextContent('Reconnecting')
    const offline = vi.spyOn(navigator, 'onLine', 'get').mockReturnValue(false)
    dispatchEvent(new Event('offline'))
    await banner().toMatchTextContent('You are offline')
    offline.mockRestore()
    view.clock.finish()
    await banner().toBeEmptyDOMElement()
    expect(view.text()).toContain('Answer 0')
  })

  it('gives the reason for a refusal and can try again, and says when a session is missing', async () => {
    const view = chat()
    view.links[0]!.fail(new TurnlineError('forbidden', 'Your trial has ended', { status: 403 }))
    await banner().toMatchTextContent('Your trial has ended')
    await button('Retry').click()
    await banner().toBeEmptyDOMElement()
    view.links[1]!.fail(new TurnlineError('not_found', 'not_found', { status: 404 }))
    await banner().toMatchTextContent('This conversation could not be found.New chat')
  })

  it('stops everything when a session disappears in mid-turn, and sends nothing by itself in the new chat', async () => {
    const view = chat(scenario(user('Go'), tools(bash)))
    await view.until('tool-call')
    await view.type('next{Enter}')
    view.links[0]!.fail(new TurnlineError('not_found', 'not_found', { status: 404 }))
    await expect
      .poll(() => [view.find('[data-icon=running]'), view.chips()])
      .toEqual([null, ['next undelivered']])
    await button('New chat').click()
    await frames()
    expect([view.texts('.tl-row'), view.chips(), view.calls]).toEqual([[], ['next undelivered'], []])
  })

  it('offers to resume a suspended session', async () => {
    const resume = vi.fn(async () => {})
    const view = chat(scenario(user('Go'), suspend()), { methods: { resume } })
    await view.finish()
    view.links[0]!.append([localRecord('session', { status: 'suspended' })])
    await button('Resume').click()
    await expect.poll(() => resume.mock.calls).toHaveLength(1)
  })

  it.each(['expired', 'deleted'] as const)(
    'says that a session is %s, and carries the draft into a new chat',
    async (status) => {
      const onNewChat = vi.fn()
      const view = chat(scenario(turns(1)), { onNewChat })
      view.clock.finish()
      view.links[0]!.append([localRecord('session', { status })])
      await frames(3)
      await view.type('My words{Enter}')
      await banner().toMatchTextContent(status)
      expect([view.text().includes('Answer 0'), view.calls]).toEqual([true, []])
      await button('New chat').click()
      expect([view.texts('.tl-row'), view.box().value, onNewChat.mock.calls]).toEqual([[], 'My words', [[]]])
    },
  )
})

it('lists sessions by page, titles them, and deletes one only when that is confirmed', async () => {
  let all: SessionSummary[] = [
    { id: 'a', status: 'awaiting-approval', title: 'The app’s title' },
    { id: 'b', status: 'running' },
    { id: 'c', status: 'suspended' },
  ]
  const transport = {
    ...backend().transport,
    list: async ({ cursor }: { cursor?: string }) =>
      cursor ? { sessions: all.slice(1) } : { sessions: all.slice(0, 2), nextCursor: '2' },
    firstPrompt: async (id: string) => (id === 'b' ? 'First\nprompt' : undefined),
    remove: async (id: string) => void (all = all.filter((session) => session.id !== id)),
  }
  const onSelect = vi.fn()
  const Sidebar = () => <SessionList {...useSessions()} onSelect={onSelect} />
  const view = render(
    <TurnlineProvider transport={transport}>
      <Sidebar />
      <Chat sessionId="b" />
    </TurnlineProvider>,
  )
  await button('Load more').click()
  await expect
    .poll(() => view.texts('li'))
    .toEqual(['The app’s title Needs approval', 'First prompt Running', 'Untitled chat Suspended'])
  await button(/^First prompt/).click()
  await userEvent.keyboard('{Tab}{Enter}{Escape}')
  expect([all.length, onSelect.mock.calls]).toEqual([3, [['b']]])
  await userEvent.keyboard('{Enter}{Shift>}{Tab}{/Shift}{Enter}')
  await expect.poll(() => view.texts('.tl-session-title')).toEqual(['The app’s title', 'Untitled chat'])
  await banner().toMatchTextContent('This session was deleted.')
})

it('neither remounts nor renders a finished row for inline objects, and does for a new label', async () => {
  const renders: string[] = []
  const ref = createRef<HTMLDivElement>()
  const TextMessage = ({ item }: { item: { text: string } }) => (
    renders.push(item.text),
    (<p>{item.text}</p>)
  )
  const summary = () => (renders.push('summary'), 'x')
  const toolCalls = (count: string) => count
  const inline = (you: string) => ({
    ref,
    components: { TextMessage },
    tools: { bash: { summary } },
    markdown: { imageHosts: ['cdn.invalid'] },
    labels: { you, toolCalls, outcome: { failed: 'Oops' } },
  })
  const view = chat(scenario(user('Q'), say('A'), tools(bash)), inline('Me'))
  await view.finish()
  const paragraph = view.find('p')
  renders.length = 0
  view.update(inline('Me'))
  await view.type('x')
  await frames()
  expect(renders).toEqual([])
  view.update(inline('Ich'))
  expect([view.find('p'), view.find('.tl-user').ariaLabel, ref.current]).toEqual([
    paragraph,
    'Ich',
    view.find('.tl-chat'),
  ])
})
