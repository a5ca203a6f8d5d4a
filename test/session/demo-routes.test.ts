import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { aiSdkTransport } from 'turnline/ai-sdk'
import { expect, it, onTestFinished } from 'vitest'
import { startDemo } from '../../demo/server.ts'
import { openTab } from '../support/live.ts'

const apiKey = 'not-a-real-model-key'

/** The demo on a stand-in for an OpenAI-compatible API, which answers with these deltas and then refuses the key. */
async function onStandIn(...deltas: object[]) {
  const requests: object[] = []
  const server = createServer((request, response) => {
    void json(request).then((body) => {
      requests.push({ url: request.url, authorization: request.headers.authorization, body })
      const delta = deltas.shift()
      if (!delta)
        return response.writeHead(401).end(JSON.stringify({ error: { message: `Bad key ${apiKey}` } }))
      const chunk = {
        choices: [{ delta, finish_reason: 'tool_calls' in delta ? 'tool_calls' : 'stop' }],
        usage: { prompt_tokens: 100, completion_tokens: 7 },
      }
      response.writeHead(200, { 'content-type': 'text/event-stream' })
      return response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`)
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`
  const demo = await startDemo({ files: new Map(), model: { baseUrl, name: 'stand-in', apiKey } })
  onTestFinished(() => (server.close().closeAllConnections(), demo.close()))
  const post = (path: string, body: object, headers?: HeadersInit) =>
    fetch(demo.url + path, { method: 'POST', body: JSON.stringify(body), headers })
  return { url: demo.url, baseUrl, requests, post }
}

const call = (name: string, input: object) => ({
  tool_calls: [{ index: 0, id: name, function: { name, arguments: JSON.stringify(input) } }],
})
const chat = (part: object) => ({ id: 's', messages: [{ id: 'm', role: 'user', parts: [part] }] })

it('talks to an OpenAI-compatible model with real tools, and keeps its key to itself', async () => {
  const { url, requests } = await onStandIn(call('save_note', { text: 'Milk' }), call('list_notes', {}), {
    content: 'Saved',
  })
  const view = openTab(aiSdkTransport({ url: `${url}/ai-sdk` }), 's')
  view.send('Note this', {
    files: [{ name: 'a.png', mediaType: 'image/png', url: 'data:image/png;base64,AAAA' }],
  })
  await expect.poll(view.outcomes).toEqual(['awaiting-approval'])
  await view.respond({ approved: true })
  await expect.poll(view.outcomes).toEqual(['succeeded'])
  expect(view.lines().slice(1)).toEqual([
    'save_note succeeded: Saved as note 1.',
    expect.stringMatching(/^list_notes succeeded.*Milk/s),
    'text: Saved',
  ])
  expect(view.timeline().usage).toMatchObject({ inputTokens: 300, outputTokens: 21 })
  expect(requests[0]).toMatchObject({
    url: '/v1/chat/completions',
    authorization: `Bearer ${apiKey}`,
    body: { model: 'stand-in', messages: [{ content: [{ type: 'image_url' }, { text: 'Note this' }] }] },
  })

  view.send('Again')
  await expect.poll(() => view.timeline().turns[1]?.error?.message).toBe('Bad key …')
  const settings = await (await fetch(`${url}/settings`)).json()
  expect(settings.model).toBe('stand-in')
  expect(JSON.stringify([settings, view.records()])).not.toContain(apiKey)
})

it('spends nothing on another site’s request or on a bad one', async () => {
  const { post, baseUrl, requests } = await onStandIn()
  const hello = chat({ type: 'text', text: 'Hello' })
  const responses = await Promise.all([
    ...['https://other.example', new URL(baseUrl).origin, 'null'].map((origin) =>
      post('/ai-sdk', hello, { origin }),
    ),
    post('/ai-sdk', chat({ type: 'text' })),
    post('/ai-sdk', chat({ type: 'file', mediaType: 'image/png', url: baseUrl })),
    post('/ag-ui', { messages: [] }),
  ])
  expect([responses.map(({ status }) => status), requests]).toEqual([[403, 403, 403, 400, 400, 400], []])
})

it('keeps one visitor out of another’s stream and saved chats', async () => {
  const { url, post } = await onStandIn({ content: 'Hi' })
  const owner = { cookie: 'visitor=a' }
  await (await post('/ai-sdk', chat({ type: 'text', text: 'Hello' }), owner)).text()
  await fetch(`${url}/saved/ai-sdk/s`, { method: 'PUT', body: '{"records":[],"revision":1}', headers: owner })
  const statuses = (headers: HeadersInit) =>
    Promise.all(
      ['/ai-sdk/s/stream', '/saved/ai-sdk/s'].map(
        async (path) => (await fetch(url + path, { headers })).status,
      ),
    )
  expect([await statuses(owner), await statuses({ cookie: 'visitor=b' })]).toEqual([
    [200, 200],
    [204, 404],
  ])
})
