import { type ReactNode, StrictMode, useEffect, useState } from 'react'
import {
  Chat,
  SessionList,
  TurnlineProvider,
  useNewChat,
  useSessionEvents,
  useSessions,
  useTurn,
} from 'turnline'
import { localRecord, type Transport } from 'turnline/core'
import { nah } from 'turnline/nah'
import { describe, expect, it } from 'vitest'
import { page, userEvent } from 'vitest/browser'
import { chips, lines } from '../support/records.ts'
import { frames, render } from '../support/render.tsx'

/** Sessions open only when the test says so. Each message is answered at once. */
function slowToOpen() {
  const waiting: ((fails: boolean) => void)[] = []
  const sent: string[] = []
  let count = 0
  const transport: Transport = {
    dialect: nah,
    open: () =>
      new Promise((resolve, reject) =>
        waiting.push((fails) => (fails ? reject(new Error('Down.')) : resolve(`s${++count}`))),
      ),
    connect(link) {
      link.setState('live')
      return {
        async send({ id, text }) {
          sent.push(`${link.sessionId}: ${text}`)
          link.append([
            localRecord('prompt', { text, pendingId: id }),
            { type: 'finish', reason: 'completed' },
          ])
        },
      }
    },
  }
  async function openAll({ fails = false } = {}) {
    await frames()
    for (const open of waiting.splice(0)) open(fails)
  }
  const app = (children: ReactNode) => (
    <StrictMode>
      <TurnlineProvider transport={transport}>{children}</TurnlineProvider>
    </StrictMode>
  )
  return { sent, openAll, app }
}

function WithHooks({ apart }: { apart: boolean }) {
  const [id, setId] = useState<string>()
  const own = useNewChat(id)
  const session = apart ? own : id
  const { timeline } = useSessionEvents(session)
  const { send } = useTurn(session, { onSessionOpen: setId })
  return (
    <section>
      {[...lines(timeline), ...chips(timeline)].map((line) => (
        <p className="tl-bubble" key={line}>
          {line.replace('user: ', '')}
        </p>
      ))}
      <input onKeyDown={(event) => event.key === 'Enter' && send(event.currentTarget.value)} />
    </section>
  )
}

async function type(box: number, text: string) {
  await page.getByRole('textbox').nth(box).fill(text)
  await userEvent.keyboard('{Enter}')
}

describe.each([
  ['<Chat>', () => <Chat />],
  ['the hooks', () => <WithHooks apart={false} />],
  ['the hooks with useNewChat', () => <WithHooks apart />],
])('with %s', (_, NewChat) => {
  it('opens a session for each of two new chats', async () => {
    const { sent, openAll, app } = slowToOpen()
    const view = render(app([<NewChat key="a" />, <NewChat key="b" />]))
    await type(0, 'Left')
    await type(1, 'Right')
    await openAll()
    await expect.poll(() => sent).toEqual(['s1: Left', 's2: Right'])
    await expect.poll(() => view.texts('.tl-bubble')).toEqual(['Left', 'Right'])
  })

  it.each(['a new key', 'the session list'])(
    'starts afresh by %s while the first is still opening',
    async (way) => {
      const { sent, openAll, app } = slowToOpen()
      const Sidebar = () => <SessionList {...useSessions()} />
      const view = render(app([<Sidebar key="list" />, <NewChat key="first" />]))
      await type(0, 'First')
      if (way === 'a new key') view.rerender(app([<Sidebar key="list" />, <NewChat key="second" />]))
      else await page.getByRole('button', { name: 'New chat' }).click()
      await expect.poll(view.text).not.toContain('First')
      await type(0, 'Second')
      await openAll()
      await expect.poll(() => sent).toEqual(['s1: First', 's2: Second'])
      await expect.poll(() => view.texts('.tl-bubble')).toEqual(['Second'])
    },
  )
})

it('keeps the drafts of two new chats apart, through a reload', async () => {
  const chats = [<Chat key="a" />, <Chat key="b" />]
  const view = render(slowToOpen().app(chats))
  await page.getByRole('textbox').nth(1).fill('Only right')
  view.rerender(slowToOpen().app(chats))
  const drafts = () => [...view.container.querySelectorAll('textarea')].map(({ value }) => value)
  await expect.poll(drafts).toEqual(['', 'Only right'])
})

it('shows in a new <Chat> what another hook sends on mount', async () => {
  const { openAll, app } = slowToOpen()
  function Greeter() {
    const { send } = useTurn(undefined)
    useEffect(() => send('Hello', { key: 'greeting' }), [send])
    return null
  }
  const view = render(app([<Greeter key="a" />, <Chat key="b" />]))
  await openAll()
  await expect.poll(() => view.texts('.tl-bubble')).toEqual(['Hello'])
})

it.each([true, false])(
  'loses nothing when a chat that was left while opening settles (fails: %s)',
  async (fails) => {
    const { openAll, app } = slowToOpen()
    const view = render(app(<Chat key="first" />))
    await type(0, 'First')
    view.rerender(app(<Chat key="second" />))
    await page.getByRole('textbox').fill('A draft')
    await openAll({ fails })
    await frames()
    const shown = () => [view.container.querySelector('textarea')?.value, view.text().includes('First')]
    await expect.poll(shown).toEqual(['A draft', fails])
    view.rerender(slowToOpen().app(<Chat key="reloaded" />))
    await expect.poll(shown).toEqual(['A draft', fails])
  },
)
