import {
  compact,
  createGate,
  fail,
  limit,
  type NahRunOptions,
  say,
  type ScriptedNahRun,
  startNahRun,
  type Step,
  tools,
} from 'turnline/testing'
import { expect, it } from 'vitest'
import { bash, types } from './support.ts'

const start = (script: Step[], options?: Partial<NahRunOptions>) =>
  startNahRun({ prompt: 'Go', instant: true, agent: () => script, ...options })

async function drain(run: ScriptedNahRun) {
  const events = []
  for await (const event of run.events) events.push(event)
  return events
}

it('buffers its events for one consumer, with cumulative usage', async () => {
  const run = start([tools(bash), compact(), say('Done')])
  expect(await run.result).toMatchObject({ reason: 'completed', text: 'Done', steps: 2, compactions: 1 })
  const events = await drain(run)
  expect(types(events).join(' ')).toBe(
    'run-start step-start tool-call tool-result step-finish compacted step-start text-delta step-finish finish',
  )
  expect(events.flatMap(({ usage }) => usage ?? [])).toMatchObject(
    [12, 24, 24].map((inputTokens) => ({ inputTokens })),
  )
  // The totals leave the cached tokens out, and each request has them.
  expect(events.flatMap(({ request }) => request ?? [])).toMatchObject(
    [2414, 2418].map((totalInputTokens) => ({ totalInputTokens })),
  )
  expect(await drain(run)).toEqual([])
})

it('delivers a steer after the tools, and a follow-up after the answer', async () => {
  const gate = createGate()
  const first = [tools({ ...bash, duration: gate }), say('Done')]
  const run = start([], { agent: (prompt) => (prompt === 'Go' ? first : [say(prompt)]) })
  await gate.reached
  expect([run.followUp('More'), run.steer(' Shorter '), run.steer(' ')]).toEqual([true, true, false])
  expect(run.pending()).toEqual({ steer: ['Shorter'], followUp: ['More'] })
  gate.open()
  const order = (await drain(run)).flatMap(({ type, phase, text }) =>
    phase === 'delivered' ? [text] : type === 'step-start' || type === 'tool-result' ? [type] : [],
  )
  expect(order).toEqual(['step-start', 'tool-result', 'Shorter', 'step-start', 'More', 'step-start'])
  expect((await run.result).messages.map(({ content }) => content)).toEqual([
    'Go',
    'Shorter',
    'Understood, I will take that into account.\n\nDone',
    'More',
    'More',
  ])
  expect(run.steer('Late')).toBe(false)
})

it('resolves on an abort with all text so far, and leaves a steer pending', async () => {
  const gate = createGate()
  const outside = new AbortController()
  const run = start([say('One.'), tools(bash), say('Two', gate, '.')], {
    abortSignal: outside.signal,
  })
  await gate.reached
  run.steer('Wait')
  outside.abort()
  expect(await run.result).toMatchObject({ reason: 'aborted', text: 'One.Two' })
  expect(types(await drain(run)).slice(-3)).toEqual(['text-delta', 'user-message', 'finish'])
  expect(run.pending().steer).toEqual(['Wait'])
})

it('emits error, then finish, and rejects', async () => {
  const run = start([say('Hi'), fail('No')])
  await expect(run.result).rejects.toThrow('No')
  expect((await drain(run)).slice(-2)).toMatchObject([
    { error: new Error('No') },
    { reason: 'error', text: '' },
  ])
})

it('wraps up before a limit, and cuts encoded output at 2,000 characters', async () => {
  const run = start([tools({ name: 'list', output: ['x'.repeat(3000)] }), limit('steps', 'Bye')])
  const events = await drain(run)
  expect(events[3]?.output).toHaveLength(2000)
  expect(events[5]).toEqual({ type: 'wrap-up', reason: 'max-steps' })
  expect(await run.result).toMatchObject({ reason: 'max-steps', text: 'Bye' })
})
