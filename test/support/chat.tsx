import { Chat, type ChatProps, TurnlineProvider } from 'turnline'
import type { Transport } from 'turnline/core'
import { page, userEvent } from 'vitest/browser'
import { finish, manualTransport, prompt, start, text } from './manual.ts'
import { frames, render } from './render.tsx'

/** A `<Chat>` on session "a", with a transport that the test drives. */
export function chat(
  props: ChatProps = {},
  connection?: Parameters<typeof manualTransport>[0],
  extra: Partial<Transport> = {},
) {
  const backend = manualTransport(connection)
  const transport = { ...backend.transport, ...extra }
  const tree = (more?: ChatProps, key = 0) => (
    <TurnlineProvider key={key} transport={transport}>
      <Chat sessionId="a" {...props} {...more} />
    </TurnlineProvider>
  )
  const view = render(tree())
  let reloads = 0
  const box = () => view.find('textarea') as HTMLTextAreaElement
  return {
    ...backend,
    ...view,
    box,
    scroller: () => view.find('.tl-timeline'),
    update: (more: ChatProps) => view.rerender(tree(more, reloads)),
    /** A new provider has nothing but what was stored. */
    reload: () => view.rerender(tree({}, ++reloads)),
    async feed(...records: unknown[]) {
      backend.push('a', ...records)
      await frames(3)
    },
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
    prompt(`Question ${index}`),
    start,
    text(answer(index)),
    finish(),
  ]).flat()
