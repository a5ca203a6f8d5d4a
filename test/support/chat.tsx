import { Chat, type ChatProps, TurnlineProvider } from 'turnline'
import type { Connection, SessionLink, Transport } from 'turnline/core'
import type { Moment, Recording } from 'turnline/testing'
import { cost, createGate, play, recording, say, scenario, user } from 'turnline/testing'
import { page, userEvent } from 'vitest/browser'
import { frames, render } from './render.tsx'

/** A clock never opens a gate, so one serves every test. */
export const gate = createGate()
export const bash = { name: 'bash', input: { command: 'ls' }, output: 'ok' }

/** Plays session "a", and leaves the others empty. A connection can only send and cancel, unless given more. */
export function backend(source: Recording = scenario(user('Hello')), methods?: Partial<Connection>) {
  const playback = play(source)
  const links: SessionLink[] = []
  const calls: string[] = []
  const transport: Transport = {
    dialect: source.dialect,
    connect(link) {
      links.push(link)
      const played = (link.sessionId === 'a' ? playback : play(scenario())).transport.connect(link)
      return {
        send: (message) => (calls.push(`${link.sessionId} send ${message.text}`), played.send(message)),
        cancel: () => (calls.push(`${link.sessionId} cancel`), played.cancel!()),
        ...methods,
      }
    },
  }
  return { transport, clock: playback.clock, links, calls }
}

type Options = ChatProps & { methods?: Partial<Connection>; extra?: Partial<Transport> }

/** A `<Chat>` on session "a", before anything has been played. */
export function chat(source?: Recording, { methods, extra, ...props }: Options = {}) {
  const served = backend(source, methods)
  const transport = { ...served.transport, ...extra }
  const tree = (more?: ChatProps, key = 0) => (
    <TurnlineProvider key={key} transport={transport} scope="user">
      <Chat sessionId="a" {...props} {...more} />
    </TurnlineProvider>
  )
  const view = render(tree())
  let reloads = 0
  const box = () => view.find('textarea') as HTMLTextAreaElement
  return {
    ...served,
    ...view,
    box,
    scroller: () => view.find('.tl-timeline'),
    update: (more: ChatProps) => view.rerender(tree(more, reloads)),
    /** A new provider has nothing but what was stored. */
    reload: () => view.rerender(tree({}, ++reloads)),
    until: (moment: Moment) => (served.clock.until(moment), frames(3)),
    finish: () => (served.clock.finish(), frames(3)),
    async type(keys: string) {
      box().focus()
      await userEvent.keyboard(keys)
    },
    chips: () =>
      [...view.container.querySelectorAll<HTMLElement>('.tl-pending')].map(
        (chip) => `${chip.firstChild?.textContent} ${chip.dataset.phase}`,
      ),
  }
}

export const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true })

export const turns = (count: number, answer = (index: number) => `Answer ${index}`) =>
  Array.from({ length: count }, (_, index) => [
    user(`Question ${index}`),
    say(answer(index)),
    cost(0.01),
  ]).flat()

/** For holds as aex reports them, with no word of which call is held. */
export const without = ({ records, dialect }: Recording, ...types: string[]) =>
  recording(
    records.filter((record) => !types.includes((record as { type: string }).type)),
    dialect,
  )
