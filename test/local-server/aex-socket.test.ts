import { say } from 'turnline/testing'
import { expect, it } from 'vitest'
import { aexSession, connect, label } from './support.ts'

it('holds the backlog until asked, replays from an inclusive cursor, and stays open after a park', async () => {
  const aex = await aexSession([say('Hi')])
  await aex.send()
  const client = await connect(await aex.socketUrl(3072))
  await client.sync()
  expect(client.frames()).toEqual([])
  client.replay()
  await client.sync()
  expect(client.frames().map(label)).toEqual(['text:Hi', 'aex.session.idle'])
  await aex.send()
  await client.sync()
  expect(client.frames().slice(2).map(label)).toEqual([
    'RUN_STARTED',
    'delta:Hi',
    'text:Hi',
    'aex.session.idle',
  ])
})

it('replays again from the cursor in a run-terminal request', async () => {
  const aex = await aexSession([say('Hi')], { generation: 'run-terminal' })
  await aex.send()
  const client = await aex.subscribe()
  client.replay(3073)
  await client.sync()
  expect(client.frames().map(({ sequence }) => sequence)).toEqual([2048, 3072, 4096, 4096])
})

it('refuses an expired ticket, a ticket for another session, and a mangled query', async () => {
  await expect(connect(await (await aexSession([], { ticketMs: 0 })).socketUrl())).rejects.toThrow('401')
  const aex = await aexSession([])
  const { href } = await aex.socketUrl()
  await expect(connect(href.replace(aex.id, aex.server.load([])))).rejects.toThrow('401')
  await expect(connect(href.replace('region=local&', ''))).rejects.toThrow('400')
  await expect(connect(href.replace('from=0', 'from=NaN'))).rejects.toThrow('400')
})
