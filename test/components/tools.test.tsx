import { ToolCall, type ToolRendererProps } from 'turnline'
import type { ToolItem } from 'turnline/core'
import { compact, say, scenario, tools, user } from 'turnline/testing'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { page } from 'vitest/browser'
import { bash, button, chat, gate, without } from '../support/chat.tsx'
import { render } from '../support/render.tsx'

const item = (fields: Partial<ToolItem>): ToolItem => ({
  id: 'i',
  kind: 'tool',
  turnId: 't',
  toolCallId: 'c',
  name: 'bash',
  input: { command: 'ls' },
  status: 'succeeded',
  ...fields,
})

async function opened(fields: Partial<ToolItem>) {
  const view = render(<ToolCall call={item(fields)} />)
  await button(/bash/).click()
  return view
}

describe('a call', () => {
  it('sums up in one line: name, telling argument, status and duration', () => {
    const input = { limit: 5, note: 'x', path: 'src/\n  a.ts' }
    expect(render(<ToolCall call={item({ name: 'read', input, at: 1000, endedAt: 63_400 })} />).text()).toBe(
      'read src/ a.ts Succeeded 1m 2s',
    )
  })

  it('keeps the end of a long path', () => {
    const input = { path: `/${'folder/'.repeat(10)}src/core/a.ts` }
    expect(render(<ToolCall call={item({ input })} />).texts('.tl-line-detail')).toEqual(['…/src/core/a.ts'])
  })

  it('counts its duration while it runs', async () => {
    const view = render(<ToolCall call={item({ status: 'running', at: Date.now() - 20_000 })} />)
    await expect.poll(() => view.texts('.tl-line-duration').join()).toMatch(/^2\ds$/)
  })

  it('shows why it failed without being opened', () => {
    const output = '> build\n\n\u001b[31mTypeError: x is not a function\u001b[0m\n  at a.js:1'
    expect(render(<ToolCall call={item({ status: 'failed', output })} />).texts('.tl-tool-reason')).toEqual([
      'TypeError: x is not a function',
    ])
  })

  it('shows terminal output in colour, as text, with a progress line in its last state', async () => {
    const view = await opened({ output: '10%\r100%\n\u001b[1;32m<b>ok</b>\u001b[0m\r\ndone' })
    expect(view.texts('.tl-pre')).toEqual(['ls', '100%\n<b>ok</b>\ndone'])
    await expect.poll(() => view.find('[data-ansi]')?.dataset.ansi).toBe('green bold')
    expect(view.texts('.tl-pre')[1]).toBe('100%\n<b>ok</b>\ndone')
  })

  it('hides no part of a command', async () => {
    const view = await opened({ input: { command: 'rm -r x #\rls\u202e' } })
    expect(view.texts('.tl-pre')).toEqual(['rm -r x #\\u{d}ls\\u{202e}'])
  })

  it('shows JSON as a tree that folds, and a long id digit for digit', async () => {
    const view = await opened({ output: '{"user":{"roles":["admin"]}}' })
    expect(view.text()).toContain('"admin"')
    await button(/user/).click()
    expect(view.text()).not.toContain('admin')
    view.rerender(<ToolCall call={item({ output: '{"id":12345678901234567891}' })} />)
    expect(view.text()).toContain('12345678901234567891')
  })

  it.each([
    { path: 'a.ts', old_string: 'keep\nold', new_string: 'keep\nnew' },
    { path: 'a.ts', edits: [{ oldText: 'keep\nold', newText: 'keep\nnew' }] },
  ])('shows an edit as a diff (%#)', async (input) => {
    const view = await opened({ input })
    await expect
      .poll(() => [view.texts('del'), view.texts('ins'), view.texts('.tl-json')])
      .toEqual([['old\n'], ['new\n'], ['path: "a.ts"']])
  })

  it('opens a long diff at its change', async () => {
    const file = (middle: string) => `${'same\n'.repeat(200)}${middle}\n${'same\n'.repeat(200)}`
    const view = await opened({ input: { old_content: file('old'), new_content: file('new') } })
    await expect
      .poll(() => view.texts('.tl-diff-line').join(''))
      .toBe('⋯\nsame\nsame\nsame\nold\nnew\nsame\nsame\nsame\n⋯\n')
  })

  it('says so when the browser does not allow copying', async () => {
    const copy = vi.spyOn(navigator.clipboard, 'writeText').mockRejectedValue(new Error('Denied'))
    onTestFinished(() => copy.mockRestore())
    await opened({})
    await button('Copy').click()
    await expect.element(button('The browser did not allow copying')).toBeVisible()
  })

  it.each([100, 200_000])('clamps %i lines of output, and shows or copies all of it', async (count) => {
    const copy = vi.spyOn(navigator.clipboard, 'writeText').mockResolvedValue()
    onTestFinished(() => copy.mockRestore())
    const output = Array.from({ length: count }, (_, line) => `line ${line + 1}`).join('\n')
    const view = await opened({ output })
    expect(view.texts('.tl-pre')[1]).toMatch(/line 12$/)
    await button('Copy').last().click()
    expect(copy.mock.lastCall?.[0] === output).toBe(true)
    await button('Show all').click()
    await expect
      .poll(() => (view.find('.tl-terminal-window')?.scrollTo(0, 1e9), view.text()))
      .toContain(`line ${count}`)
    expect(view.text().length).toBeLessThan(20_000)
  })
})

describe('in a timeline', () => {
  it('folds a run into one line that still shows its failures, without moving', async () => {
    const make = { ...bash, input: { command: 'make' }, output: 'Error: no rule', isError: true }
    const calls = [{ name: 'read' }, { name: 'grep' }, { ...make, duration: gate }]
    const view = chat(scenario(calls.map((call) => tools(call))))
    await view.until('tool-result')
    const height = view.find('.tl-run').offsetHeight
    await view.until(gate)
    expect([view.texts('.tl-line'), view.find('.tl-run').offsetHeight]).toEqual([
      ['3 tool calls bash make  '],
      height,
    ])
    await view.until('tool-result')
    expect(view.text()).toMatch(/3 tool calls read, grep, bash 1 failed.*make.*Error: no rule/)
    await button(/3 tool calls/).click()
    expect(view.texts('.tl-tool')).toHaveLength(3)
  })

  it('keeps an opened card open when a second call joins it', async () => {
    const view = chat(scenario(tools({ ...bash, output: 'being read' }), tools(bash)))
    await view.until('tool-result')
    await button(/bash/).click()
    await view.until('tool-call')
    expect(view.text()).toContain('being read')
  })

  it('lets a renderer replace the body or the card, and survives one that throws', async () => {
    const errors = vi.spyOn(console, 'error').mockImplementation(() => {})
    onTestFinished(() => errors.mockRestore())
    const Weather = ({ call }: ToolRendererProps<{ city: string }>) => (
      <b>Sunny in {call.input.city.toUpperCase()}</b>
    )
    const Broken = () => {
      throw new Error('Bug')
    }
    const calls = tools(
      { name: 'weather', input: { city: 'Oslo' } },
      { name: 'forecast', input: { city: 'Rome' } },
      { name: 'weather' },
    )
    const view = chat(scenario(calls, compact(), say('Still here')), {
      tools: { weather: Weather, forecast: { body: Weather, summary: () => 'Tomorrow' } },
      components: { Notice: Broken },
    })
    await view.finish()
    await button(/forecast Tomorrow/).click()
    expect(view.texts('b')).toEqual(['Sunny in OSLO', 'Sunny in ROME'])
    expect(view.text()).toMatch(/weather.*This could not be shown\.Still here/)
  })

  it('hides tools and cost from a customer, but not a call that needs approval', async () => {
    const refund = scenario(tools({ name: 'lookup' }), tools({ name: 'refund', needsApproval: true }))
    const view = chat(without(refund, 'approval-request'), { hideTools: true, hideCost: true })
    await view.until('tool-call')
    expect([view.find('.tl-tool'), view.find('.tl-cost'), view.texts('.tl-end')]).toEqual([
      null,
      null,
      ['Working '],
    ])
    await view.finish()
    expect(view.texts('.tl-line-name')).toEqual(['refund'])
  })
})

describe('approvals', () => {
  const deploy = { id: 'b', name: 'deploy', needsApproval: 'Shared system' }

  it('asks on the call that is named, and sends one answer however fast the clicks', async () => {
    const respond = vi.fn(() => new Promise<void>(() => {}))
    // A summary that throws must not take the buttons with it.
    const view = chat(scenario(user('Go'), tools({ ...bash, duration: Infinity }, deploy)), {
      tools: { deploy: { summary: (input: { target: string }) => input.target.trim() } },
      methods: { respond },
    })
    await view.finish()
    expect([view.texts('.tl-tool-ask'), view.texts('.tl-end button')]).toEqual([
      ['Shared systemDenyApprove'],
      [],
    ])
    const [deny, approve] = view.container.querySelectorAll<HTMLElement>('.tl-tool-ask button')
    for (const each of [approve, approve, deny]) each!.click()
    await expect.element(button('Approve')).toHaveAttribute('aria-disabled', 'true')
    expect(respond.mock.calls).toEqual([[{ approved: true, toolCallId: 'b' }]])
  })

  it('asks on the turn when no call is named, and says when the answer was not taken', async () => {
    const respond = vi.fn(() => Promise.reject(new Error('Try later')))
    const held = without(scenario(user('Go'), tools(deploy)), 'tool-call', 'approval-request')
    const view = chat(held, { methods: { respond } })
    await view.finish()
    await button('Deny').click()
    await expect.element(page.getByRole('status')).toMatchTextContent('Try later')
    await button('Approve').click()
    expect([respond.mock.calls, document.activeElement]).toEqual([
      [[{ approved: false }], [{ approved: true }]],
      view.box(),
    ])
  })
})
