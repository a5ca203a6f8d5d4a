import { keepPreviousData, QueryClient, QueryClientProvider } from '@tanstack/react-query'
import { StrictMode, useEffect } from 'react'
import {
  clearDrafts,
  type TurnControls,
  TurnlineProvider,
  useDraft,
  useSessionEvents,
  useSessions,
  useTurn,
} from 'turnline'
import { aiSdkTransport } from 'turnline/ai-sdk'
import { localRecord, TurnlineError } from 'turnline/core'
import { approve, play, say, scenario, tools } from 'turnline/testing'
import { expect, it, onTestFinished, vi } from 'vitest'
import { backend } from '../support/chat.tsx'
import { chips, lines } from '../support/records.ts'
import { frames, render } from '../support/render.tsx'

function probe() {
  const seen: string[] = []
  const turn = {} as TurnControls
  function Probe({ id }: { id?: string }) {
    const { timeline } = useSessionEvents(id)
    Object.assign(turn, useTurn(id))
    const shown = `${id}: ${[...lines(timeline), ...chips(timeline)].join('|')}`
    seen.push(shown)
    return shown
  }
  return { Probe, seen, turn }
}

it('sends one message over one connection from a mount effect under StrictMode', async () => {
  const { transport, links, calls } = backend()
  const { Probe } = probe()
  function Greeter() {
    const { send } = useTurn('a')
    useEffect(() => send('Hello', { key: 'greeting' }), [send])
    return null
  }
  const view = render(
    <StrictMode>
      <TurnlineProvider transport={transport}>
        <Greeter />
        <Probe id="a" />
      </TurnlineProvider>
    </StrictMode>,
  )
  await expect.poll(view.text).toBe('a: user: Hello')
  expect([calls, links.map((link) => link.signal.aborted)]).toEqual([['a send Hello'], [false]])
  // A new provider has only what was stored, as after a reload.
  view.rerender(
    <TurnlineProvider transport={transport}>
      <Greeter />
    </TurnlineProvider>,
  )
  await frames()
  expect(calls).toHaveLength(1)
})

it('never shows one session under another’s id, and stops only the one on screen', async () => {
  const { transport, calls, clock } = backend(scenario(say('secret more')))
  const { Probe, seen, turn } = probe()
  const page = (id: string) => (
    <TurnlineProvider transport={transport}>
      <Probe id={id} />
    </TurnlineProvider>
  )
  const view = render(page('a'))
  clock.until('delta')
  await expect.poll(view.text).toBe('a: text: secret▍')
  view.rerender(page('b'))
  clock.step()
  expect(await turn.cancel()).toBe(true)
  await frames()
  expect(new Set(seen.filter((shown) => shown.startsWith('b')))).toEqual(new Set(['b: ']))
  expect(calls).toEqual(['b cancel'])
})

it('closes connections and forgets everything when the scope changes', async () => {
  const { transport, links, clock } = backend(scenario(say('secret')))
  const { Probe } = probe()
  const page = (scope: string) => (
    <TurnlineProvider transport={transport} scope={scope}>
      <Probe id="a" />
    </TurnlineProvider>
  )
  const view = render(page('first user'))
  clock.finish()
  await expect.poll(view.text).toContain('secret')
  // The second user's session has nothing in it.
  clock.seek(0)
  view.rerender(page('second user'))
  expect(view.text()).toBe('a: ')
  await expect.poll(() => links.map((link) => link.signal.aborted)).toEqual([true, false])
})

it('shows the next user none of the last one’s sessions, whatever the app’s query defaults', async () => {
  const client = new QueryClient({ defaultOptions: { queries: { placeholderData: keepPreviousData } } })
  const list = vi.fn(() => new Promise<never>(() => {}))
  list.mockResolvedValueOnce({ sessions: [{ id: 'a', status: 'idle', title: 'secret' }] } as never)
  const transport = { ...backend().transport, list }
  const Titles = () => useSessions().sessions?.[0]?.title ?? 'loading'
  const page = (scope: string) => (
    <QueryClientProvider client={client}>
      <TurnlineProvider transport={transport} scope={scope}>
        <Titles />
      </TurnlineProvider>
    </QueryClientProvider>
  )
  const view = render(page('first user'))
  await expect.poll(view.text).toBe('secret')
  view.rerender(page('second user'))
  expect(view.text()).toBe('loading')
})

it('takes 2,000 deltas, one per microtask, into a slow row with one render per frame', async () => {
  const { transport, clock } = play(scenario(say(...Array<string>(2000).fill('x'))), 'run-start')
  let renders = 0
  function Slow() {
    renders++
    for (const end = performance.now() + 10; performance.now() < end;);
    return lines(useSessionEvents('a').timeline)
  }
  const view = render(
    <TurnlineProvider transport={transport}>
      <Slow />
    </TurnlineProvider>,
  )
  await frames()
  renders = 0
  for (let count = 0; count < 2000; count++) await Promise.resolve().then(() => clock.step())
  expect(view.text()).toBe('')
  await expect.poll(view.text).toBe(`text: ${'x'.repeat(2000)}▍`)
  expect(renders).toBe(1)
})

it('ends a turn in a hidden tab, where frames never fire', async () => {
  const hidden = vi.spyOn(window, 'requestAnimationFrame').mockReturnValue(0)
  onTestFinished(() => hidden.mockRestore())
  const { transport, clock } = play(scenario(say('All here')))
  const { Probe } = probe()
  const view = render(
    <TurnlineProvider transport={transport}>
      <Probe id="a" />
    </TurnlineProvider>,
  )
  clock.finish()
  await expect.poll(view.text).toBe('a: text: All here')
})

it('does not render a slice or the turn controls again for a token', async () => {
  const { transport, clock } = play(scenario(say('a', 'b')))
  let renders = 0
  function Status() {
    renders++
    const ids = useSessionEvents('a', { select: ({ timeline }) => timeline.items.map((item) => item.id) })
    return `${ids.length} ${useTurn('a').status}`
  }
  const view = render(
    <TurnlineProvider transport={transport}>
      <Status />
    </TurnlineProvider>,
  )
  clock.until('delta')
  await expect.poll(view.text).toBe('1 running')
  renders = 0
  clock.until('delta')
  await frames()
  expect(renders).toBe(0)
})

it('gives a refused send and a refused command as typed errors, and keeps the text', async () => {
  const refuse = () => Promise.reject(new TurnlineError('forbidden', 'Not yours', { status: 403 }))
  const { transport } = backend(undefined, { send: refuse, cancel: refuse })
  const { Probe, turn } = probe()
  const client = new QueryClient({ defaultOptions: { mutations: { retry: 5, throwOnError: true } } })
  const page = (id: string) => (
    <QueryClientProvider client={client}>
      <TurnlineProvider transport={transport}>
        <Probe id={id} />
      </TurnlineProvider>
    </QueryClientProvider>
  )
  const view = render(page('a'))
  turn.send('plan A')
  await expect.poll(view.text).toBe('a: plan A failed')
  expect(turn.error).toBeInstanceOf(TurnlineError)
  view.rerender(page('b'))
  expect(turn.error).toBeUndefined()
  expect(await turn.cancel()).toBe(false)
  await expect.poll(() => turn.error).toMatchObject({ code: 'forbidden', status: 403 })
  expect(client.getMutationCache().getAll()).toHaveLength(1)
  view.rerender(page('c'))
  await expect.poll(() => turn.error).toBeUndefined()
})

it('takes a selector that makes new lists and objects, and renders only when a call changes', async () => {
  const { transport, clock } = backend(
    scenario(tools({ name: 'ls', output: 'ok' }), say('one two three four')),
  )
  let renders = 0
  function Calls() {
    const { calls } = useSessionEvents('a', {
      select: ({ timeline }) => ({ calls: timeline.items.filter((item) => item.kind === 'tool') }),
    })
    renders++
    return calls.map(({ status }) => status).join()
  }
  function Deep() {
    const slice = useSessionEvents('a', {
      select: ({ timeline }) => ({ a: { b: timeline.items.map(({ kind }) => ({ kind })) }, now: new Date() }),
    })
    return ` ${slice.a.b.length}`
  }
  const view = render(
    <TurnlineProvider transport={transport}>
      <Calls />
      <Deep />
    </TurnlineProvider>,
  )
  clock.until('tool-result')
  await expect.poll(view.text).toBe('succeeded 1')
  const before = renders
  clock.finish()
  await expect.poll(view.text).toBe('succeeded 2')
  expect(renders).toBe(before)
})

it('shows the initial records of 40 sessions at once', async () => {
  const transport = { ...backend().transport, connect: () => ({ send: async () => {} }) }
  const ids = Array.from({ length: 40 }, (_, index) => `s${index}`)
  function Seeded({ id }: { id: string }) {
    const { timeline } = useSessionEvents(id, { initialRecords: [localRecord('prompt', { text: id })] })
    return <p>{lines(timeline)}</p>
  }
  const view = render(
    <TurnlineProvider transport={transport}>
      {ids.map((id) => (
        <Seeded key={id} id={id} />
      ))}
    </TurnlineProvider>,
  )
  await frames()
  expect(view.texts('p')).toEqual(ids.map((id) => `user: ${id}`))
})

it.each(['scope', 'clearDrafts'])('saves nothing of a run once its user has gone, by %s', async (way) => {
  const save = vi.fn()
  const body = new ReadableStream({
    start: (stream) =>
      stream.enqueue(new TextEncoder().encode('data: {"type":"text-delta","id":"0","delta":"Half"}\n\n')),
  })
  const fetch = async () => new Response(body, { headers: { 'content-type': 'text/event-stream' } })
  const transport = aiSdkTransport({ fetch, save })
  const { Probe, turn } = probe()
  const page = (scope: string) => (
    <TurnlineProvider transport={transport} scope={scope}>
      <Probe id="a" />
    </TurnlineProvider>
  )
  const view = render(page('first'))
  turn.send('Private')
  await expect.poll(view.text).toContain('Half')
  save.mockClear()
  if (way === 'scope') view.rerender(page('second'))
  else clearDrafts()
  await expect.poll(view.text).toBe('a: ')
  await frames(3)
  expect(save).not.toHaveBeenCalled()
})

it('takes up no run after `clearDrafts`, until the user acts', async () => {
  const half = new TextEncoder().encode('data: {"type":"text-delta","id":"0","delta":"Half"}\n\n')
  const fetch = vi.fn(async () => {
    const body = new ReadableStream({ start: (stream) => stream.enqueue(half) })
    return new Response(body, { headers: { 'content-type': 'text/event-stream' } })
  })
  const save = vi.fn()
  const load = async () => [
    { id: 'u', role: 'user' as const, parts: [{ type: 'text' as const, text: 'Private' }] },
  ]
  const { Probe, turn } = probe()
  const view = render(
    <TurnlineProvider transport={aiSdkTransport({ fetch, load, save, resume: true })} scope="ann">
      <Probe id="a" />
    </TurnlineProvider>,
  )
  await expect.poll(view.text).toContain('Half')
  clearDrafts()
  fetch.mockClear()
  save.mockClear()
  await expect.poll(view.text).toBe('a: user: Private')
  await frames(10)
  expect([fetch.mock.calls, save.mock.calls]).toEqual([[], []])
  turn.reconnect()
  await expect.poll(view.text).toContain('Half')
})

it('clears drafts from localStorage too', async () => {
  function Draft() {
    const [draft, setDraft] = useDraft('a')
    return <button onClick={() => setDraft('Private')}>{draft}</button>
  }
  const view = render(
    <TurnlineProvider transport={backend().transport} storage={localStorage}>
      <Draft />
    </TurnlineProvider>,
  )
  view.find('button').click()
  await expect.poll(view.text).toBe('Private')
  clearDrafts()
  await expect.poll(view.text).toBe('')
  expect(JSON.stringify(localStorage)).not.toContain('Private')
})

it('still says that an answer came too late once the turn has gone on', async () => {
  const source = scenario(tools({ name: 'deploy', needsApproval: true }), approve(), say('Live'))
  const { transport, clock } = backend(source, {
    async respond() {
      clock.finish()
      throw new TurnlineError('stale_hold', 'This approval is no longer waiting.')
    },
  })
  const { Probe, turn } = probe()
  const view = render(
    <TurnlineProvider transport={transport}>
      <Probe id="a" />
    </TurnlineProvider>,
  )
  clock.until('run-end')
  await expect.poll(() => turn.status).toBe('awaiting-approval')
  expect(await turn.respond({ approved: false })).toBe(false)
  await expect
    .poll(() => [view.text().includes('Live'), turn.commandError?.code])
    .toEqual([true, 'stale_hold'])
})
