import axe from 'axe-core'
import { Timeline, TurnlineProvider } from 'turnline'
import { aex } from 'turnline/aex'
import { buildTimeline, localRecord, readLog, type SessionSummary } from 'turnline/core'
import {
  Console,
  type ConsoleState,
  Inspector,
  type InspectorProps,
  type InspectorState,
  toMarkdown,
} from 'turnline/inspector'
import { nah } from 'turnline/nah'
import { cancel, play, type Recording, say, scenario, tools, user } from 'turnline/testing'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { page, userEvent } from 'vitest/browser'
import { everything, records as withPending } from '../components/states.tsx'
import { backend, bash, button, without } from '../support/chat.tsx'
import { envelopes, finished, inRun, parked, said, started } from '../support/records.ts'
import { frames, render } from '../support/render.tsx'
import { supportCase } from './logs.ts'

const dialects = [aex, nah]
const logOf = ({ records, dialect }: Recording) => ({ records, dialects: [dialect] })
// Raw nah events, for what the inspector makes of the wire form.
const start = { type: 'run-start' }
const delta = (text: string) => ({ type: 'text-delta', text })
const finish = { type: 'finish', reason: 'completed' }
const archive = supportCase()
const tab = (name: string) => page.getByRole('tab', { name }).click()
const lines = (records: readonly unknown[]) => records.map((record) => JSON.stringify(record)).join('\n')

function inspect(props: InspectorProps = { records: archive }) {
  const view = render(<Inspector dialects={dialects} {...props} />)
  return {
    ...view,
    rows: () =>
      [...view.container.querySelectorAll('[aria-selected][role=row]')].map((row) =>
        [...row.children].map((cell) => cell.textContent),
      ),
    total: () => Number(view.find('[role=grid]').ariaRowCount) - 1,
    selected: () => view.find('[role=row][aria-selected=true]')?.textContent,
    drop(file: File) {
      const dataTransfer = new DataTransfer()
      dataTransfer.items.add(file)
      view
        .find('.tl-inspector')
        .dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }))
    },
  }
}

function catchDownloads() {
  const files: Promise<[string, string]>[] = []
  const click = vi.spyOn(HTMLAnchorElement.prototype, 'click').mockImplementation(function (
    this: HTMLAnchorElement,
  ) {
    files.push(fetch(this.href).then(async (response) => [this.download, await response.text()]))
  })
  onTestFinished(() => click.mockRestore())
  return async (choice: string) => {
    await page.getByText('Export', { exact: true }).click()
    await button(choice).click()
    return files.at(-1)!
  }
}

describe('events', () => {
  it('combines types and sources, hides logs until asked, and suggests a token', async () => {
    const view = inspect()
    await tab('Events')
    expect([view.total(), view.rows().length < 40]).toEqual([archive.length - 300, true])
    const filter = page.getByRole('combobox', { name: 'Types and sources' })
    const totals = []
    for (const tokens of ['RUN_ERROR,RUN_STARTED', 'runtime', 'CUSTOM, agent', 'LOG']) {
      await filter.fill(tokens)
      totals.push(view.total())
    }
    await page.getByLabelText('Logs').click()
    expect([...totals, view.total(), view.rows()[0]?.[4]]).toEqual([301, 600, 0, 0, 300, 'Booted 1'])
    await filter.fill('run_eror')
    await expect.element(page.getByRole('alert')).toMatchTextContent('Did you mean RUN_ERROR?')
  })

  it('filters by turn and tool, and shows the selected record’s JSON', async () => {
    const view = inspect()
    await tab('Events')
    await page.getByRole('spinbutton', { name: 'Turn' }).fill('50')
    await page.getByRole('combobox', { name: 'Tool', exact: true }).selectOptions('bash')
    expect(view.rows().map((row) => row.slice(2))).toEqual([
      ['TOOL_CALL_START', 'agent', 'bash make 50'],
      ['TOOL_CALL_RESULT', 'agent', 'bash → Error: broke 50'],
    ])
    view.find('[role=grid]').focus()
    await userEvent.keyboard('{ArrowDown}{ArrowDown}')
    expect(JSON.parse(view.texts('.tl-details .tl-pre').at(-1)!).data).toEqual({
      id: 'call-50',
      content: 'Error: broke 50',
      isError: true,
    })
  })

  it('searches with next and previous, going round', async () => {
    const view = inspect()
    await tab('Events')
    await page.getByRole('searchbox').fill('BROKE')
    await expect.poll(() => view.texts('.tl-search span')).toEqual(['– of 6'])
    await userEvent.keyboard('{Enter}{Enter}')
    expect([view.selected(), view.texts('.tl-search span')]).toEqual([
      expect.stringContaining('broke 100'),
      ['2 of 6'],
    ])
    for (const _ of [1, 2]) await button('Previous match').click()
    expect(view.selected()).toContain('broke 300')
  })

  it('folds deltas, and finds words that span them', async () => {
    const view = inspect({ records: [start, ...['Good ', 'morn', 'ing'].map(delta), finish] })
    await tab('Events')
    expect(view.rows().map((row) => row[4])).toEqual(['', '3 deltasGood morning', 'succeeded'])
    await page.getByRole('searchbox').fill('morning')
    await expect.poll(() => view.texts('mark')).toEqual(['Good morning'])
    await page.getByLabelText('Each delta').click()
    expect(view.total()).toBe(5)
  })
})

it('goes to each failure with one key, past a filter, and every view shows the same one', async () => {
  const view = inspect()
  await tab('Events')
  await page.getByRole('combobox', { name: 'Types and sources' }).fill('RUN_STARTED')
  await userEvent.keyboard('f')
  expect(view.find('.tl-details')).toBeNull()
  await userEvent.keyboard('{Backspace}')
  view.find('[role=grid]').focus()
  await userEvent.keyboard('fffff')
  expect([view.texts('.tl-fault'), view.selected()]).toEqual([
    ['Failed · out_of_memory The sandbox ran out of memory'],
    expect.stringContaining('RUN_ERROR'),
  ])
  await tab('Waterfall')
  expect(view.selected()).toContain('Turn 211 Failed')
  await userEvent.keyboard('{Shift>}F{/Shift}')
  expect([view.texts('.tl-fault'), view.selected()]).toEqual([
    ['Failed · bash Error: broke 200'],
    expect.stringContaining('make 200'),
  ])
  await tab('Conversation')
  for (const command of ['make 200', '', 'make 250']) {
    await frames(3)
    const marked = view.find('.tl-timeline [data-selected]')
    const [{ top }, box] = [marked.getBoundingClientRect(), view.find('.tl-timeline').getBoundingClientRect()]
    expect([marked.textContent, top >= box.top && top < box.bottom]).toEqual([
      expect.stringContaining(command || 'out of memory'),
      true,
    ])
    await userEvent.keyboard('f')
  }
  await page.getByText('Answer 300').click()
  await tab('Events')
  expect(view.selected()).toContain('Answer 300')
})

describe('the waterfall', () => {
  const bars = (view: ReturnType<typeof inspect>) =>
    [...view.container.querySelectorAll('.tl-bar')].map((bar) => bar.getBoundingClientRect())

  it('overlaps parallel calls, and squeezes the gaps between turns', async () => {
    const view = inspect()
    await tab('Waterfall')
    const [turn, read, bash, next] = bars(view)
    expect(
      view
        .rows()
        .slice(0, 3)
        .map((row) => row[1]),
    ).toEqual(['7s', '2s', '2s'])
    expect([read!.left < bash!.left && bash!.left < read!.right, bash!.right <= turn!.right]).toEqual([
      true,
      true,
    ])
    // The gap lasts 17 times as long as the turn.
    expect(next!.left - turn!.right).toBeLessThan(turn!.width)
    expect(view.find('.tl-gap').title).toBe('2m 0s idle')
  })

  it('shows steps, and says when there are no times', async () => {
    const step = (step: number) => ({ type: 'step-start', step })
    const call = { type: 'tool-call', toolCallId: 'a', toolName: 'bash', input: { command: 'ls' } }
    const result = { type: 'tool-result', toolCallId: 'a', output: 'ok' }
    const view = inspect({ records: [start, step(1), call, result, step(2), delta('Hi'), finish] })
    await tab('Waterfall')
    expect(view.rows().map((row) => row.slice(0, 2).join('|'))).toEqual([
      'Turn 1 |Unknown',
      'Step 1|Unknown',
      'Succeededbash ls|Unknown',
      'Step 2|Unknown',
    ])
    expect(view.text()).toContain('shown in order')
    expect(bars(view)[3]!.left).toBeGreaterThan(bars(view)[2]!.right)
  })
})

describe('time travel', () => {
  it('shows what <Timeline> shows for the first N records, with the app’s renderers', async () => {
    const tools = { bash: () => <b>Own card</b> }
    const [ours, plain] = [render(null), render(null)]
    for (const moment of [Infinity, 0, 'tool-result', 'tool-call', 'run-end', 'delta'] as const) {
      const position = everything.positionOf(moment)
      ours.rerender(<Inspector {...logOf(everything)} tools={tools} state={{ position }} />)
      const timeline = buildTimeline(everything.records.slice(0, position), everything.dialect)
      plain.rerender(<Timeline timeline={timeline} tools={tools} />)
      expect(ours.texts('.tl-row')).toEqual(plain.texts('.tl-row'))
    }
  })

  it('steps, plays to the end and pauses', async () => {
    const view = inspect(logOf(scenario(user('Hi'), say('a', 'b'))))
    for (const _ of [1, 2, 3, 4]) await button('Step back').click()
    expect([view.texts('.tl-text'), view.texts('.tl-scrubber > span')]).toEqual([['a'], ['3 of 7']])
    await button('Play').click()
    await expect.poll(() => view.texts('.tl-scrubber > span')).toEqual(['7 of 7'])
    await button('Play').click()
    await button('Pause').click()
    expect(view.texts('.tl-text')).toEqual([])
  })
})

it('gives tokens, cost and tool times, with unknown figures as unknown', async () => {
  const providerUsage = [{ model: 'large', inputTokens: 250, cacheReadInputTokens: 750, outputTokens: 10 }]
  const view = inspect({
    records: envelopes(
      ...inRun('a', started(1), finished({ outcome: 'succeeded', costUsd: 0.004, providerUsage })),
      ...inRun('b', started(2)),
    ),
  })
  const table = (of: typeof view) =>
    [...of.container.querySelectorAll('.tl-figures tbody tr')].map((row) =>
      [...row.children].map((cell) => cell.textContent).join('|'),
    )
  await tab('Cost and tools')
  expect(table(view)).toEqual([
    'large|1,000|75%|10|',
    'Turn 1|Succeeded|1s|1,000|75%|10|$0.004|',
    'Turn 2|Running|Unknown|Unknown|Unknown|Unknown|Unknown|',
  ])
  expect(table(inspect({ records: archive, state: { view: 'cost' } })).slice(0, 3)).toEqual([
    'migrate|1|0|1m 34s|1m 34s',
    'read|300|0|2s|2s',
    'bash|299|6|2s|2s',
  ])
})

describe('files', () => {
  it('opens a damaged file, reports its lines, and links each anomaly to its record', async () => {
    const [first, second] = envelopes(said('One'), { type: 'ODD', data: {} })
    const view = inspect({})
    view.drop(
      new File(
        [`\uFEFF$ aex events\r\n${lines([first])}\r\noops\r\n${lines([second])}\r\n{"cut`],
        'log.jsonl',
      ),
    )
    await tab('Anomalies')
    expect(view.rows().map((row) => row.slice(0, 2).join('|'))).toEqual([
      'Unreadable line|Line 3',
      'Unreadable line|Line 5',
      'Unknown record|Record 2',
    ])
    await page.getByText('Unknown record').click()
    expect(view.find('.tl-details').textContent).toContain('"type": "ODD"')
    await tab('Conversation')
    expect(view.text()).toContain('This log holds no prompts')
  })

  it('offers the choice in a file with two sessions, pasted or picked', async () => {
    const session = (subject: string) => [
      localRecord('prompt', { text: `Ask ${subject}` }),
      ...envelopes(said(`From ${subject}`), parked()).map((record) => ({ ...record, subject })),
    ]
    const view = inspect({})
    const clipboardData = new DataTransfer()
    clipboardData.setData('text', lines([...session('a'), ...session('b')]))
    document.body.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }))
    await page.getByRole('combobox', { name: 'Session' }).selectOptions('b')
    expect(view.texts('.tl-bubble, .tl-text')).toEqual(['Ask b', 'From b'])
    await userEvent.upload(
      view.find('input[type=file]'),
      new File([JSON.stringify([start, delta('From nah')], null, 2)], 'run.json'),
    )
    await expect.poll(() => view.texts('.tl-inspector-title, .tl-text')).toEqual(['run.json', 'From nah'])
  })

  it.each([
    ['name,total\nplum,3', 'This file holds no records.'],
    ['{"level":"info"}', 'not from a backend that this page knows (aex, nah)'],
    [undefined, 'over the limit of 250MB'],
  ])('refuses %j with its reason', async (content, reason) => {
    const megabyte = new Blob([new Uint8Array(1e6)])
    inspect({}).drop(new File(content ? [content] : Array(251).fill(megabyte), 'file'))
    await expect.element(page.getByRole('alert')).toMatchTextContent(reason)
  })

  it('exports a log that opens to an equal timeline, the filtered records, and Markdown', async () => {
    const save = catchDownloads()
    inspect({
      dialects: [everything.dialect],
      records: withPending.map((record) => ({ ...(record as object), sessionId: '../a b' })),
      state: { filter: 'tool-call' },
    })
    const [name, all] = await save('All records as JSON Lines')
    expect([name, buildTimeline(readLog(all).records, everything.dialect)]).toEqual([
      '-a-b.jsonl',
      buildTimeline(withPending, everything.dialect),
    ])
    expect(readLog((await save('Filtered records as JSON Lines'))[1]).records).toMatchObject(
      [1, 2, 3, 4].map((count) => ({ toolCallId: `call_${count}` })),
    )
    expect((await save('Conversation as Markdown'))[1]).toContain(
      '## Turn 1: Limit reached\n\n**User**\n\n```\nShow me everything\n```',
    )
  })

  it('keeps a user’s and a tool’s text as text in Markdown', () => {
    const reply = [say('```js\ncut'), tools({ ...bash, output: '![x](y)' }), cancel()]
    const timeline = scenario(user('``` # Not a heading'), reply).timeline('run-end')
    expect(
      toMarkdown(timeline).split('\n\n').slice(2, 5).concat(toMarkdown(timeline).split('\n\n').slice(-1)),
    ).toEqual(['````\n``` # Not a heading\n````', '**Agent**', '```js\ncut\n```', '```\n![x](y)\n```\n'])
  })
})

describe('a live session', () => {
  function live(source?: Recording, props?: InspectorProps) {
    const { transport, clock } = backend(source, { respond: async () => {}, suspend: async () => {} })
    const archiveLink = async () => ({
      url: 'https://archive.invalid/secret',
      expiresAt: '2027-03-04T12:00:00Z',
    })
    const view = render(
      <TurnlineProvider transport={{ ...transport, archiveLink }}>
        <Inspector sessionId="a" {...props} />
      </TurnlineProvider>,
    )
    return {
      ...view,
      clock,
      buttons: () => view.texts('.tl-inspector-head .tl-toolbar button:not(.tl-menu *)'),
    }
  }

  it('follows the tail until that is paused', async () => {
    const jobs = Array.from({ length: 120 }, (_, index) => ({ ...bash, input: { command: `job ${index}` } }))
    const view = live(scenario(tools(...jobs)), { state: { view: 'events' } })
    view.clock.step(61)
    await expect.poll(view.text).toContain('job 59')
    await page.getByLabelText('Follow').click()
    view.clock.step(60)
    await expect.poll(() => view.find('[role=grid]').ariaRowCount).toBe('122')
    expect(view.text()).not.toContain('job 119')
    await page.getByLabelText('Follow').click()
    await expect.poll(view.text).toContain('job 119')
  })

  it.each([
    [undefined, ['Copy archive link']],
    [['cancel'], ['Cancel turn', 'Copy archive link']],
    [true, ['Deny', 'Approve', 'Cancel turn', 'Copy archive link']],
  ] as const)('shows only the controls that the app allows (%j)', async (controls, shown) => {
    const held = without(scenario(tools({ ...bash, needsApproval: true })), 'approval-request')
    const view = live(held, { controls })
    view.clock.finish()
    await expect.poll(view.text).toContain('Waiting for your approval')
    expect([view.buttons(), view.texts('.tl-timeline .tl-buttons')]).toEqual([shown, []])
  })

  it('copies an archive link, and shows its expiry but not the link', async () => {
    const copy = vi.spyOn(navigator.clipboard, 'writeText').mockResolvedValue()
    onTestFinished(() => copy.mockRestore())
    const view = live()
    await button('Copy archive link').click()
    await expect.poll(view.text).toMatch(/It works for anyone until Mar [45], 2027/)
    expect([copy.mock.calls, view.container.innerHTML.includes('secret')]).toEqual([
      [['https://archive.invalid/secret']],
      false,
    ])
  })
})

function consoleWith(onStateChange?: (state: ConsoleState) => void) {
  const sessions: SessionSummary[] = [
    { id: 'a', status: 'running', title: 'Refund', updatedAt: Date.now() },
    { id: 'b', status: 'idle', title: 'Invoice', updatedAt: Date.now() - 2 * 3_600_000 },
  ]
  const { transport, clock } = backend(scenario(user('Refund')))
  const columns = [{ header: 'Plan', cell: ({ id }: SessionSummary) => `Plan ${id}` }]
  const view = render(
    <TurnlineProvider transport={{ ...transport, list: async () => ({ sessions: [...sessions] }) }}>
      <Console {...{ columns, dialects, onStateChange }} />
    </TurnlineProvider>,
  )
  return { ...view, clock, sessions, listed: () => view.texts('tbody bdi') }
}

it('lists, filters and opens sessions, and keeps the selection as the list refreshes', async () => {
  const onStateChange = vi.fn()
  // Every scenario begins at the same time.
  vi.setSystemTime(play(everything).clock.now()! + 90_000)
  onTestFinished(() => void vi.useRealTimers())
  const view = consoleWith(onStateChange)
  await button(/Invoice/).click()
  view.clock.until('run-start')
  view.sessions.unshift({ id: 'c', status: 'idle', title: 'New', updatedAt: Date.now() })
  await expect.poll(view.listed).toEqual(['New', 'Refund', 'Invoice'])
  await expect.poll(view.text).toMatch(/RunningEvent 1m 3\ds agoPlan a/)
  expect([view.texts('[aria-current] bdi'), view.texts('.tl-inspector-title')]).toEqual([['Invoice'], ['b']])
  await page.getByRole('combobox', { name: 'Status' }).selectOptions('Idle')
  await page.getByRole('combobox', { name: 'Time' }).selectOptions('Last hour')
  await expect.poll(view.listed).toEqual(['New'])
  await page.getByRole('textbox', { name: 'Open by session id' }).fill(' pasted ')
  await userEvent.keyboard('{Enter}')
  await tab('Events')
  expect(onStateChange.mock.lastCall).toEqual([
    { session: 'pasted', status: 'idle', hours: 1, view: 'events' },
  ])
})

it('moves between views with the arrow keys', async () => {
  const view = inspect()
  await tab('Conversation')
  await userEvent.keyboard('{ArrowLeft}{ArrowRight}{ArrowRight}')
  expect([view.texts('[role=tab][aria-selected=true]'), document.activeElement?.textContent]).toEqual([
    ['Events '],
    'Events ',
  ])
})

describe.each([
  ['light', '#fff'],
  ['dark', '#141517'],
])('in %s', (theme, background) => {
  async function check(view: ReturnType<typeof render>) {
    view.container.dataset.theme = theme
    Object.assign(view.container.style, { background, height: '690px' })
    await frames(3)
    const { violations } = await axe.run(view.container, { resultTypes: ['violations'] })
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html} ${nodes[0]?.failureSummary}`)).toEqual(
      [],
    )
  }
  const failure = archive.findIndex((record) => JSON.stringify(record).includes('broke'))

  it.each(['conversation', 'events', 'waterfall', 'cost', 'anomalies'] as const)(
    'has no axe violation in the %s view',
    async (name) => {
      const state: InspectorState = { view: name, record: failure, search: 'make', filter: 'nope' }
      await check(inspect({ records: archive, state }))
    },
  )

  it('has none in the console, or with no log open', async () => {
    const view = consoleWith()
    await expect.poll(view.listed).toHaveLength(2)
    await check(view)
  })
})

it('opens a log with versions, and counts its denials and what the other versions spent', async () => {
  const spent = (inputTokens: number) => ({ ...finish, usage: { inputTokens, outputTokens: 1 } })
  const call = { type: 'tool-approval-request', toolCallId: 'c', toolName: 'pay' }
  const records = [
    [localRecord('prompt', { text: 'First try', turnId: 'a', parentTurnId: null }), start, spent(700)],
    [localRecord('prompt', { text: 'Second try', turnId: 'b', parentTurnId: null }), start, call],
    [{ type: 'tool-approval-response', toolCallId: 'c', approved: false }, spent(20)],
  ].flat()
  const view = inspect({ records })
  await expect.poll(view.text).toMatch(/Denied calls1.*2 \/ 2.*Second try/s)
  await tab('Cost and tools')
  await expect.poll(view.text).toMatch(/Other versions.*700/s)
})
