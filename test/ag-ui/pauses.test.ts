// How each integration pauses. The events are scripted here; `frameworks/` runs Mastra and LangGraph themselves.
import type { RunAgentInput } from '@ag-ui/core'
import { toAgUiMessages } from 'turnline/ag-ui'
import type { Conversation } from 'turnline/core'
import { describe, expect, it } from 'vitest'
import { serve } from './server.ts'
import {
  call,
  type Event,
  finished,
  fold,
  interrupted,
  prompt,
  result,
  run,
  say,
  snapshot,
  started,
} from './support.ts'

const ID = 'a'.repeat(32)
const OTHER_ID = 'b'.repeat(32)
const APPROVED = { properties: { approved: { type: 'boolean' }, reason: { type: 'string' } } }

const announce = (value: unknown, more?: object) => ({
  type: 'CUSTOM',
  name: 'on_interrupt',
  value: typeof value === 'string' ? value : JSON.stringify(value),
  ...more,
})
const graphPause = (value: unknown, id = ID) => announce(value, { rawEvent: { id, value } })
const graphInterrupt = (id = ID) => ({ id, metadata: { langgraph: { raw: 'Go?' } } })
const mastra = (more?: object) => ({
  id: 'i',
  toolCallId: 'c',
  metadata: { mastra: { toolName: 'pay', args: { sum: 4 }, ...more } },
})
const paused = (...interrupts: Record<string, unknown>[]) => [started(), interrupted(...interrupts)]
const resolved = (interruptId: string, payload: unknown) => ({ interruptId, status: 'resolved', payload })
const cancelled = (interruptId: string) => ({ interruptId, status: 'cancelled' })
const resumes = (requests: RunAgentInput[]) => requests.slice(1).map(({ resume }) => resume)

interface Case {
  readonly events: Event[]
  /** The `resume` for a Deny. Without one, no request may follow it. */
  readonly denied?: object[]
  /** The `resume` of each request for a prompt that follows a Stop. */
  readonly stopped: (object[] | undefined)[]
}

const GRAPH = { denied: [resolved(ID, false)], stopped: [[resolved(ID, false)], undefined] }
const BOTH_NO = [resolved(ID, { [ID]: false, [OTHER_ID]: false })]
const CASES: Record<string, Case> = {
  LangGraph: { events: run(graphPause('Go?')), ...GRAPH },
  'LangGraph, with only the outcome': { events: paused(graphInterrupt()), ...GRAPH },
  'LangGraph, with both': { events: [started(), graphPause('Go?'), interrupted(graphInterrupt())], ...GRAPH },
  'LangGraph, asking for data': {
    events: run(graphPause({ response_schema: { type: 'string' } })),
    ...GRAPH,
  },
  'LangGraph, paused twice': {
    events: run(graphPause('A?'), graphPause('B?', OTHER_ID)),
    denied: BOTH_NO,
    stopped: [BOTH_NO, undefined],
  },
  'LangGraph, paused twice under ids that it would not match': {
    events: paused(graphInterrupt('x'), graphInterrupt('y')),
    stopped: [undefined],
  },
  CrewAI: { events: run(announce({ id: 'flow', message: 'Publish?' })), stopped: [undefined] },
  'CrewAI, with both': {
    events: [started(), announce({ message: 'Publish?' }), interrupted({ id: 'flow' })],
    stopped: [undefined],
  },
  'CrewAI, with only the outcome': {
    events: paused({
      id: 'flow',
      metadata: { crewai: {} },
      responseSchema: { enum: ['approved', 'rejected'] },
    }),
    stopped: [undefined],
  },
  "Mastra's approval": {
    events: paused({ ...mastra(), responseSchema: APPROVED }),
    denied: [resolved('i', { approved: false })],
    stopped: [undefined],
  },
  "Mastra's suspended tool": {
    events: paused(mastra({ suspendPayload: { question: 'Sure?' } })),
    denied: [cancelled('i')],
    stopped: [undefined],
  },
  'Pydantic AI': {
    events: [started(), ...call('c'), interrupted({ id: 'i', toolCallId: 'c', responseSchema: APPROVED })],
    denied: [resolved('i', { approved: false })],
    stopped: [[cancelled('i')]],
  },
  'an agent that asks for an approval': {
    events: paused({ id: 'i', reason: 'confirmation' }),
    denied: [resolved('i', { approved: false })],
    stopped: [[cancelled('i')]],
  },
  'an agent that does not say what it asks for': {
    events: paused({ id: 'i' }),
    denied: [cancelled('i')],
    stopped: [[cancelled('i')]],
  },
}

describe.for(Object.entries(CASES))('%s', ([, { events, denied, stopped }]) => {
  it('is told no in words that it takes for no, or else nothing, also after a reload', async () => {
    let saved: Conversation | undefined
    const first = await serve([events], { save: (copy) => (saved = JSON.parse(JSON.stringify(copy))) })
    await first.ask('Go', 'awaiting-approval')
    await expect.poll(() => JSON.stringify(saved?.records)).toContain('RUN_FINISHED')
    const { timeline, respond, reach, ask } = first.tab({ load: () => saved })
    await expect.poll(timeline).toEqual(first.timeline())
    await respond({ approved: false })
    await (denied ? reach('succeeded', 2) : reach('cancelled', 1))
    await ask('Next')
    expect(resumes(first.requests)).toEqual(denied ? [denied, undefined] : [undefined])
  })

  it('gets the prompt that follows a Stop, and no yes', async () => {
    // LangGraph says nothing in the run that ends its pause.
    const { ask, cancel, send, reach, requests, outcomes } = await serve([events, run()])
    await ask('Go', 'awaiting-approval')
    await cancel()
    send('Next')
    await reach('succeeded', 1 + stopped.length)
    expect(resumes(requests)).toEqual(stopped)
    expect(requests.at(-1)?.messages.at(-1)?.content).toBe('Next')
    expect(outcomes()).toEqual(['cancelled', 'succeeded'])
  })
})

describe('a pause that is only announced', () => {
  it('is a question, with all that the agent sent', () => {
    const value = { question: 'Pay?', sum: 4 }
    const [turn] = fold(run(graphPause(value))).turns
    expect(turn).toMatchObject({
      outcome: 'awaiting-approval',
      questions: [
        {
          id: ID,
          message: 'Pay?',
          acceptsText: true,
          interrupt: { metadata: { langgraph: { raw: value } } },
        },
      ],
    })
    expect(turn?.questions?.[0]?.details).toEqual({ sum: 4 })
  })

  it('is asked once if the outcome has it too', () => {
    expect(
      fold(started(), graphPause('Go?'), interrupted(graphInterrupt())).turns[0]?.questions,
    ).toHaveLength(1)
  })

  it("takes data, in the older field too if it has no id, and keeps the app's own props", async () => {
    const { ask, respond, reach, requests, timeline } = await serve([run(announce('Which one?'))], {
      body: { forwardedProps: { plan: 'pro' } },
    })
    await ask('Go', 'awaiting-approval')
    const { id } = timeline().turns[0]!.questions![0]!
    await respond({ toolCallId: id, data: 'rejected' })
    await reach('succeeded', 2)
    expect(requests[1]).toMatchObject({
      resume: [resolved(id, 'rejected')],
      forwardedProps: { plan: 'pro', command: { resume: 'rejected' } },
    })
  })

  it('gets a no from LangGraph once it has expired, whatever the user says', async () => {
    const { ask, respond, reach, requests } = await serve([
      run(graphPause({ expiresAt: '2001-01-01T00:00:00Z' })),
    ])
    await ask('Go', 'awaiting-approval')
    await respond({ approved: true })
    await reach('succeeded', 2)
    expect(resumes(requests)).toEqual([[resolved(ID, false)]])
  })

  it('is given up although its run was cut off', async () => {
    const { ask, send, reach, requests } = await serve([[started(), graphPause('Go?')]])
    await ask('Go', 'failed')
    send('Next')
    await reach('succeeded', 3)
    expect(resumes(requests)).toEqual(GRAPH.stopped)
  })

  it('denies its call on a Stop, since LangGraph is then told no', () => {
    const pause = run(call('c'), graphPause({ toolCallId: 'c' }))
    const stop = { type: 'turnline.cancel', v: 1 }
    const records = [
      prompt('p', 'Go'),
      ...pause,
      stop,
      prompt('q', 'Next'),
      ...run(result('c', 'Not approved')),
    ]
    expect(fold(records).items[1]).toMatchObject({ status: 'denied', output: 'Not approved' })
    expect(toAgUiMessages(records)[1]?.toolCalls).toMatchObject([{ denied: true }])
  })
})

describe("LangGraph's pause, which stands in a prompt's way,", () => {
  const step = (stepName: string) => ({ type: 'STEP_STARTED', stepName })

  it('is given up from another version of its turn', async () => {
    const { ask, cancel, send, reach, requests, timeline } = await serve([run(graphPause('Go?')), run()])
    await ask('Go', 'awaiting-approval')
    await cancel()
    send('Edited', { replaces: timeline().items[0]?.messageId })
    await reach('succeeded', 3)
    expect(resumes(requests)).toEqual(GRAPH.stopped)
  })

  it('is given up once its turn has been deleted', async () => {
    const chat = await serve([run(say('m', 'Hi')), run(graphPause('Go?')), run()])
    await chat.ask('Hello')
    await chat.ask('Go', 'awaiting-approval')
    await chat.cancel()
    await chat.deleteVersion(chat.timeline().turns[1]!.id)
    chat.send('Next')
    await chat.reach('succeeded', 4)
    expect(resumes(chat.requests)).toEqual([undefined, ...GRAPH.stopped])
  })

  it('does not come back when the turn that gave it up is deleted', async () => {
    const chat = await serve([run(graphPause('Go?')), run()])
    await chat.ask('Go', 'awaiting-approval')
    await chat.cancel()
    chat.send('Next')
    await chat.reach('succeeded', 3)
    await chat.deleteVersion(chat.timeline().turns[1]!.id)
    await chat.ask('Again')
    expect(resumes(chat.requests)).toEqual([...GRAPH.stopped, undefined])
  })

  it('is kept in saved messages for as long as it lasts, and is never sent', async () => {
    let messages: Conversation['messages'] = []
    const save = (saved: Conversation) => (messages = JSON.parse(JSON.stringify(saved.messages)))
    const first = await serve([run(call('c'), graphPause({ toolCallId: 'c' })), run(result('c'))], { save })
    await first.ask('Go', 'awaiting-approval')
    await expect.poll(() => messages.at(-1)).toMatchObject({ pauses: [{ id: ID, toolCallId: 'c' }] })
    first.close()
    const { send, reach, timeline } = first.tab({ load: () => ({ messages }) })
    send('Next')
    await reach('succeeded', 3)
    expect(resumes(first.requests)).toEqual(GRAPH.stopped)
    expect(timeline().items[1]).toMatchObject({ status: 'denied' })
    await expect.poll(() => JSON.stringify(messages)).toContain('Done')
    expect(JSON.stringify([first.requests, messages])).not.toContain('pauses')
  })

  it.for([
    ['in the paused node', [step('tools')], GRAPH.stopped],
    ['after that node', [step('tools'), step('model')], [undefined]],
  ] as const)(
    'is heeded, also after a reload, if the run that says no is cut %s',
    async ([, steps, next]) => {
      let saved: Conversation | undefined
      const first = await serve([run(graphPause('Go?')), [started(), ...steps]], {
        save: (copy) => (saved = JSON.parse(JSON.stringify(copy))),
      })
      await first.ask('Go', 'awaiting-approval')
      await first.cancel()
      await first.ask('Next', 'failed')
      await expect.poll(() => JSON.stringify(saved?.records)).toContain(steps.at(-1)?.stepName)
      first.close()
      const { send, reach } = first.tab({ load: () => saved })
      send('Again')
      await reach('succeeded', 2 + next.length)
      expect(resumes(first.requests).slice(1)).toEqual(next)
    },
  )

  it('may lead to another, and the prompt is sent once that is answered', async () => {
    const chat = await serve([run(graphPause('A?')), run(graphPause('B?', OTHER_ID)), run()])
    await chat.ask('Go', 'awaiting-approval')
    await chat.cancel()
    await chat.ask('Next', 'awaiting-approval')
    await chat.respond({ approved: false })
    await chat.reach('succeeded', 4)
    expect(resumes(chat.requests)).toEqual([[resolved(ID, false)], [resolved(OTHER_ID, false)], undefined])
  })
})

it('shows the reason and the metadata of an interrupt that has no words', () => {
  const [turn] = fold(paused({ id: 'i', reason: 'budget', metadata: { limit: 5 } })).turns
  expect(turn?.questions?.[0]?.details).toEqual({ reason: 'budget', limit: 5 })
})

describe("Mastra's call, which is not streamed", () => {
  it('shows with its arguments, and gives a renderer the interrupt', () => {
    const interrupt = { ...mastra(), reason: 'mastra:tool_approval' }
    expect(fold(paused(interrupt)).items).toMatchObject([
      { name: 'pay', input: { sum: 4 }, status: 'awaiting-approval', approval: { interrupt } },
    ])
  })

  it('is saved as denied when it comes after the answer', () => {
    const answer = { type: 'turnline.answer', v: 1, approved: false, toolCallId: 'c' }
    const messages = toAgUiMessages([...paused(mastra()), answer, ...run(call('c', 'pay'), result('c'))])
    expect(messages[0]?.toolCalls).toMatchObject([{ id: 'c', denied: true }])
  })
})

describe.for([
  ['adk_request_confirmation', 'confirmed'],
  ['confirm_changes', 'accepted'],
] as const)("ADK's %s", ([name, field]) => {
  const input = {
    originalFunctionCall: { name: 'pay', args: { sum: 4 } },
    toolConfirmation: { hint: 'Pay $4?' },
  }
  const asks = run(say('m', 'May I?'), call('c', name, JSON.stringify(input)))
  const results = ({ messages }: RunAgentInput) =>
    messages.flatMap((message) => (message.role === 'tool' ? [message.content] : []))

  it.for([true, false])('is an approval, whose answer is the result (approved: %s)', async (approved) => {
    const { ask, respond, reach, requests, timeline } = await serve([asks])
    await ask('Go', 'awaiting-approval')
    expect(timeline().items.at(-1)).toMatchObject({ input, approval: { reason: 'Pay $4?' } })
    await respond({ approved })
    await reach('succeeded', 2)
    expect([results(requests[1]!), requests[1]?.resume]).toEqual([[`{"${field}":${approved}}`], undefined])
    expect(timeline().items[2]).toMatchObject({ status: approved ? 'succeeded' : 'denied' })
    expect(timeline().diagnostics).toEqual([])
  })

  it('gets a no after a Stop, even if it had been approved while another waited', async () => {
    const { ask, respond, cancel, requests } = await serve([
      [started(), ...call('c', name), ...call('d', name), finished()],
    ])
    await ask('Go', 'awaiting-approval')
    await respond({ approved: true, toolCallId: 'c' })
    await cancel()
    await ask('Next')
    expect(results(requests[1]!)).toEqual([`{"${field}":false}`, `{"${field}":false}`])
  })

  it('reads as denied in a snapshot that holds a no', () => {
    const messages = toAgUiMessages(run(call('c', name), result('c', `{"${field}":false}`)))
    expect(fold(run(snapshot(...messages))).items).toMatchObject([{ status: 'denied' }])
  })

  it('is left to a tool of that name in the browser', async () => {
    const { send, reach, requests } = await serve([asks], { tools: { [name]: { execute: () => 'Mine' } } })
    send('Go')
    await reach('succeeded', 2)
    expect(results(requests[1]!)).toEqual(['Mine'])
  })
})
