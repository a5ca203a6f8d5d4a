import { aex } from 'turnline/aex'
import { buildTimeline, type Transport } from 'turnline/core'
import { nahTransport } from 'turnline/nah'
import {
  approve,
  createGate,
  play,
  recording,
  say,
  type Scenario,
  scenario,
  scenarios,
  tools,
  user,
} from 'turnline/testing'
import { describe, expect, it } from 'vitest'
import { openTab, serve, serveAex } from '../support/live.ts'
import { chips, lines, outcomes } from '../support/records.ts'

describe('a scenario', () => {
  it('stands at a gate, an event, a test or a count', () => {
    const gate = createGate()
    const story = scenario(user('Hi'), say('One', gate, ' two'), tools({ name: 'ls', output: { files: 2 } }))
    expect(lines(story.timeline(gate))).toEqual(['user: Hi', 'text: One▍'])
    expect(lines(story.timeline('tool-call')).at(-1)).toBe('ls running')
    expect(lines(story.timeline(({ items }) => items.length === 2))).toEqual(['user: Hi', 'text: One▍'])
    expect(lines(story.timeline(1))).toEqual(['user: Hi'])
    expect(lines(story.timeline())).toEqual(['user: Hi', 'text: One two', 'ls succeeded: {"files":2}'])
  })

  it('finishes parallel calls by their durations, and keeps their order', () => {
    const story = scenario(tools({ name: 'slow', duration: 5000 }, { name: 'quick', duration: 20 }))
    expect(lines(story.timeline('tool-result'))).toEqual(['slow running', 'quick succeeded: '])
    const took = story.timeline().items.map((item) => item.kind === 'tool' && item.endedAt! - item.at!)
    expect(took).toEqual([5000, 20])
  })

  it('says what is wrong with a script or a moment', () => {
    const held = tools({ name: 'rm', needsApproval: true })
    expect(() => scenario(held, say('Done')).timeline()).toThrow('rm needs approve() or deny()')
    expect(() => scenario(say('Hi'), approve()).timeline()).toThrow(
      'must follow a call that has needsApproval',
    )
    expect(() => scenarios.firstPrompt.timeline('tool-call')).toThrow('no "tool-call" event after record 0')
    expect(() => scenarios.firstPrompt.timeline(createGate())).toThrow('not among the steps')
  })
})

describe('the catalogue', () => {
  const all = Object.entries(scenarios)

  it.each(all)('%s is sound, and the same each time', (name, story) => {
    const codes = story.timeline().diagnostics.map(({ code }) => code)
    expect(codes).toEqual(name === 'interrupted' ? ['unanswered-call'] : [])
    const again = JSON.parse(JSON.stringify(scenario(story.steps).records))
    expect(buildTimeline(again, story.dialect)).toEqual(story.timeline())
  })

  it('reaches every outcome, cost and tool status', () => {
    const moments = all
      .filter(([name]) => name !== 'tenThousandItems')
      .flatMap(([, story]) => story.records.map((_, index) => story.timeline(index + 1)))
    const seen = (pick: (timeline: (typeof moments)[number]) => string[]) => new Set(moments.flatMap(pick))
    expect(seen(outcomes).size).toBe(8)
    expect(seen(({ cost }) => [cost.status]).size).toBe(3)
    expect(seen(({ items }) => items.flatMap((item) => (item.kind === 'tool' ? item.status : []))).size).toBe(
      6,
    )
    expect(chips(scenarios.steerUndelivered.timeline())).toEqual([
      'Leave the public API as it is undelivered',
    ])
    expect(scenarios.tenThousandItems.timeline().items).toHaveLength(10_000)
  })
})

describe('a playback', () => {
  const open = (...args: Parameters<typeof play>) => {
    const playback = play(...args)
    return { ...playback, tab: openTab(playback.transport, 'any') }
  }

  it('shows the timeline of its position, forwards and backwards', async () => {
    const { clock, tab } = open(scenarios.codingRun)
    for (const position of [40, 41, 7, Infinity, 0, 90]) {
      clock.seek(position)
      await expect.poll(tab.timeline).toEqual(scenarios.codingRun.timeline(position))
    }
  })

  it('advances by time, however it is divided', () => {
    const { clock } = play(scenario(tools({ name: 'slow', duration: 5000 })), 'tool-call')
    const start = clock.position()
    for (let second = 0; second < 4; second++) clock.advance(1000)
    clock.advance(999)
    expect(clock.position()).toBe(start)
    clock.advance(1)
    expect(clock.position()).toBeGreaterThan(start)
  })

  it('drops and regains the connection', () => {
    const { clock, tab } = open(scenarios.reconnect, 'delta')
    const states = [tab.connection()]
    while (clock.position() < scenarios.reconnect.records.length)
      states.push((clock.step(), tab.connection()))
    expect(states.filter((state, index) => state !== states[index - 1])).toEqual([
      'live',
      'reconnecting',
      'live',
    ])
  })

  it('takes the actions that the script has room for, and refuses the rest', async () => {
    const { clock, tab, actions } = open(scenarios.approvalDenied)
    tab.send('My own words')
    await expect.poll(tab.lines).toEqual(['user: My own words'])
    await expect(tab.respond({ approved: false })).rejects.toThrow('no answer here')
    clock.until('run-end')
    await expect(tab.respond({ approved: true })).rejects.toThrow('the call is denied')
    await tab.respond({ approved: false })
    await tab.cancel()
    await expect.poll(tab.outcomes).toEqual(['cancelled'])
    tab.send('More')
    await expect.poll(tab.chips).toEqual(['More failed'])
    expect(actions.map(({ type }) => type).join()).toBe('send,respond,respond,respond,cancel,send')
  })

  it('plays an exported log without sending its messages again', async () => {
    const { tab: live } = await serveAex({ agent: scenarios.comparison.agent })
    const tab = live()
    tab.send('Which cache?')
    await expect.poll(() => tab.timeline().cost.status).toBe('settled')
    const log = recording(JSON.parse(JSON.stringify(tab.records())), aex)
    const { clock, tab: viewer, actions } = open(log)
    while (clock.position() < log.records.length) {
      clock.step()
      if (clock.position() < 6) await expect.poll(viewer.lines).toEqual(lines(log.timeline(clock.position())))
    }
    await expect.poll(viewer.timeline).toEqual(tab.timeline())
    expect(actions).toEqual([])
  })
})

describe('over the wire', () => {
  /** Does what the scenario's user does, each time at the point where the script has it. */
  async function act(story: Scenario, transport: Transport, sessionId: string) {
    const tab = openTab(transport, sessionId)
    const said = (all: string[]) => all.filter((line) => !/^(notice|reasoning)/.test(line))
    const reach = (position: number) => {
      const timeline = story.timeline(position)
      return expect
        .poll(() => [said(tab.lines()), tab.outcomes()])
        .toEqual([said(lines(timeline)), outcomes(timeline)])
    }
    let position = 0
    for (const step of story.steps) {
      if (step.type !== 'user' && step.type !== 'answer') continue
      position = story.positionOf(step.type === 'user' ? 'prompt' : 'approval-answer', position)
      await reach(position - 1)
      if (step.type === 'user') tab.send(step.text)
      else if (step.type === 'answer') await tab.respond({ approved: step.approved, reason: step.reason })
    }
    await reach(Infinity)
  }

  // The others need what one of the two backends lacks.
  const both = [
    'firstPrompt',
    'codingRun',
    'parallelTools',
    'toolFailure',
    'approvalGiven',
    'compaction',
    'failed',
    'hardMarkdown',
    'cjk',
    'reconnect',
    'reasoning',
  ] as const

  it.each([...both, 'report', 'timedOut', 'suspended'] as const)(
    'aex tells %s as memory does',
    async (name) => {
      const { transport, id } = await serveAex({ agent: scenarios[name].agent })
      await act(scenarios[name], transport, id)
    },
  )

  it.each([...both, 'approvalDenied', 'limitReached'] as const)(
    'nah tells %s as memory does',
    async (name) => {
      const { url } = await serve({ agent: scenarios[name].agent })
      await act(scenarios[name], nahTransport({ url: `${url}/nah` }), 'a')
    },
  )

  it.each(['cancelled', 'interrupted'] as const)('waits for the cancel in %s', async (name) => {
    const story = scenarios[name]
    const before = lines(story.timeline(story.positionOf('run-end') - 1))
    const tab = (await serveAex({ agent: story.agent })).tab()
    tab.send(before[0]!.replace('user: ', ''))
    await expect.poll(tab.lines).toEqual(before)
    expect(tab.outcomes()).toEqual(['running'])
    await tab.cancel()
    await expect.poll(tab.outcomes).toEqual(['cancelled'])
    expect(tab.lines()).toEqual(lines(story.timeline()))
  })
})
