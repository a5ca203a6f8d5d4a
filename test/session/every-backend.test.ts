import { buildTimeline, readLog } from 'turnline/core'
import { type Agent, createGate, fail, say, type Step, think, tools } from 'turnline/testing'
import { describe, expect, it } from 'vitest'
import { toJsonLines } from '../../src/inspector/export.ts'
import { backends, REFUSAL } from './backends.ts'

/**
 * All that differs between the backends by nature.
 * - `toolError`: an AG-UI result has no error flag.
 * - `denied`: aex ends the turn; the others tell the agent, which goes on.
 * - `dropped`: nah aborts a run whose request is gone, and AG-UI has no way to resume.
 * - `prompts`: nah's history has none, so they come back only from the browser's own storage.
 */
const NATURE = [
  { name: 'aex', toolError: 'failed', denied: 'cancelled', dropped: 'succeeded', prompts: true },
  { name: 'nah', toolError: 'failed', denied: 'succeeded', dropped: 'failed', prompts: false },
  { name: 'ag-ui', toolError: 'succeeded', denied: 'succeeded', dropped: 'failed', prompts: true },
  {
    name: 'ai-sdk',
    toolError: 'failed',
    denied: 'succeeded',
    dropped: 'succeeded',
    prompts: true,
  },
] as const

/** Plays the steps for the prompt "go", and shouts any other prompt back. */
const agentOf =
  (steps: Step[]): Agent =>
  (prompt) =>
    prompt === 'go' ? steps : [say(prompt.toUpperCase())]

const read = { name: 'read', input: { path: 'a.ts', lines: [1, 2] }, output: 'ok' }
const deploy = { name: 'deploy', output: 'live', needsApproval: true }

describe.each(NATURE)('$name', (nature) => {
  const open = (...steps: Step[]) => backends[nature.name](agentOf(steps), {})

  async function go(...steps: Step[]) {
    const backend = await open(...steps)
    const view = backend.tab()
    await expect.poll(() => [view.connection(), backend.isHeard?.() ?? true]).toEqual(['live', true])
    view.send('go')
    /** Waits for these outcomes, by when the lines must be these, with nothing left over or wrong. */
    async function ends(outcomes: string[], ...lines: unknown[]) {
      await expect.poll(() => [view.outcomes(), view.lines()]).toEqual([outcomes, ['user: go', ...lines]])
      const unanswered = view.lines().filter((line) => line.endsWith(' interrupted'))
      expect(view.timeline()).toMatchObject({
        pending: [],
        diagnostics: unanswered.map(() => ({ code: 'unanswered-call' })),
      })
    }
    return { ...backend, view, ends }
  }

  /** Two turns with a little of everything. */
  async function converse() {
    const session = await go(think('Hm'), say('Looking'), tools(read), tools(deploy), say('Done'))
    const { view } = session
    await expect.poll(view.outcomes).toEqual(['awaiting-approval'])
    await view.respond({ approved: true })
    await expect.poll(view.outcomes).toEqual(['succeeded'])
    view.send('thanks')
    await expect.poll(view.outcomes).toEqual(['succeeded', 'succeeded'])
    await expect.poll(() => view.timeline().cost.status).not.toBe('pending')
    return session
  }

  it('streams text into one item, and reports usage', async () => {
    const gate = createGate()
    const { view, ends } = await go(say('Good', gate, ' day'))
    await ends(['running'], 'text: Good▍')
    const id = view.timeline().items[1]?.id
    gate.open()
    await ends(['succeeded'], 'text: Good day')
    expect(view.timeline().items[1]?.id).toBe(id)
    await expect.poll(() => view.timeline().usage.inputTokens ?? 0).toBeGreaterThan(0)
  })

  it('keeps text, a tool and text in order', async () => {
    const { view, ends } = await go(say('Before'), tools(read), say('After'))
    await ends(['succeeded'], 'text: Before', 'read succeeded: ok', 'text: After')
    expect(view.timeline().items[2]).toMatchObject({ input: read.input })
  })

  it('joins parallel calls to results that come in another order', async () => {
    const gate = createGate()
    const { ends } = await go(tools({ name: 'slow', output: 'late', duration: gate }, read), say('Done'))
    await ends(['running'], 'slow running', 'read succeeded: ok')
    gate.open()
    await ends(['succeeded'], 'slow succeeded: late', 'read succeeded: ok', 'text: Done')
  })

  it('goes on after a tool fails', async () => {
    const { ends } = await go(tools({ name: 'read', output: 'No such file', isError: true }), say('Sorry'))
    await ends(['succeeded'], `read ${nature.toolError}: No such file`, 'text: Sorry')
  })

  it.each([
    ['a second turn', 'more', ['text: MORE']],
    ['the same text twice', 'go', ['read succeeded: ok', 'text: Done']],
  ])('takes %s', async (_, text, reply) => {
    const first = ['read succeeded: ok', 'text: Done']
    const { view, ends } = await go(tools(read), say('Done'))
    await ends(['succeeded'], ...first)
    view.send(text)
    await ends(['succeeded', 'succeeded'], ...first, `user: ${text}`, ...reply)
  })

  it('keeps a message as a chip during a turn, and delivers it once after the answer', async () => {
    const gate = createGate()
    const { view, ends } = await go(say('Good', gate, ' day'))
    await ends(['running'], 'text: Good▍')
    view.send('next')
    await expect.poll(view.chips).toEqual(['next queued'])
    gate.open()
    await ends(['succeeded', 'succeeded'], 'text: Good day', 'user: next', 'text: NEXT')
  })

  it('goes on in the same turn once approved', async () => {
    const { view, ends } = await go(tools(deploy), say('Done'))
    await ends(['awaiting-approval'], 'deploy awaiting-approval')
    await view.respond({ approved: true })
    await ends(['succeeded'], 'deploy succeeded: live', 'text: Done')
  })

  it('never runs a denied call', async () => {
    let ran = false
    const duration = { ...createGate(), pass: async () => void (ran = true) }
    const { view, ends } = await go(tools({ ...deploy, duration }), say('Done'))
    await ends(['awaiting-approval'], 'deploy awaiting-approval')
    await view.respond({ approved: false })
    const rest =
      nature.denied === 'succeeded' ? ['text: The `deploy` call was denied, so I stopped there.'] : []
    await ends([nature.denied], expect.stringMatching(/^deploy denied/), ...rest)
    expect(ran).toBe(false)
  })

  it('interrupts an open call on a cancel, and takes another turn', async () => {
    const { view, ends } = await go(say('Looking'), tools({ ...read, duration: Infinity }))
    await ends(['running'], 'text: Looking', 'read running')
    await view.cancel()
    const stopped = ['text: Looking', 'read interrupted']
    await ends(['cancelled'], ...stopped)
    view.send('more')
    await ends(['cancelled', 'succeeded'], ...stopped, 'user: more', 'text: MORE')
  })

  it('shows a failed turn once, with its text and its cause', async () => {
    const { view, ends } = await go(say('So far'), fail('Overloaded'))
    await ends(['failed'], 'text: So far')
    expect(view.timeline().turns[0]?.error?.message).toBe('Overloaded')
  })

  it('keeps a refused message, and sends it on retry', async () => {
    const { tab, refuseNextSend } = await open()
    const view = tab()
    refuseNextSend()
    view.send('plan')
    await expect.poll(view.chips).toEqual(['plan failed'])
    expect(view.getState().sendError).toMatchObject(REFUSAL)
    expect([view.lines(), view.timeline().pending[0]?.possiblyDelivered]).toEqual([[], undefined])
    view.retry(view.timeline().pending[0]!.id)
    await expect.poll(() => [view.lines(), view.chips()]).toEqual([['user: plan', 'text: PLAN'], []])
  })

  it('resumes a dropped stream or ends it, with nothing doubled or spinning', async () => {
    const gate = createGate()
    const { view, ends, drop } = await go(tools(read), say('Good', gate, ' day'))
    await ends(['running'], 'read succeeded: ok', 'text: Good▍')
    drop()
    const resumes = nature.dropped === 'succeeded'
    if (resumes) gate.open()
    await ends([nature.dropped], 'read succeeded: ok', resumes ? 'text: Good day' : 'text: Good')
    await expect.poll(view.connection).toBe('live')
  })

  it('agrees with the live view after a reload', async () => {
    const { view, tab } = await converse()
    const live = view.timeline()
    const items = live.items.filter(({ kind }) => nature.prompts || kind !== 'user')
    const reloaded = tab()
    await expect.poll(reloaded.timeline).toEqual({ ...live, items })
  })

  it('exports a log that gives the same timeline', async () => {
    const { view, transport } = await converse()
    const { records, problems } = readLog(toJsonLines(view.records()))
    expect([buildTimeline(records, transport.dialect), problems]).toEqual([view.timeline(), []])
  })

  it('asks for headers afresh for each request', async () => {
    let count = 0
    const headers = async () => ({ 'x-token': `token-${++count}` })
    const { tab, seen } = await backends[nature.name](agentOf([]), { headers })
    const view = tab()
    for (const text of ['a', 'b']) {
      view.send(text)
      await expect.poll(view.lines).toContain(`text: ${text.toUpperCase()}`)
    }
    const tokens = seen('x-token')
    expect(tokens.length).toBeGreaterThan(1)
    expect(tokens).toEqual([...new Set(tokens)].map(() => expect.stringMatching(/^token-/)))
  })
})
