import { useEffect } from 'react'
import { createRoot } from 'react-dom/client'
import { Chat, clearDrafts, TurnlineProvider } from 'turnline'
import { aiSdkTransport } from 'turnline/ai-sdk'
import { expect, it, onTestFinished } from 'vitest'
import { page, userEvent } from 'vitest/browser'
import { read } from '../../src/core/session/indexedDb.ts'

const wait = (ms: number) => new Promise((done) => setTimeout(done, ms))

it('saves and stores nothing after `clearDrafts()` in an effect of the render that removes the provider', async () => {
  const calls: string[] = []
  let stored: unknown
  const transport = aiSdkTransport({
    load: async () => stored as never,
    save(conversation) {
      calls.push('save')
      if (calls.includes('clearDrafts')) throw Object.assign(new Error('Signed out'), { status: 401 })
      stored = JSON.parse(JSON.stringify(conversation))
    },
    async fetch() {
      const body = new ReadableStream({
        start(controller) {
          const emit = (event: object) =>
            controller.enqueue(new TextEncoder().encode(`data: ${JSON.stringify(event)}\n\n`))
          emit({ type: 'start', messageId: 'm' })
          emit({ type: 'text-start', id: 't' })
          const timer = setInterval(() => emit({ type: 'text-delta', id: 't', delta: 'private ' }), 10)
          stop = () => clearInterval(timer)
        },
        cancel: () => stop(),
      })
      return new Response(body, { headers: { 'content-type': 'text/event-stream' } })
    },
  })
  let stop = () => {}
  function App({ user }: { user?: string }) {
    useEffect(() => {
      if (user) return
      clearDrafts()
      calls.push('clearDrafts')
    }, [user])
    if (!user) return <p>Sign in</p>
    return (
      <TurnlineProvider transport={transport} scope={user}>
        <Chat sessionId="s" />
      </TurnlineProvider>
    )
  }
  const root = createRoot(document.body.appendChild(document.createElement('div')))
  onTestFinished(() => (stop(), root.unmount()))
  root.render(<App user="ann" />)
  await page.getByRole('textbox').fill('My diagnosis')
  await userEvent.keyboard('{Enter}')
  await expect.poll(() => document.body.textContent).toContain('private private')
  await wait(400)
  root.render(<App />)
  await wait(1500)
  expect.soft(calls.slice(calls.indexOf('clearDrafts'))).toEqual(['clearDrafts'])
  expect((await read('ann', [])).map(({ value }) => JSON.stringify(value).slice(0, 90))).toEqual([])
})
