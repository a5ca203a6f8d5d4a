import {
  Chat,
  type ChatProps,
  Composer,
  type DataRendererProps,
  Timeline,
  type ToolRendererProps,
  TurnlineProvider,
} from 'turnline'
import { agUi, agUiTransport } from 'turnline/ag-ui'
import { buildTimeline, type RunOptions } from 'turnline/core'
import { notice, scenario, user } from 'turnline/testing'
import { describe, expect, it, vi } from 'vitest'
import { page, userEvent } from 'vitest/browser'
import { button, chat } from '../support/chat.tsx'
import { give, picture, PIXEL } from '../support/files.ts'
import { render } from '../support/render.tsx'

const run = (...events: object[]) => [
  { type: 'RUN_STARTED', threadId: 't', runId: 'r' },
  ...events,
  ...(events.some((event) => 'outcome' in event) ? [] : [finished()]),
]
const finished = (outcome?: object) => ({ type: 'RUN_FINISHED', threadId: 't', runId: 'r', outcome })
const said = (delta: string, more?: object) => ({
  type: 'TEXT_MESSAGE_CHUNK',
  messageId: delta,
  delta,
  ...more,
})
const called = (toolCallId: string, more?: object) => ({
  type: 'TOOL_CALL_CHUNK',
  toolCallId,
  toolCallName: toolCallId,
  delta: '{}',
  ...more,
})

/** A chat whose agent answers each request with the next of `runs`, or refuses it. */
function talk(runs: (object[] | number)[], props: ChatProps = {}, options: Partial<RunOptions<never>> = {}) {
  const bodies: { messages: { content: unknown }[]; resume?: unknown }[] = []
  const fetch = async (_: unknown, init?: RequestInit) => {
    const next =
      runs[bodies.push(JSON.parse(init!.body as string)) - 1] ?? run(said(`Answer ${bodies.length}`))
    if (typeof next === 'number') return new Response('Not now', { status: next })
    const text = next.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('')
    return new Response(text, { headers: { 'content-type': 'text/event-stream' } })
  }
  const transport = agUiTransport({ url: '/agent', fetch, ...(options as object) })
  const tree = (sessionId: string) => (
    <TurnlineProvider transport={transport}>
      <Chat sessionId={sessionId} {...props} />
    </TurnlineProvider>
  )
  const view = render(tree('a'))
  const box = page.getByRole('textbox', { name: 'Message', exact: true })
  return {
    ...view,
    bodies,
    open: (sessionId: string) => view.rerender(tree(sessionId)),
    said: () => view.texts('.tl-row .tl-bubble, .tl-text'),
    attached: () => view.texts('.tl-dock .tl-file-name'),
    async send(text: string) {
      await box.fill(text)
      await userEvent.keyboard('{Enter}')
    },
  }
}

describe('attachments', () => {
  it('are picked, pasted and dropped, removed, and sent with no text', async () => {
    const view = talk([])
    await userEvent.upload(view.find('[type=file]'), picture('picked.png'))
    await expect.poll(view.attached).toEqual(['picked.png'])
    give(view.find('textarea'), 'paste', [picture('pasted.png')])
    give(view.find('textarea'), 'drop', [picture('dropped.png')])
    await expect.poll(view.attached).toEqual(['picked.png', 'pasted.png', 'dropped.png'])
    await button('Remove pasted.png').click()
    await button('Send').click()
    await expect.poll(() => view.texts('.tl-row .tl-file-name')).toEqual(['picked.png', 'dropped.png'])
    expect(view.attached()).toEqual([])
    const source = { type: 'data', value: PIXEL, mimeType: 'image/png' }
    expect(view.bodies[0]!.messages[0]!.content).toMatchObject([{ type: 'image', source }, { source }])
  })

  it('that break a limit are named, and the rest are kept', async () => {
    const view = render(
      <Composer onSend={() => {}} attachments={{ accept: ['image/*'], maxBytes: 1000, maxFiles: 1 }} />,
    )
    const script = new File(['x'], 'run.sh', { type: 'text/x-sh' })
    give(view.find('textarea'), 'drop', [
      script,
      picture('big.png', 1001),
      picture('fits.png', 1000),
      picture(),
    ])
    await expect
      .element(page.getByRole('alert'))
      .toMatchTextContent(/run\.sh is not a kind.*big\.png is over the limit of 1.*1 files at most/)
    await expect.poll(() => view.texts('.tl-file-name')).toEqual(['fits.png'])
  })

  it('leave text that was copied from a document to the text box', () => {
    const view = talk([])
    expect(
      give(view.find('textarea'), 'paste', [picture()], { 'text/plain': 'a', 'text/html': '<p>a' }),
    ).toBe(true)
  })

  it('stay with their session, and come back from a message that failed', async () => {
    const view = talk([403])
    give(view.find('textarea'), 'drop', [picture()])
    await expect.poll(view.attached).toEqual(['a.png'])
    view.open('b')
    expect(view.attached()).toEqual([])
    view.open('a')
    await view.send('Look')
    await expect.element(page.getByRole('alert')).toMatchTextContent('Not now')
    await button('Edit').click()
    expect([view.attached(), view.find('textarea').textContent]).toEqual([['a.png'], 'Look'])
  })

  it('are not on offer where the transport takes none, and nor is regenerate', async () => {
    const view = chat(scenario(user('Hi')))
    await view.finish()
    expect([view.find('[type=file]'), view.find('[aria-label=Regenerate]')]).toEqual([null, null])
    expect(talk([], {}, { attachments: false }).find('[type=file]')).toBeNull()
  })
})

it('says nothing of cost where the backend reports nothing', async () => {
  const view = talk([run(said('Free')), run({ ...finished(), usage: [{ outputTokens: 7 }] })])
  await view.send('One')
  await expect.element(button('Regenerate')).toBeVisible()
  expect(view.find('.tl-cost').textContent).toBe('')
  await view.send('Two')
  await expect.poll(() => view.find('.tl-cost').textContent).toBe('Out7CostUnavailable')
})

describe('going back', () => {
  it('regenerates the last reply, and edits an earlier prompt', async () => {
    const view = talk([])
    await view.send('One')
    await view.send('Two')
    await expect.poll(view.said).toEqual(['One', 'Answer 1', 'Two', 'Answer 2'])
    await button('Regenerate').click()
    await expect.poll(view.said).toEqual(['One', 'Answer 1', 'Two', 'Answer 3'])
    await button('Edit this message').first().click()
    await userEvent.keyboard(' lost{Escape}')
    await expect.element(button('Edit this message').first()).toHaveFocus()
    await userEvent.keyboard('{Enter} more{Enter}')
    await expect.poll(view.said).toEqual(['One more', 'Answer 4'])
    expect(view.bodies[3]!.messages).toMatchObject([{ content: 'One more' }])
  })

  it('keeps the reply when the server refuses, and retries a failed turn in its place', async () => {
    const view = talk([[{ type: 'RUN_STARTED', threadId: 't', runId: 'r' }, said('Half')], 503])
    await view.send('One')
    await button('Retry').click()
    await expect.poll(() => view.find('.tl-pending')?.dataset.phase).toBe('failed')
    expect(view.said()).toEqual(['One', 'Half'])
    await button('Retry').last().click()
    await expect.poll(view.said).toEqual(['One', 'Answer 3'])
  })
})

describe('what the agent asks', () => {
  const asks = (...interrupts: object[]) => run(finished({ type: 'interrupt', interrupts }))

  it('is a form made from its schema', async () => {
    const properties = {
      name: { type: 'string', title: 'Your name' },
      seats: { type: 'integer' },
      plan: { enum: ['free', 2] },
      agree: { type: 'boolean' },
    }
    const view = talk([
      asks({
        id: 'q',
        reason: 'input',
        message: 'Who is it for?',
        responseSchema: { properties, required: ['name'] },
      }),
    ])
    await view.send('Sign me up')
    await button('Answer').click()
    expect(view.bodies).toHaveLength(1)
    await page.getByLabelText('Your name').fill('Shop')
    await page.getByLabelText('seats').fill('3')
    await page.getByLabelText('plan').selectOptions('2')
    await button('Answer').click()
    await expect.poll(view.said).toEqual(['Sign me up', 'Answer 2'])
    const payload = { name: 'Shop', seats: 3, plan: 2, agree: false }
    expect(view.bodies[1]!.resume).toEqual([{ interruptId: 'q', status: 'resolved', payload }])
  })

  it('is approved or denied one by one', async () => {
    const view = talk([
      asks(
        { id: 'a', reason: 'approval', message: 'Pay $40?' },
        { id: 'b', reason: 'approval', message: 'Pay $900?' },
      ),
    ])
    await view.send('Pay the bills')
    await button('Approve').first().click()
    await expect.poll(() => view.texts('form .tl-note')).toEqual(['Pay $900?'])
    await button('Deny').click()
    await expect
      .poll(() => view.bodies[1]?.resume)
      .toMatchObject([{ payload: { approved: true } }, { payload: { approved: false } }])
  })

  const graphAsks = (value: unknown) =>
    run({ type: 'CUSTOM', name: 'on_interrupt', value: JSON.stringify(value), rawEvent: { id: 'q', value } })

  it('shows what came with it, as text', async () => {
    const view = talk([graphAsks({ question: 'Send it?', to: '<b>Northwind</b>' })])
    await view.send('Pay')
    await expect.poll(() => view.texts('form .tl-note')).toEqual(['Send it?'])
    expect(view.find('.tl-question-details').textContent).toContain('<b>Northwind</b>')
    await button('Deny').click()
    await expect.poll(() => view.bodies[1]?.resume).toMatchObject([{ payload: false }])
  })

  it('takes words if it has not said what it wants, and sends none on the way there and back', async () => {
    const view = talk([graphAsks('Which city?')])
    await view.send('Ship it')
    await button('Approve with an answer').click()
    await userEvent.keyboard('Bergen')
    await button('Back').click()
    await button('Approve with an answer').click()
    expect(view.bodies).toHaveLength(1)
    await userEvent.keyboard('Oslo{Enter}')
    await expect.poll(() => view.bodies[1]?.resume).toMatchObject([{ payload: 'Oslo' }])
  })

  it('says that any words are a yes, and still takes a no while they are written', async () => {
    const view = talk([graphAsks('Send this transfer?')])
    await view.send('Pay')
    await button('Approve with an answer').click()
    await userEvent.keyboard('no')
    await expect.element(view.find('.tl-question input')).toHaveAccessibleName(/goes ahead.*even “no”/)
    expect(view.texts('.tl-question button')).toEqual(['Back', 'Deny', 'Approve'])
    await button('Deny').click()
    await expect.poll(() => view.bodies[1]?.resume).toMatchObject([{ payload: false }])
  })

  it('can be answered by a tool’s own card', async () => {
    const Pick = ({ call, onRespond }: ToolRendererProps) =>
      call.output ?? (
        <button onClick={() => onRespond?.({ toolCallId: call.toolCallId, data: 'red' })}>Red</button>
      )
    const view = talk([run(called('colour'))], { tools: { colour: Pick } }, { tools: { colour: {} } })
    await view.send('Paint it')
    await button('Red').click()
    await expect.poll(() => view.bodies[1]?.messages.at(-1)).toMatchObject({ role: 'tool', content: 'red' })
  })
})

describe('parts', () => {
  it('of a sub-agent go under the call that started it, and stay out of the reply', async () => {
    const helper = { subagentRunId: 's' }
    const records = run(
      called('ls'),
      called('delegate'),
      { type: 'SUBAGENT_STARTED', name: 'Researcher', parentToolCallId: 'delegate', ...helper },
      said('Meanwhile'),
      called('grep', helper),
      said('Found it', helper),
      { type: 'SUBAGENT_FINISHED', ...helper },
    )
    const view = render(<Timeline timeline={buildTimeline(records, agUi)} />)
    const rows = [...view.container.querySelectorAll<HTMLElement>('.tl-row')].slice(0, -1)
    expect(rows.map((row) => `${row.dataset.depth ?? 0} ${row.textContent.split(' ')[0]}`)).toEqual([
      '0 ls',
      '0 delegate',
      '1 grep',
      '1 Found',
      '0 Meanwhile',
    ])
    const write = vi.spyOn(navigator.clipboard, 'writeText').mockResolvedValue()
    await button('Copy reply as Markdown').click()
    expect(write).toHaveBeenLastCalledWith('Meanwhile')
  })

  it('of the app’s own use its renderer, or else open to their JSON', async () => {
    const part = (name: string) => notice({ type: 'data', name, value: { city: 'Oslo' } })
    const Weather = ({ value }: DataRendererProps<{ city: string }>) => <p>Rain in {value.city}</p>
    const view = render(
      <Timeline
        timeline={scenario(user('Hi'), part('weather'), part('toString')).timeline()}
        data={{ weather: Weather }}
      />,
    )
    expect(view.texts('p')).toEqual(['Rain in Oslo'])
    await button(/toString/).click()
    expect(view.find('.tl-panel').textContent).toContain('city')
  })

  it('show a call’s input as it arrives, to a renderer that expects an object', () => {
    const City = ({ call }: ToolRendererProps<{ city?: string }>) => <p>{call.input.city ?? 'Somewhere'}</p>
    const start = { type: 'TOOL_CALL_START', toolCallId: 'c', toolCallName: 'city' }
    const records = run(start, { type: 'TOOL_CALL_ARGS', toolCallId: 'c', delta: '{"city":"Osl' })
    const at = (count: number) =>
      render(
        <Timeline timeline={buildTimeline(records.slice(0, count), agUi)} tools={{ city: City }} />,
      ).texts('p')
    expect([at(2), at(3)]).toEqual([['Somewhere'], ['Osl']])
  })
})
