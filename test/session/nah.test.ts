import { createServer } from 'node:http'
import { type AddressInfo } from 'node:net'
import { buildTimeline } from 'turnline/core'
import { nah, type NahRun, nahRunTransport, nahTransport } from 'turnline/nah'
import { type Agent, createGate, fail, say, startNahRun, suspend, tools } from 'turnline/testing/server'
import { describe, expect, it, onTestFinished } from 'vitest'
import { openTab, quickRetry, serve } from '../support/live.ts'

function working() {
  const gate = createGate()
  const agent: Agent = (prompt) =>
    prompt === 'go'
      ? [tools({ name: 'read', output: 'ok', duration: gate }), say('Done')]
      : [say(prompt.toUpperCase())]
  return { gate, agent }
}

async function overHttp(agent: Agent, silenceMs?: number) {
  const server = await serve({ agent, keepAliveMs: 30 })
  const transport = nahTransport({ url: `${server.url}/nah`, retry: quickRetry, silenceMs })
  return { server, transport, view: openTab(transport, 'a session/with?signs') }
}

async function inProcess(agent: Agent) {
  let run: ReturnType<typeof startNahRun>
  const transport = nahRunTransport({
    start: ({ prompt }) => (run = startNahRun({ prompt, agent, instant: true })),
    resume: async ({ answer }) => {
      if ('data' in answer) return (run = run.resume({ resumeData: { [answer.toolCallId]: answer.data } }))
      const call = view.timeline().items.find((item) => item.kind === 'tool' && item.approval)
      return (run = run.resume({
        approvals: { [(call?.kind === 'tool' && call.approval?.id) || '']: answer },
      }))
    },
  })
  const view = openTab(transport, 's')
  return { view }
}

describe.each([overHttp, inProcess])('$name', (open) => {
  it('shows a steer as a chip when queued, and as a message where it is delivered', async () => {
    const { gate, agent } = working()
    const { view } = await open(agent)
    view.send('go')
    await expect.poll(view.lines).toEqual(['user: go', 'read running'])
    view.send(' Shorter ', { delivery: 'steer' })
    await expect
      .poll(() => view.timeline().pending)
      .toMatchObject([{ phase: 'queued', delivery: 'steer', accepted: true }])
    gate.open()
    await expect.poll(view.outcomes).toEqual(['succeeded'])
    expect(view.lines().slice(0, 3)).toEqual(['user: go', 'read succeeded: ok', 'user: Shorter'])
    expect(view.chips()).toEqual([])
    expect(buildTimeline(JSON.parse(JSON.stringify(view.records())), nah)).toEqual(view.timeline())
  })

  it('leaves a steer undelivered after an abort, and sends it on retry', async () => {
    const { view } = await open(working().agent)
    view.send('go')
    await expect.poll(view.lines).toEqual(['user: go', 'read running'])
    view.send('later', { delivery: 'steer' })
    await expect.poll(view.chips).toEqual(['later queued'])
    await view.cancel()
    await expect.poll(view.outcomes).toEqual(['cancelled'])
    expect([view.lines(), view.chips()]).toEqual([['user: go', 'read interrupted'], ['later undelivered']])
    view.retry(view.timeline().pending[0]!.id)
    await expect
      .poll(() => [view.lines().slice(2), view.chips()])
      .toEqual([['user: later', 'text: LATER'], []])
  })

  it('gives a suspended tool its data', async () => {
    const { view } = await open(() => [suspend('Which?'), say('Thanks')])
    view.send('go')
    await expect.poll(view.outcomes).toEqual(['suspended'])
    const call = view.timeline().items.find((item) => item.kind === 'tool')!
    await view.respond({ toolCallId: call.toolCallId, data: 'The red one' })
    await expect.poll(() => [view.outcomes(), view.lines().at(-1)]).toEqual([['succeeded'], 'text: Thanks'])
  })
})

describe('over SSE', () => {
  it('reads a history of several turns, then follows a run through drops', async () => {
    const { gate, agent } = working()
    const { server, transport, view } = await overHttp(agent, 300)
    for (const text of ['a', 'b', 'go']) view.send(text)
    await gate.reached
    server.faults.duplicates = true
    const other = openTab(transport, 'a session/with?signs')
    await expect.poll(other.lines).toEqual(['text: A', 'text: B', 'read running'])
    server.faults.halfOpen()
    gate.open()
    await expect.poll(other.lines).toEqual(['text: A', 'text: B', 'read succeeded: ok', 'text: Done'])
    await expect.poll(() => view.timeline().turns).toEqual(other.timeline().turns)
  })

  it('keeps a run going when nobody watches', async () => {
    const { gate, agent } = working()
    const { view } = await overHttp(agent)
    view.send('go')
    await gate.reached
    view.leave()
    await new Promise((resolve) => setTimeout(resolve, 1200))
    gate.open()
    await expect.poll(view.outcomes).toEqual(['succeeded'])
  })

  it('waits for the last of two approvals before it resumes', async () => {
    const calls = ['a', 'b'].map((id) => ({ id, name: id, output: 'ok', needsApproval: true }))
    const { view } = await overHttp(() => [tools(...calls)])
    view.send('go')
    await expect.poll(view.outcomes).toEqual(['awaiting-approval'])
    await view.respond({ toolCallId: 'a', approved: false })
    await view.respond({ toolCallId: 'b', approved: true })
    await expect.poll(view.outcomes).toEqual(['succeeded'])
    expect(view.timeline().items.slice(1, 3)).toMatchObject([{ status: 'denied' }, { status: 'succeeded' }])
  })

  it('neither sends an answer left over from an abandoned hold, nor one that another tab has given', async () => {
    const calls = (turn: number) =>
      ['a', 'b'].slice(turn - 1).map((name) => ({ id: name + turn, name, needsApproval: true }))
    const { view, transport } = await overHttp((_, { turn }) => [tools(...calls(turn))])
    view.send('go')
    await expect.poll(view.outcomes).toEqual(['awaiting-approval'])
    await view.respond({ toolCallId: 'a1', approved: true })
    await view.cancel()
    view.send('again')
    await expect.poll(view.outcomes).toEqual(['cancelled', 'awaiting-approval'])
    const other = openTab(transport, 'a session/with?signs')
    await expect.poll(other.connection).toBe('live')
    await view.respond({ approved: true })
    await expect.poll(view.outcomes).toEqual(['cancelled', 'succeeded'])
    await expect(other.respond({ approved: true })).rejects.toMatchObject({ code: 'stale_hold' })
    expect(other.outcomes().slice(1)).toEqual(['succeeded'])
  })

  it('does not repeat a send whose response was lost', async () => {
    const { server, view } = await overHttp(working().agent)
    server.faults.loseResponse({ method: 'POST' })
    view.send('once')
    await expect.poll(() => [view.lines()[0], view.chips()]).toEqual(['user: once', []])
    expect(server.requests.filter(({ method }) => method === 'POST')).toHaveLength(1)
  })

  it('fails a turn whose body ends cleanly with no terminal event, and keeps its text', async () => {
    const frames = [
      { type: 'run-start', seq: 1 },
      { type: 'text-delta', text: 'Hal', seq: 2 },
    ]
    const server = createServer((request, response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' })
      response.end(
        request.method === 'POST' ? frames.map((frame) => `data: ${JSON.stringify(frame)}\n\n`).join('') : '',
      )
    })
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve))
    onTestFinished(() => void server.close())
    const view = openTab(
      nahTransport({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` }),
      's',
    )
    view.send('go')
    await expect
      .poll(() => view.timeline().turns)
      .toMatchObject([{ outcome: 'failed', error: { code: 'stream_ended' } }])
    expect(view.lines()).toEqual(['user: go', 'text: Hal'])
  })
})

describe('in process', () => {
  it('delivers a follow-up after the answer', async () => {
    const { gate, agent } = working()
    const { view } = await inProcess(agent)
    view.send('go')
    await expect.poll(view.lines).toEqual(['user: go', 'read running'])
    view.send('next')
    await expect.poll(view.chips).toEqual(['next queued'])
    gate.open()
    await expect
      .poll(view.lines)
      .toEqual(['user: go', 'read succeeded: ok', 'text: Done', 'user: next', 'text: NEXT'])
  })

  it('shows a failure once, with its cause', async () => {
    const { view } = await inProcess(() => [fail('Overloaded')])
    view.send('go')
    await expect
      .poll(() => view.timeline().turns)
      .toMatchObject([{ outcome: 'failed', error: { message: 'Overloaded' } }])
  })

  it.each([
    [true, 'deploy succeeded: live'],
    [false, 'deploy denied'],
  ])('goes on in the same turn when approved is %s', async (approved, line) => {
    const { view } = await inProcess(() => [tools({ name: 'deploy', output: 'live', needsApproval: true })])
    view.send('go')
    await expect.poll(view.outcomes).toEqual(['awaiting-approval'])
    await view.respond({ approved })
    await expect.poll(view.outcomes).toEqual(['succeeded'])
    expect(view.lines()[1]).toContain(line)
  })

  it('reads an outside abort as cancelled', async () => {
    const controller = new AbortController()
    const { agent } = working()
    const start = ({ prompt }: { prompt: string }) =>
      startNahRun({ prompt, agent, instant: true, abortSignal: controller.signal })
    const view = openTab(nahRunTransport({ start }), 's')
    view.send('go')
    await expect.poll(view.lines).toEqual(['user: go', 'read running'])
    controller.abort()
    await expect.poll(view.outcomes).toEqual(['cancelled'])
  })

  it.each([
    [new Error('No model'), { outcome: 'failed', error: { message: 'No model' } }],
    [new DOMException('Aborted', 'AbortError'), { outcome: 'cancelled' }],
  ])('handles a result that rejects with no event (%s)', async (error, turn) => {
    const start = () =>
      ({
        events: (async function* () {})(),
        result: Promise.reject(error),
        interrupt() {},
      }) as unknown as NahRun
    const view = openTab(nahRunTransport({ start }), 's')
    view.send('go')
    await expect.poll(() => view.timeline().turns).toMatchObject([turn])
  })
})
