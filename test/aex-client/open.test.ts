import { createAex } from 'turnline/aex'
import { expect, it } from 'vitest'
import { serve } from '../support/live.ts'
import { connect, generations } from './support.ts'

const withProvider = { model: 'scripted', provider: 'anthropic', apiKeys: { anthropic: 'provider-key' } }

it.each(generations)('opens one session for one key with the same configuration (%s)', async (generation) => {
  const server = await serve({ generation })
  const aex = createAex({ baseUrl: server.url, apiKey: server.apiKey })
  const first = await aex.openSession(withProvider, { idempotencyKey: 'k' })
  const again = await aex.openSession(withProvider, { idempotencyKey: 'k' })
  expect([again.id, (await aex.sessions.list()).sessions.length]).toEqual([first.id, 1])
})

it('gives the run-terminal generation its own fields, in one request', async () => {
  const { server, aex } = await connect({ generation: 'run-terminal' })
  await aex.openSession({ model: 'scripted', includeBuiltinTools: false })
  expect(server.requests.slice(1).map(({ body }) => body)).toEqual([
    {
      submission: { model: 'scripted', mcpServers: [], assets: {}, builtinTools: 'none' },
      retention: { idleTtl: '3m' },
    },
  ])
})

it.each([
  ['run-terminal', { tools: [{ name: 'lookup' }] }],
  ['park', { builtinTools: ['bash'] }],
  ['park', { tools: [{ name: 'lookup' }], assets: { skills: [] } }],
] as const)('opens nothing on %s that would lack %j', async (generation, fields) => {
  const { aex } = await connect({ generation })
  await expect(aex.openSession({ ...withProvider, ...fields })).rejects.toMatchObject({
    code: 'invalid_submission',
  })
  expect((await aex.sessions.list()).sessions).toHaveLength(1)
})

it('tries no other body after a refusal that is not about the body', async () => {
  const { server, aex } = await connect()
  await expect(aex.openSession({ ...withProvider, apiKeys: {} })).rejects.toMatchObject({
    code: 'missing_provider_key',
  })
  expect(server.requests).toHaveLength(2)
})

it.each(generations)('names the field that is really wrong (%s)', async (generation) => {
  const { aex } = await connect({ generation })
  await expect(aex.openSession({ ...withProvider, model: '' })).rejects.toThrow('submission.model')
})
