import type { ComponentProps } from 'react'
import { type Highlighter, Markdown, Timeline, type TimelineProps, ToolCall } from 'turnline'
import type { Item, Timeline as TimelineData, ToolItem } from 'turnline/core'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { page } from 'vitest/browser'
import { frames, render } from '../support/render.tsx'

const call: ToolItem = {
  id: 't:call',
  turnId: 't',
  kind: 'tool',
  toolCallId: 'c',
  name: 'bash',
  input: {},
  status: 'awaiting-approval',
  approval: {},
}
const text = '[link](https://a.invalid) ![](https://a.invalid/a.png)\n\n```chart\nx\n```\n\n```ts\ny\n```'
const items: Item[] = [
  { id: 't:prompt', turnId: 't', kind: 'user', text: 'Question' },
  { id: 't:thought', turnId: 't', kind: 'reasoning', text: 'Hm', streaming: false },
  { id: 't:text', turnId: 't', kind: 'text', text, streaming: false },
  { id: 't:data', turnId: 't', kind: 'notice', notice: { type: 'data', name: 'plan', value: 1 } },
  call,
]
const timeline: TimelineData = {
  items,
  turns: [{ id: 't', number: 1, outcome: 'succeeded' }],
  pending: [{ id: 'p', text: 'Next', delivery: 'follow-up', phase: 'queued' }],
  usage: {},
  cost: { status: 'unavailable' },
  diagnostics: [],
}

type Options = Omit<TimelineProps, 'timeline'>

/** All of its results have the same source text. */
const saying = (word: string) => () => word
const marking =
  (kind: string): Highlighter =>
  () =>
  (line) => ({ tokens: [{ text: line, kind }] })

describe('switching between two results of one factory', () => {
  it.each<[string, (renderer: () => string) => Options]>([
    ['a row', (UserMessage) => ({ components: { UserMessage } })],
    ['the actions', (Actions) => ({ components: { Actions } })],
    ['a pending message', (PendingChip) => ({ components: { PendingChip } })],
    ['a card', (bash) => ({ tools: { bash } })],
    ['a body', (body) => ({ tools: { bash: { body } } })],
    ['a summary', (summary) => ({ tools: { bash: { summary } } })],
    ['a data part', (plan) => ({ data: { plan } })],
    ['a link', (a) => ({ markdown: { components: { a } } })],
    ['a fence', (chart) => ({ markdown: { fences: { chart } } })],
    ['a label', (thought) => ({ labels: { thought } })],
    ['a Markdown label', (loadImage) => ({ labels: { markdown: { loadImage } } })],
  ])('shows the new renderer of %s', (_, optionsOf) => {
    const view = render(<Timeline timeline={timeline} {...optionsOf(saying('FIRST'))} />)
    expect(view.text()).toContain('FIRST')
    view.rerender(<Timeline timeline={timeline} {...optionsOf(saying('SECOND'))} />)
    expect(view.text()).toContain('SECOND')
    expect(view.text()).not.toContain('FIRST')
  })

  it('shows the new card of a call on its own', () => {
    const view = render(<ToolCall call={call} tools={{ bash: saying('FIRST') }} />)
    view.rerender(<ToolCall call={call} tools={{ bash: saying('SECOND') }} />)
    expect(view.text()).toBe('SECOND')
  })

  it('shows the output of the new plugin', () => {
    const replacing = (value: string) => () => () => ({ type: 'root', children: [{ type: 'text', value }] })
    const view = render(<Markdown text="Words" rehypePlugins={[replacing('FIRST')]} />)
    view.rerender(<Markdown text="Words" rehypePlugins={[replacing('SECOND')]} />)
    expect(view.text()).toBe('SECOND')
  })

  it('shows the new highlighter, with no plain code in between', async () => {
    const view = render(<Markdown text={'```ts\ny\n```'} highlighter={marking('string')} />)
    const kind = () => view.find('[data-token]')?.dataset.token
    await expect.poll(kind).toBe('string')
    view.rerender(<Markdown text={'```ts\ny\n```'} highlighter={marking('keyword')} />)
    expect(kind()).toBeDefined()
    await expect.poll(kind).toBe('keyword')
  })
})

it.each<[string, (renderer: () => string) => Options]>([
  ['row', (UserMessage) => ({ components: { UserMessage } })],
  ['card', (bash) => ({ tools: { bash } })],
  ['pending message', (PendingChip) => ({ components: { PendingChip } })],
])('shows the renderer of a %s that replaces one that threw', (_, optionsOf) => {
  const logged = vi.spyOn(console, 'error').mockImplementation(() => {})
  onTestFinished(() => logged.mockRestore())
  function broken(): string {
    throw new Error('Broken')
  }
  const view = render(<Timeline timeline={timeline} {...optionsOf(broken)} />)
  view.rerender(<Timeline timeline={timeline} {...optionsOf(saying('MENDED'))} />)
  expect(view.text()).toContain('MENDED')
})

describe('written inline', () => {
  it('a handler renders no row again, and the newest is the one that is called', async () => {
    const Card = vi.fn(() => null)
    const heard: string[] = []
    const chat = (name: string) => (
      <Timeline timeline={timeline} tools={{ bash: Card }} onRespond={() => heard.push(name)} />
    )
    const view = render(chat('old'))
    view.rerender(chat('new'))
    await page.getByRole('button', { name: 'Approve' }).click()
    expect([Card.mock.calls.length, heard]).toEqual([1, ['new']])
  })

  it('a renderer renders only the rows of its own kind again', () => {
    const Row = vi.fn(() => null)
    const chat = () => (
      <Timeline
        timeline={timeline}
        components={{ UserMessage: Row, TextMessage: Row, Notice: Row, Actions: () => 'Rate' }}
        tools={{ bash: { summary: () => 'ls' }, weather: () => 'Sunny' }}
      />
    )
    const view = render(chat())
    view.rerender(chat())
    expect(Row).toHaveBeenCalledTimes(3)
  })

  it('a summary or a label function remounts nothing, and Markdown is not rendered again', async () => {
    const a = vi.fn((props: ComponentProps<'a'>) => <a href={props.href}>link</a>)
    const chat = () => (
      <Timeline
        timeline={timeline}
        markdown={{ components: { a }, highlighter: false }}
        tools={{ bash: { summary: () => 'ls' } }}
        labels={{ thought: () => 'Mused', markdown: { loadImage: () => 'Show' } }}
      />
    )
    const view = render(chat())
    await frames()
    const before = [...view.container.querySelectorAll('*')]
    view.rerender(chat())
    expect(before.filter((element) => !element.isConnected)).toEqual([])
    expect(a).toHaveBeenCalledTimes(1)
  })
})
