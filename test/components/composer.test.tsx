import { Chat, clearDrafts, Composer, TurnlineProvider, useDraft } from 'turnline'
import { TurnlineError } from 'turnline/core'
import { cancel, say, scenario, steer, user } from 'turnline/testing'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { page, userEvent } from 'vitest/browser'
import { backend, button, chat } from '../support/chat.tsx'
import { frames, render } from '../support/render.tsx'

const refuse = () => Promise.reject(new TurnlineError('forbidden', 'Not today', { status: 403 }))
const never = () => new Promise<never>(() => {})

it.each(['a change of scope', 'clearDrafts'])(
  'does not undo into the last user’s words after %s',
  async (how) => {
    const { transport } = backend()
    const tree = (scope: string) => (
      <TurnlineProvider transport={transport} scope={scope}>
        <Chat sessionId="a" />
      </TurnlineProvider>
    )
    const view = render(tree('ann'))
    await userEvent.type(view.find('textarea'), 'Secret{Control>}a{/Control}{Backspace}')
    const timeline = view.find('.tl-timeline')
    if (how === 'clearDrafts') clearDrafts()
    else view.rerender(tree('bob'))
    await frames()
    await userEvent.type(view.find('textarea'), '{Control>}z{/Control}')
    expect(view.find('textarea')).toHaveValue('')
    // Edit boxes and question forms are in the timeline.
    expect(timeline.isConnected).toBe(false)
  },
)

describe('the composer', () => {
  it('sends on Enter, breaks the line on Shift+Enter and ignores blank text, with no provider', async () => {
    const onSend = vi.fn()
    const view = render(<Composer onSend={onSend} />)
    await userEvent.type(view.find('textarea'), ' {Enter}{Backspace}a{Shift>}{Enter}{/Shift}b{Enter}')
    expect([onSend.mock.calls, view.find('textarea').textContent]).toEqual([
      [['a\nb', { delivery: 'follow-up' }]],
      '',
    ])
  })

  it.each([{ isComposing: true }, { isComposing: false, keyCode: 229 }])(
    'does not send on the Enter that confirms a composition (%j)',
    async (init) => {
      const view = chat()
      await view.type('日本')
      view.box().dispatchEvent(new CompositionEvent('compositionend', { bubbles: true }))
      view.box().dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', bubbles: true, ...init }))
      await frames()
      expect(view.calls).toEqual([])
      await view.type('{Enter}')
      await expect.poll(() => view.calls).toEqual(['a send 日本'])
    },
  )

  it('breaks the line on a touch keyboard, and sends with the button', async () => {
    const touch = vi
      .spyOn(window, 'matchMedia')
      .mockImplementation((query) => ({ matches: query === '(pointer: coarse)' }) as MediaQueryList)
    onTestFinished(() => touch.mockRestore())
    const view = chat()
    await view.type('a{Enter}b')
    await button('Send').click()
    await expect.poll(() => view.calls).toEqual(['a send a\nb'])
  })

  it('keeps the focus and every keystroke while a reply streams, from the first message of a new chat', async () => {
    const onSessionOpen = vi.fn()
    let open!: (id: string) => void
    const extra = { open: () => new Promise<string>((resolve) => (open = resolve)) }
    const reply = scenario(user('Hello'), say('word '.repeat(4000)))
    const view = chat(reply, { sessionId: undefined, onSessionOpen, extra })
    const box = view.box()
    await view.type('Hello{Enter}still ')
    expect(view.chips()).toEqual(['Hello sending'])
    await expect.poll(() => open).toBeDefined()
    open('a')
    await expect.poll(() => view.calls).toEqual(['a send Hello'])
    const tokens = setInterval(() => view.clock.step(), 5)
    onTestFinished(() => clearInterval(tokens))
    await userEvent.keyboard('typing')
    view.update({ sessionId: 'a' })
    await userEvent.keyboard(' here')
    expect([document.activeElement, box.value, onSessionOpen.mock.calls]).toEqual([
      box,
      'still typing here',
      [['a']],
    ])
  })

  it('sends a suggested prompt from the empty state', async () => {
    const view = chat(undefined, { suggestions: ['Try this'] })
    await button('Try this').click()
    await expect.poll(() => view.texts('.tl-bubble')).toEqual(['Try this'])
    expect([view.find('.tl-empty'), document.activeElement]).toEqual([null, view.box()])
  })

  it('offers steering and following up only while a turn that can be steered runs', async () => {
    const onSteer = vi.fn(never)
    const view = chat(undefined, { methods: { steer: onSteer } })
    expect(view.find('.tl-choice')).toBeNull()
    await view.until('run-start')
    await view.type('now{Enter}')
    await page.getByRole('radio', { name: 'Send afterwards' }).click()
    await view.type('later{Enter}')
    expect([onSteer.mock.calls, view.chips()]).toMatchObject([
      [[{ text: 'now' }]],
      ['now sending', 'later queued'],
    ])
  })

  it('stops a turn, and leaves what was queued to the user', async () => {
    const view = chat(scenario(user('Go'), user('next')))
    await view.until('run-start')
    expect(view.find('.tl-choice')).toBeNull()
    await view.type('next{Enter}')
    await button('Stop').click()
    await expect.poll(view.chips).toEqual(['next undelivered'])
    await expect.element(button('Stop')).not.toBeInTheDocument()
    expect(view.calls).toEqual(['a cancel'])
    await button('Retry').click()
    await expect.poll(() => view.calls).toEqual(['a cancel', 'a send next'])
  })
})

describe('no typed word is lost', () => {
  it('keeps a rejected message to retry, edit or discard, and the next one untouched', async () => {
    const send = vi.fn(refuse)
    const view = chat(undefined, { methods: { send } })
    await view.type('plan A{Enter}also B')
    await expect.element(page.getByRole('alert')).toMatchTextContent('Not sent Not today')
    await button('Retry').click()
    await expect
      .poll(() => [send.mock.calls.length, view.chips(), view.box().value])
      .toEqual([2, ['plan A failed'], 'also B'])
    await button('Edit').click()
    expect([view.chips(), view.box().value]).toEqual([[], 'plan A\n\nalso B'])
    await view.type('{Enter}')
    await button('Discard').click()
    expect([view.chips(), localStorage.length]).toEqual([[], 0])
  })

  it('offers no way to take back what the backend has queued', async () => {
    const view = chat(scenario(steer('Shorter'), cancel()))
    await view.until('message-queued')
    expect([view.chips(), view.texts('.tl-pending button')]).toEqual([['Shorter queued'], []])
    await view.finish()
    expect(view.texts('.tl-pending button')).toEqual(['Retry', 'Edit', 'Discard'])
  })

  it('keeps drafts and chips through a switch of session and a reload', async () => {
    const view = chat(undefined, { methods: { send: refuse } })
    await view.type('unsent{Enter}draft a')
    view.update({ sessionId: 'b' })
    await view.type('draft b')
    await expect.poll(() => view.links[0]!.signal.aborted).toBe(true)
    view.update({ sessionId: 'a' })
    await expect.poll(() => [view.box().value, view.chips()]).toEqual(['draft a', ['unsent failed']])
    view.reload()
    await expect.poll(() => [view.box().value, view.chips()]).toEqual(['draft a', ['unsent failed']])
    clearDrafts()
    await expect.poll(() => [view.box().value, view.chips(), localStorage.length]).toEqual(['', [], 0])
  })

  it('does not send a restored message again where the backend has no idempotency keys', async () => {
    const send = vi.fn(never)
    const view = chat(undefined, { methods: { send } })
    await view.type('first{Enter}second{Enter}')
    await expect.poll(() => send).toHaveBeenCalled()
    view.reload()
    await expect.poll(view.chips).toEqual(['first failed', 'second undelivered'])
    expect([send.mock.calls.length, view.text()]).toEqual([
      1,
      expect.stringContaining('It may have been delivered.'),
    ])
  })

  it('shows the session that a restored first message opens', async () => {
    const open = vi.fn<() => Promise<string>>().mockImplementationOnce(never).mockResolvedValue('a')
    const view = chat(undefined, { sessionId: undefined, extra: { open, idempotent: true } })
    await view.type('Hello{Enter}')
    await expect.poll(() => open).toHaveBeenCalled()
    view.reload()
    await expect
      .poll(() => [view.texts('.tl-row .tl-bubble'), view.calls])
      .toEqual([['Hello'], ['a send Hello']])
  })

  it('lets the user take back a message that a busy session keeps refusing', async () => {
    const send = () => Promise.reject(new TurnlineError('session_busy', 'Busy'))
    const view = chat(undefined, { methods: { send } })
    await view.type('Hello{Enter}')
    await expect
      .poll(() => (view.find('.tl-pending[data-phase=queued] button')?.click(), view.box().value))
      .toBe('Hello')
  })

  it('opens the first format of what is stored', async () => {
    const message = { id: 'k', text: 'unsent', delivery: 'follow-up', phase: 'undelivered' }
    const state = {
      draft: 'half a thought',
      pending: [{ type: 'turnline.pending', v: 1, message }],
      notes: [],
    }
    sessionStorage.setItem('turnline:["user","scripted","a"]', JSON.stringify({ state, version: 1 }))
    const view = chat()
    await expect
      .poll(() => [view.box().value, view.chips()])
      .toEqual(['half a thought', ['unsent undelivered']])
  })

  it('keeps users apart, and works with storage off, full or damaged', () => {
    const { transport } = backend()
    let setDraft!: (text: string) => void
    function Draft() {
      const [draft, set] = useDraft('a')
      setDraft = set
      return draft
    }
    const full = {
      getItem: () => '{oops',
      removeItem() {},
      setItem: () => {
        throw new Error('Quota')
      },
    }
    const view = render(null)
    for (const [scope, storage] of [
      ['first', undefined],
      ['second', false],
      ['third', full],
    ] as const) {
      const tree = () => (
        <TurnlineProvider {...{ transport, scope, storage }}>
          <Draft />
        </TurnlineProvider>
      )
      view.rerender(tree())
      expect(view.text()).toBe('')
      setDraft(scope)
      view.rerender(tree())
      expect([view.text(), localStorage.length]).toEqual([scope, 1])
    }
  })
})
