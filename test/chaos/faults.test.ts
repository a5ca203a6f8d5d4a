import { once } from 'node:events'
import { createGate, say } from 'turnline/testing/server'
import { expect, it } from 'vitest'
import { WebSocket } from 'ws'
import { serveAex } from '../support/live.ts'

function dial({ wsUrl, ticket }: { wsUrl: string; ticket: string }) {
  return new WebSocket(`${wsUrl}&ticket=${ticket}`)
}

it('restarts with its journal and keys, and without its connections and tickets', async () => {
  const { server, api, id } = await serveAex({ agent: () => [say('Hello')] })
  const send = () => api.send(id, 'go', { idempotencyKey: 'key' })
  await send()
  const ticket = await api.ticket(id)
  const socket = dial(ticket)
  await once(socket, 'open')
  const journal = server.journal(id)
  const gate = createGate()
  const back = server.faults.restart(gate.pass())
  await once(socket, 'close')
  await expect(api.get(id)).rejects.toMatchObject({ code: 'network' })
  gate.open()
  await back
  await expect(once(dial(ticket), 'open')).rejects.toThrow('401')
  await send()
  expect([server.journal(id), server.prompts(id)]).toEqual([journal, ['go']])
})

it('hands out so many expired tickets', async () => {
  const { server, api, id } = await serveAex()
  server.faults.expiredTickets = 1
  await expect(once(dial(await api.ticket(id)), 'open')).rejects.toThrow('401')
  await once(dial(await api.ticket(id)), 'open')
})
