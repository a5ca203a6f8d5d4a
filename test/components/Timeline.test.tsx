import { Timeline, type ToolRendererProps, TurnlineProvider, useSessionEvents } from 'turnline'
import { compact, play, say, scenario, tools, user } from 'turnline/testing'
import { expect, it } from 'vitest'
import { bash, gate } from '../support/chat.tsx'
import { frames, render } from '../support/render.tsx'

it('renders only a token’s own row, even with inline objects and handlers', async () => {
  const first = [user('Hi'), say('One'), tools(bash), compact()]
  const second = [user('Again'), tools({ name: 'read' }), say('Two', gate, ' more')]
  const { transport, clock } = play(scenario(first, second))
  const reads = new Set<string>()
  const watched = new WeakMap<object, object>()
  let cards = 0
  function Bash({ call }: ToolRendererProps<{ command: string }>) {
    cards++
    return call.input.command
  }
  const outOf = (used: string) => used
  function Page() {
    const { timeline } = useSessionEvents('a')
    // A row cannot render without reading its item's content.
    const items = timeline.items.map((item) => {
      const get = (_: object, key: string) => (
        ['text', 'output', 'notice'].includes(key) && reads.add(item.id),
        Reflect.get(item, key)
      )
      if (!watched.has(item)) watched.set(item, new Proxy(item, { get }))
      return watched.get(item) as typeof item
    })
    return (
      <Timeline
        timeline={{ ...timeline, items }}
        tools={{ bash: Bash }}
        labels={{ outOf }}
        onRetry={() => {}}
        onRespond={() => {}}
        onResend={() => {}}
        onReplace={() => {}}
      />
    )
  }
  const view = render(
    <TurnlineProvider transport={transport}>
      <Page />
    </TurnlineProvider>,
  )
  clock.until(gate)
  await expect.poll(view.text).toContain('Two')
  expect([reads.size, cards]).toEqual([7, 1])
  reads.clear()
  clock.step()
  await frames()
  expect(view.text()).toContain('Two more')
  expect([[...reads], cards]).toEqual([['turn-2:text:0'], 1])
})
