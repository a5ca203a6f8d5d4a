import {
  Chat,
  clearDrafts,
  SessionList,
  TurnlineProvider,
  type TurnlineProviderProps,
  useSessions,
} from 'turnline'
import { createSessions, type DraftStorage, localRecord, type Transport, TurnlineError } from 'turnline/core'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { userEvent } from 'vitest/browser'
import { backend, button, chat } from '../support/chat.tsx'
import { frames, render } from '../support/render.tsx'

const never = () => new Promise<never>(() => {})
const asksBeforeLeaving = () => !dispatchEvent(new Event('beforeunload', { cancelable: true }))

function createStorage(): DraftStorage & { readonly items: Map<string, string> } {
  const items = new Map<string, string>()
  return {
    items,
    getItem: (name) => items.get(name) ?? null,
    setItem: (name, value) => void items.set(name, value),
    removeItem: (name) => void items.delete(name),
  }
}

describe('a provider', () => {
  async function withDraft(props: Partial<TurnlineProviderProps>) {
    const { transport, links } = backend()
    const tree = (key: string, more?: Partial<TurnlineProviderProps>) => (
      <TurnlineProvider key={key} transport={transport} {...props} {...more}>
        <Chat sessionId="a" />
      </TurnlineProvider>
    )
    const view = render(tree('first'))
    await userEvent.fill(view.find('textarea'), 'Private')
    return { ...view, tree, links, draft: () => (view.find('textarea') as HTMLTextAreaElement).value }
  }

  it.each([
    { from: 'ann', to: 'ann', draft: 'Private', reason: 'signal is aborted without reason' },
    { from: 'ann', to: 'bob', draft: '', reason: 'The session was closed.' },
    { from: '', to: '', draft: '', reason: 'The session was closed.' },
  ])('that is remounted from "$from" to "$to" shows "$draft"', async ({ from, to, draft, reason }) => {
    const view = await withDraft({ scope: from })
    view.rerender(view.tree('second', { scope: to }))
    expect(view.draft()).toBe(draft)
    await expect.poll(() => view.links[0]!.signal.reason?.message).toBe(reason)
  })

  it('with no scope keeps its draft for a new transport, and erases it when it unmounts', async () => {
    const view = await withDraft({})
    view.rerender(view.tree('first', { transport: backend().transport }))
    await frames()
    expect([view.draft(), sessionStorage.length]).toEqual(['Private', 1])
    view.rerender(null)
    await expect.poll(() => sessionStorage.length).toBe(0)
    view.rerender(view.tree('first'))
    expect(view.draft()).toBe('')
  })

  it('stores nothing with `storage={false}`', async () => {
    const view = await withDraft({ scope: 'ann', storage: false })
    expect([localStorage.length, sessionStorage.length, view.links[0]!.database]).toEqual([0, 0, undefined])
  })

  it('has its own storage cleared, even once it has unmounted', async () => {
    const storage = createStorage()
    const view = await withDraft({ scope: 'ann', storage })
    view.rerender(null)
    expect([[...storage.items.values()].join(), localStorage.length]).toEqual([
      expect.stringContaining('Private'),
      0,
    ])
    clearDrafts()
    expect(storage.items.size).toBe(0)
  })
})

it('keeps the words of two tabs that typed before either heard of the other', () => {
  const storage = createStorage()
  const tabs = ['One', 'Two'].map((text) => {
    const sessions = createSessions(backend().transport, { scope: 'ann', storage })
    onTestFinished(() => sessions.close())
    sessions.subscribe('a', () => {})
    return { text, store: sessions.get('a') }
  })
  for (const { store, text } of tabs) store.setDraft(text)
  dispatchEvent(new StorageEvent('storage'))
  expect(tabs.map(({ store }) => store.getDraft())).toEqual(['One\n\nTwo', 'One\n\nTwo'])
})

it('has each key once when two tabs keep typing over each other', () => {
  const storage = createStorage()
  const [first, second] = [1, 2].map(() => {
    const sessions = createSessions(backend().transport, { scope: 'ann', storage })
    onTestFinished(() => sessions.close())
    sessions.subscribe('a', () => {})
    return sessions.get('a')
  })
  first!.setDraft('Start ')
  for (const keys of ['a1', 'b2', 'c3']) {
    dispatchEvent(new StorageEvent('storage'))
    first!.setDraft(first!.getDraft() + keys[0])
    second!.setDraft(second!.getDraft() + keys[1])
  }
  dispatchEvent(new StorageEvent('storage'))
  expect([first!.getDraft(), second!.getDraft()]).toEqual(['Start 1a2b3c', 'Start 1a2b3c'])
})

it('does not bring a restored message back once the history has discarded it', async () => {
  const send = vi.fn(never)
  const view = chat(undefined, { methods: { send }, extra: { idempotent: true } })
  await view.type('Once{Enter}')
  await expect.poll(() => send).toHaveBeenCalledOnce()
  const [[name, item]] = Object.entries(localStorage) as [[string, string]]
  view.reload()
  view.links[1]!.append([localRecord('discard', { id: JSON.parse(item).record.message.id })])
  await expect.poll(() => [view.chips(), localStorage.length]).toEqual([[], 0])
  // A slower tab writes it again.
  localStorage.setItem(name, item)
  dispatchEvent(new StorageEvent('storage'))
  await frames()
  expect([view.chips(), localStorage.length, send.mock.calls.length]).toEqual([[], 0, 1])
})

it('opens, lists and deletes what a transport keeps in the browser, even if storage fails', async () => {
  const { transport, links } = backend()
  let ids = ['kept']
  const kept: Transport['kept'] = () => ({
    unsaved: async () => ['unsaved'],
    list: async () => ({ sessions: ids.map((id) => ({ id, title: id, status: 'idle' })) }),
    async remove(id) {
      ids = ids.filter((other) => other !== id)
      throw new Error('Blocked.')
    },
  })
  const List = () => <SessionList {...useSessions()} />
  const view = render(
    <TurnlineProvider transport={{ ...transport, kept }} scope="ann">
      <List />
    </TurnlineProvider>,
  )
  await expect
    .poll(() => [view.texts('.tl-session-title'), links.map((link) => link.sessionId)])
    .toEqual([['kept'], ['unsaved']])
  await button(/kept/).last().click()
  await button('Delete').click()
  await expect.poll(() => view.texts('.tl-session-title')).toEqual([])
  expect(view.find('[role=alert]')).toBeNull()
})

describe('Stop, while a message is on its way', () => {
  it('aborts a request whose transport does not heed that, and the next message goes out', async () => {
    const send = vi.fn((_message: unknown, _signal?: AbortSignal) => never())
    const view = chat(undefined, { methods: { send, cancel: undefined } })
    await view.type('One{Enter}')
    await expect.poll(() => send).toHaveBeenCalledOnce()
    await button('Stop').click()
    await expect.poll(view.chips).toEqual(['One undelivered'])
    expect([send.mock.calls[0]![1]?.aborted, view.text()]).toEqual([
      true,
      expect.stringContaining('may have been'),
    ])
    await view.type('Two{Enter}')
    await expect.poll(() => send).toHaveBeenCalledTimes(2)
  })

  it.each([
    ['a new chat opens', { sessionId: undefined, extra: { open: never } }],
    ['the history loads', { extra: { connect: () => ({ send: never }) } }],
  ])('leaves it to the user, as certainly not sent, while %s', async (_, options) => {
    const view = chat(undefined, options)
    await view.type('One{Enter}')
    await button('Stop').click()
    await expect.poll(view.chips).toEqual(['One undelivered'])
    expect(view.text()).not.toContain('may have been')
  })
})

it('says what is not saved without moving anything, and asks before leaving only if that would lose it', async () => {
  const view = chat()
  await frames()
  const link = view.links[0]!
  const layout = () =>
    ['.tl-timeline', 'textarea'].map((part) => view.find(part).getBoundingClientRect().toJSON())
  const before = layout()
  const shown = () => [view.find('.tl-storage').textContent, asksBeforeLeaving()]
  link.report({ unsaved: { isOverdue: false, isKept: false } })
  await expect.poll(shown).toEqual(['', true])
  link.report({ unsaved: { isOverdue: true, isKept: true } })
  await expect.poll(shown).toEqual(['Not saved yet. This browser keeps it.', false])
  link.report({ unsaved: { isOverdue: true, isKept: false } })
  link.report({ storageError: new TurnlineError('unknown', 'Full.') })
  await expect.poll(shown).toEqual(['Not saved yet. A reload loses it.', true])
  expect(layout()).toEqual(before)
  link.report({ unsaved: undefined })
  await expect.poll(shown).toEqual(['Cannot store this chat. A reload may lose it.', false])
  link.report({ storageError: undefined })
  await expect.poll(shown).toEqual(['', false])
})
