import { Chat, clearDrafts, TurnlineProvider } from 'turnline'
import { agUiTransport } from 'turnline/ag-ui'
import { describe, expect, it } from 'vitest'
import { page, userEvent } from 'vitest/browser'
import { button } from '../support/chat.tsx'
import { render } from '../support/render.tsx'

const editBox = page.getByRole('textbox', { name: 'Edit this message' })

/** Every chat has the same history, with the same ids, so that an edit which strayed would show. */
async function editing(turns = 1) {
  const saved = new Map<string, unknown>()
  const messages = Array.from({ length: turns }, (_, index) => [
    { id: `u${index}`, role: 'user', content: 'One' },
    { id: `a${index}`, role: 'assistant', content: 'Answer' },
  ]).flat()
  const events = [
    { type: 'RUN_STARTED', threadId: 't', runId: 'r' },
    { type: 'TEXT_MESSAGE_CHUNK', messageId: 'again', delta: 'Again' },
    { type: 'RUN_FINISHED', threadId: 't', runId: 'r' },
  ]
  const stream = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('')
  const direct = agUiTransport({
    url: '/agent',
    load: async (id) => ({ messages: saved.get(id) ?? messages }) as never,
    save: async (conversation) => saved.set(conversation.sessionId, conversation.messages),
    fetch: async () => new Response(stream, { headers: { 'content-type': 'text/event-stream' } }),
  })
  const signals: AbortSignal[] = []
  const transport: typeof direct = {
    ...direct,
    connect(link) {
      signals.push(link.signal)
      return direct.connect(link)
    },
  }
  const tree = ({ id = 'a', scope = 'first', key = '' }) => (
    <TurnlineProvider transport={transport} scope={scope}>
      <Chat key={key} sessionId={id} />
    </TurnlineProvider>
  )
  const view = render(tree({}))
  await button('Edit this message').last().click()
  await userEvent.keyboard(' more')
  return {
    ...view,
    firstIsClosed: () => signals[0]?.aborted,
    show: (props: Parameters<typeof tree>[0]) => view.rerender(tree(props)),
    /** Each prompt's words, in brackets if its edit box is open. */
    prompts: () =>
      [...view.container.querySelectorAll('.tl-row :is(.tl-bubble, textarea)')].map((found) =>
        found instanceof HTMLTextAreaElement ? `[${found.value}]` : found.textContent,
      ),
  }
}

describe('an open edit box', () => {
  it.each(['', 'b'])(
    'keeps its words through a switch of chat, until it is cancelled (key "%s")',
    async (key) => {
      const view = await editing()
      view.show({ id: 'b', key })
      await expect.poll(view.prompts).toEqual(['One'])
      view.show({})
      await expect.poll(view.prompts).toEqual(['[One more]'])
      await button('Cancel').click()
      view.show({ id: 'b', key })
      view.show({})
      await expect.poll(view.prompts).toEqual(['One'])
    },
  )

  it('stays with its version, and is gone once it is sent or that version is deleted', async () => {
    const view = await editing()
    await userEvent.keyboard('{Enter}')
    await expect.poll(() => view.texts('.tl-text')).toEqual(['Again'])
    await button('Edit this message').click()
    await editBox.fill('Two')
    await button('Previous version').click()
    await expect.poll(view.prompts).toEqual(['One'])
    await button('Edit this message').click()
    await button('Next version').click()
    await expect.poll(view.prompts).toEqual(['[Two]'])
    await button('Previous version').click()
    await expect.poll(view.prompts).toEqual(['[One]'])
    await button('Delete this version').click()
    await button('Delete').click()
    await expect.poll(() => view.texts('.tl-versions')).toEqual([])
    expect(view.prompts()).toEqual(['[Two]'])
  })

  it('does not pass to a version with the same words, even when its own is deleted', async () => {
    const view = await editing()
    await button('Regenerate').click()
    await expect.poll(() => view.texts('.tl-text')).toEqual(['Again'])
    expect(view.prompts()).toEqual(['One'])
    await button('Previous version').click()
    await expect.poll(view.prompts).toEqual(['[One more]'])
    await button('Delete this version').click()
    await button('Delete').click()
    await expect.poll(() => [view.texts('.tl-versions'), view.prompts()]).toEqual([[], ['One']])
  })

  it('finds its prompt again in a chat that was closed, and is stored as messages alone', async () => {
    const view = await editing()
    await userEvent.keyboard('{Enter}')
    await expect.poll(() => view.texts('.tl-text')).toEqual(['Again'])
    await button('Edit this message').click()
    await editBox.fill('Two')
    view.show({ id: 'b' })
    await expect.poll(view.firstIsClosed).toBe(true)
    view.show({})
    await expect.poll(view.prompts).toEqual(['[Two]'])
  })

  it('keeps its words while it is scrolled out of the window', async () => {
    const view = await editing(140)
    const scroller = view.find('.tl-timeline')
    scroller.focus()
    scroller.dispatchEvent(new WheelEvent('wheel', { deltaY: -100 }))
    scroller.scrollTop = 0
    await expect.poll(view.prompts).not.toContain('[One more]')
    await button('Jump to latest').click()
    await expect.poll(view.prompts).toContain('[One more]')
  })

  it.each(['scope', 'clearDrafts'])('is dropped when the user changes, by %s', async (how) => {
    const view = await editing()
    if (how === 'scope') view.show({ scope: 'second' })
    else clearDrafts()
    await expect.poll(view.prompts).toEqual(['One'])
    view.show({})
    await expect.poll(view.prompts).toEqual(['One'])
  })
})
