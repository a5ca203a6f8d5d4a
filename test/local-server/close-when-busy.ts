// Run as a child process, which a leftover timer or socket would keep alive.
import { once } from 'node:events'
import { startLocalServer, wait } from 'turnline/testing/server'
import { WebSocket } from 'ws'

const HOUR = 3_600_000
const server = await startLocalServer({
  settleMs: HOUR,
  agent: (prompt) => (prompt === 'Wait' ? [wait(HOUR)] : []),
})
const headers = { authorization: `Bearer ${server.apiKey}`, 'content-type': 'application/json' }
const post = (path: string, input?: string) =>
  fetch(server.url + path, { method: 'POST', headers, body: JSON.stringify({ input }) })

const running = `/api/sessions/${server.load([])}`
await post(`${running}/messages`, 'Wait')
await post(`/api/sessions/${server.load([])}/messages`, 'Park')
await post('/nah', 'Wait')
const { wsUrl, ticket } = await (await post(`${running}/events/ticket`)).json()
await once(new WebSocket(`${wsUrl}&ticket=${ticket}`), 'open')
const open = [server.openSockets(), server.openStreams()].join(' ')
await server.close()
console.log(open, 'closed')
