import { setTimeout as sleep } from 'node:timers/promises'
import { createGate, fail, type LocalServer, say, suspend, tools, wait } from 'turnline/testing/server'
import { expect, it } from 'vitest'
import { bash, postNah, readFrames, serve, types } from './support.ts'

const replay = (server: LocalServer, after = 0, headers = {}) =>
  fetch(`${server.url}/nah?sessionId=s&after=${after}`, { headers })

it('streams a turn as numbered frames, under a new session id if none is given', async () => {
  const server = await serve([say('Hi')])
  const response = await postNah(server, { sessionId: undefined, input: 'Go' })
  expect(response.headers.get('content-type')).toBe('text/event-stream')
  expect(await response.clone().text()).toMatch(/^id: 1\nevent: turn-start\ndata: \{.*\}\n\nid: 2\n/)
  const frames = await readFrames(response)
  expect(types(frames)).toEqual([
    'turn-start',
    'run-start',
    'step-start',
    'text-delta',
    'step-finish',
    'finish',
  ])
  expect(frames.map(({ seq }) => seq)).toEqual([1, 2, 3, 4, 5, 6])
  expect(server.prompts(String(frames[0]?.sessionId))).toEqual(['Go'])
})

it('replays one turn per request after an exclusive cursor, and prefers Last-Event-ID', async () => {
  const server = await serve([say('Hi')])
  await readFrames(postNah(server, { input: 'One' }))
  await readFrames(postNah(server, { input: 'Two' }))
  expect((await readFrames(replay(server, 4))).map(({ seq }) => seq)).toEqual([5, 6])
  expect((await readFrames(replay(server, 0, { 'last-event-id': '10' }))).map(({ seq }) => seq)).toEqual([
    11, 12,
  ])
})

it('keeps a GET with nothing to replay open, with no headers, until it has followed the next turn', async () => {
  const server = await serve([say('Hi')])
  const following = replay(server)
  expect(await Promise.race([following, sleep(200, 'no headers')])).toBe('no headers')
  const frames = await readFrames(postNah(server, { input: 'Go' }))
  expect(await readFrames(following)).toEqual(frames)
})

it('sends the headers at once when asked to', async () => {
  const server = await serve([], { earlyHeaders: true })
  const response = await replay(server)
  expect([response.status, server.openStreams()]).toEqual([200, 1])
  await response.body?.cancel()
})

it('replays only the last 500 frames', async () => {
  const server = await serve([say('word '.repeat(600))])
  const frames = await readFrames(postNah(server, { input: 'Go' }))
  expect(frames.length).toBeGreaterThan(600)
  expect(await readFrames(replay(server))).toEqual(frames.slice(-500))
})

it('forgets its log and its pause in a restart, and counts from 1 again', async () => {
  const server = await serve([tools({ ...bash, needsApproval: true })])
  await readFrames(postNah(server, { input: 'Go' }))
  await server.faults.restart(20)
  const frames = await readFrames(postNah(server, { approvals: { approval_call_1_1: { approved: true } } }))
  expect(frames).toMatchObject([{ seq: 1, error: { name: 'StaleApproval' } }, { seq: 2 }])
  expect(await readFrames(replay(server))).toEqual(frames)
})

it('runs a second POST beside the first, and closes a GET only when both have finished', async () => {
  const gate = createGate()
  const server = await serve([], { agent: (prompt) => [prompt === 'Slow' ? say('A', gate, ' B') : say('C')] })
  const slow = await postNah(server, { input: 'Slow' })
  const following = await replay(server)
  const quickFrames = await readFrames(postNah(server, { input: 'Quick' }))
  gate.open()
  const slowFrames = await readFrames(slow)
  expect([slowFrames.at(-1)?.text, quickFrames.at(-1)?.text]).toEqual(['A B', 'C'])
  expect(await readFrames(following)).toHaveLength(slowFrames.length + quickFrames.length)
})

it('takes a steer during a run, and shows it to a second reader', async () => {
  const gate = createGate()
  const server = await serve([say('Hi', gate)])
  const own = await postNah(server, { input: 'Go' })
  const second = await replay(server)
  expect(await (await postNah(server, { action: 'steer', text: 'Shorter' })).json()).toEqual({ ok: true })
  gate.open()
  const frames = await readFrames(own)
  expect(frames.flatMap(({ phase }) => phase ?? [])).toEqual(['queued', 'delivered'])
  expect(await readFrames(second)).toEqual(frames)
  expect((await postNah(server, { action: 'steer', text: 'Late' })).status).toBe(409)
})

it.each(['action', 'disconnect', 'drop'])('aborts the run on %s', async (way) => {
  const server = await serve([say('Hi', createGate())])
  const caller = new AbortController()
  await postNah(server, { input: 'Go' }, caller.signal)
  if (way === 'action') await postNah(server, { action: 'abort' })
  if (way === 'disconnect') caller.abort()
  if (way === 'drop') server.faults.drop()
  const reason = way === 'action' ? 'stopped-by-caller' : 'aborted'
  await expect.poll(() => server.journal('s').at(-1)).toMatchObject({ type: 'finish', reason })
  expect(server.openStreams()).toBe(0)
})

it('sends comments while the run is silent', async () => {
  const server = await serve([wait(60)], { keepAliveMs: 5 })
  expect(await (await postNah(server, { input: 'Go' })).text()).toContain('\n\n: keep-alive\n\n')
})

it('reports a failure twice, cut to 500 characters, with zero usage', async () => {
  const server = await serve([tools(bash), fail('x'.repeat(600))])
  const error = { type: 'error', error: { name: 'Error', message: 'x'.repeat(500) } }
  const frames = await readFrames(postNah(server, { input: 'Go' }))
  expect(frames.slice(-3)).toMatchObject([error, error, { reason: 'error', usage: { totalTokens: 0 } }])
})

it.each([
  [{ input: ' ' }, 'EmptyTurn'],
  [{ input: 'Go', approvals: {} }, 'ConflictingRequest'],
  [{ approvals: { old: { approved: true } } }, 'StaleApproval'],
  [{ resumeData: { old: 1 } }, 'StaleResume'],
])('answers %j with %s', async (body, name) => {
  const frames = await readFrames(postNah(await serve([]), body))
  expect(frames).toMatchObject([{ error: { name } }, { type: 'finish', reason: 'error' }])
})

it('refuses bad JSON, unknown actions and oversized bodies', async () => {
  const server = await serve([])
  expect((await fetch(`${server.url}/nah`, { method: 'POST', body: '{' })).status).toBe(400)
  expect((await postNah(server, { action: 'follow-up', text: 'Hi' })).status).toBe(400)
  expect((await postNah(server, { input: 'x'.repeat(2 ** 20) })).status).toBe(413)
})

it.each([
  [{ approved: true }, { output: 'a.ts', isError: false }, 'Done'],
  [
    { approved: false, reason: 'No' },
    { output: 'No', isError: true },
    'The `bash` call was denied, so I stopped there.',
  ],
])('pauses for approval and resumes on %j', async (answer, result, text) => {
  const server = await serve([tools({ ...bash, needsApproval: true }), say('Done')])
  expect((await readFrames(postNah(server, { input: 'Go' }))).at(-1)).toMatchObject({
    reason: 'awaiting-approval',
    pendingApprovals: [{ approvalId: 'approval_call_1_1', toolName: 'bash' }],
  })
  const frames = await readFrames(postNah(server, { approvals: { approval_call_1_1: answer } }))
  expect(frames[0]).toMatchObject({ type: 'turn-start', resumed: true })
  expect(frames.slice(3, 5)).toMatchObject([{ type: 'tool-approval-response', ...answer }, result])
  expect(frames.at(-1)).toMatchObject({ reason: 'completed', text, pendingApprovals: [] })
})

it('resumes a suspended call with its data', async () => {
  const server = await serve([suspend('Which?')])
  expect((await readFrames(postNah(server, { input: 'Go' }))).at(-1)).toMatchObject({
    reason: 'suspended',
    pendingSuspensions: [{ toolCallId: 'call_1_1', payload: { question: 'Which?' } }],
  })
  const frames = await readFrames(postNah(server, { resumeData: { call_1_1: { pick: 2 } } }))
  expect(frames.slice(3, 5)).toMatchObject([{ type: 'tool-resumed' }, { output: '{"pick":2}' }])
})
