import { Timeline, ToolCall, ToolRun } from 'turnline'
import type { Timeline as TimelineData, ToolItem, Turn } from 'turnline/core'
import { toMarkdown } from 'turnline/inspector'
import { describe, expect, it } from 'vitest'
import { render } from '../support/render.tsx'

const call = (name: string, fields: Partial<ToolItem>): ToolItem => ({
  id: name,
  turnId: 't',
  kind: 'tool',
  toolCallId: name,
  name,
  input: {},
  status: 'succeeded',
  ...fields,
})
const denied = call('deploy', {
  status: 'denied',
  approval: { approved: false },
  output: 'Error: not today',
  at: 0,
  wait: {},
  endedAt: 60_000,
})
const timelineOf = (item: ToolItem, outcome: Turn['outcome']): TimelineData => ({
  items: [item],
  turns: [{ id: 't', number: 1, outcome }],
  pending: [],
  usage: {},
  cost: { status: 'unavailable' },
  diagnostics: [],
})

describe('a denied call', () => {
  it('reads Denied, with an icon of its own, no error and no duration', () => {
    const view = render(<ToolCall call={denied} />)
    expect(view.text().replace(/\s+/g, ' ').trim()).toBe('deploy Denied')
    expect(view.find('.tl-tool').dataset.status).toBe('denied')
    expect(view.find('.tl-icon').dataset.icon).toBe('denied')
  })

  it('is counted apart from the failed and the interrupted calls of its run', () => {
    const calls = [denied, call('a', { status: 'failed' }), call('b', { status: 'interrupted' })]
    const view = render(<ToolRun calls={calls} />)
    expect(view.texts('.tl-run > .tl-line .tl-line-status')).toEqual([
      '1 failed',
      '1 interrupted',
      '1 denied',
    ])
    view.rerender(<ToolRun calls={[denied, call('a', {})]} />)
    expect(view.find('.tl-run').dataset.status).toBe('denied')
  })

  it('is announced when its turn ends', async () => {
    const view = render(
      <Timeline timeline={timelineOf({ ...denied, status: 'awaiting-approval' }, 'awaiting-approval')} />,
    )
    view.rerender(<Timeline timeline={timelineOf(denied, 'succeeded')} />)
    await expect.poll(() => view.find('.tl-announcer').textContent).toBe('Denied: deploy')
  })

  it('is exported as denied', () => {
    expect(toMarkdown(timelineOf(denied, 'succeeded'))).toContain('**Tool: Denied**')
  })
})

describe('the wait for an approval', () => {
  const approved = call('migrate', { at: 1000, wait: { endedAt: 60_000 }, endedAt: 62_000 })

  it('is no part of a call’s duration, which is not shown when the end of the wait is unknown', () => {
    const view = render(<ToolCall call={approved} />)
    expect(view.texts('.tl-line-duration')).toEqual(['2s'])
    view.rerender(<ToolCall call={{ ...approved, wait: {} }} />)
    expect(view.texts('.tl-line-duration')).toEqual([])
  })

  it.each<[string, ToolItem[], string[]]>([
    ['between two calls', [call('a', { at: 0, endedAt: 1000 }), approved], ['3s']],
    ['before the first call', [approved, call('a', { at: 63_000, endedAt: 64_000 })], ['4s']],
    ['while another call works', [call('a', { at: 0, endedAt: 5000 }), approved], ['7s']],
    [
      'that ends in a denial',
      [call('a', { at: 0, endedAt: 1000 }), denied, call('b', { at: 61_000, endedAt: 62_000 })],
      ['2s'],
    ],
    ['whose end is unknown', [call('a', { at: 0, endedAt: 1000 }), { ...approved, wait: {} }], []],
  ])('%s is no part of a run’s duration', (_, calls, shown) => {
    expect(render(<ToolRun calls={calls} />).texts('.tl-line-duration')).toEqual(shown)
  })
})
