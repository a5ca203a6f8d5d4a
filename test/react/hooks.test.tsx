import { QueryClient, QueryClientProvider } from '@tanstack/react-query'
import { StrictMode, useEffect } from 'react'
import { type TurnControls, TurnlineProvider, useSessionEvents, useTurn } from 'turnline'
import { TurnlineError } from 'turnline/core'
import { expect, it, onTestFinished, vi } from 'vitest'
import { finish, manualTransport, start, text } from '../support/manual.ts'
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
  const { transport, links, calls } = manualTransport()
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
  const { transport, calls, push } = manualTransport()
  const { Probe, seen, turn } = probe()
  const page = (id: string) => (
    <TurnlineProvider transport={transport}>
      <Probe id={id} />
    </TurnlineProvider>
  )
  const view = render(page('a'))
  push('a', start, text('secret'))
  await expect.poll(view.text).toBe('a: text: secret▍')
  view.rerender(page('b'))
  push('a', text(' more'))
  expect(await turn.cancel()).toBe(true)
  await frames()
  expect(new Set(seen.filter((shown) => shown.startsWith('b')))).toEqual(new Set(['b: ']))
  expect(calls).toEqual(['b cancel'])
})

it('closes connections and forgets everything when the scope changes', async () => {
  const { transport, links, push } = manualTransport()
  const { Probe } = probe()
  const page = (scope: string) => (
    <TurnlineProvider transport={transport} scope={scope}>
      <Probe id="a" />
    </TurnlineProvider>
  )
  const view = render(page('first user'))
  push('a', text('secret'))
  await expect.poll(view.text).toContain('secret')
  view.rerender(page('second user'))
  expect(view.text()).toBe('a: ')
  await expect.poll(() => links.map((link) => link.signal.aborted)).toEqual([true, false])
})

it('takes 2,000 deltas, one per microtask, into a slow row with one render per frame', async () => {
  const { transport, push } = manualTransport()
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
  for (let count = 0; count < 2000; count++) await Promise.resolve().then(() => push('a', text('x')))
  expect(view.text()).toBe('')
  await expect.poll(view.text).toBe(`text: ${'x'.repeat(2000)}▍`)
  expect(renders).toBe(1)
})

it('ends a turn in a hidden tab, where frames never fire', async () => {
  const hidden = vi.spyOn(window, 'requestAnimationFrame').mockReturnValue(0)
  onTestFinished(() => hidden.mockRestore())
  const { transport, push } = manualTransport()
  const { Probe } = probe()
  const view = render(
    <TurnlineProvider transport={transport}>
      <Probe id="a" />
    </TurnlineProvider>,
  )
  push('a', start, text('All here'), finish())
  await expect.poll(view.text).toBe('a: text: All here')
})

it('does not render a slice or the turn controls again for a token', async () => {
  const { transport, push } = manualTransport()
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
  push('a', start, text('a'))
  await expect.poll(view.text).toBe('1 running')
  renders = 0
  push('a', text('b'))
  await frames()
  expect(renders).toBe(0)
})

it('gives a refused send and a refused command as typed errors, and keeps the text', async () => {
  const refuse = () => Promise.reject(new TurnlineError('forbidden', 'Not yours', { status: 403 }))
  const { transport } = manualTransport(() => ({ send: refuse, cancel: refuse }))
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
