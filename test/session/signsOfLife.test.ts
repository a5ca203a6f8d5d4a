// A device that saves while another runs a turn.
import type { Conversation } from 'turnline/core'
import { expect, it } from 'vitest'
import { asked, called, finish, returned, said, start } from '../ai-sdk/support.ts'
import { docsStore, memoryDatabase, pass, startWorld } from './devices.ts'
import { aiSdkWire as wire } from '../versions/support.ts'

function world() {
  const agent = startWorld(wire)
  const db = docsStore()
  const options = { load: async () => db.row && db.load(), save: db.save }
  return { agent, db, open: () => agent.open(options, memoryDatabase()) }
}

it('the device that answers second follows the run to its end', async () => {
  const { agent, open } = world()
  const a = await open()
  agent.events = [start('m'), called('c', 'deploy'), asked('c'), finish('tool-calls')]
  await a.ask('Deploy')
  const b = await open()
  agent.events = [start('m')]
  agent.next = 'hang'
  const answers = [a, b].map((tab) => tab.respond({ toolCallId: 'c', approved: true }).catch((e) => e.code))
  await pass(2000)
  expect(await Promise.all(answers)).toEqual([undefined, 'stale_hold'])
  expect.soft(b.outcomes(), 'while it runs').toEqual(['running'])
  agent.more([returned('c'), ...said('Done'), finish()])
  await pass(300_000)
  expect([b.lines(), b.outcomes()]).toEqual([a.lines(), a.outcomes()])
})

it('a device that saves its own backlog does not call another device’s live run failed', async () => {
  const { agent, db, open } = world()
  const database = memoryDatabase()
  let isDown = false
  const laptop = {
    load: async () => db.row && db.load(),
    save: (saved: Conversation) => (isDown ? new Response(null, { status: 503 }) : db.save(saved)),
  }
  const first = await agent.open(laptop, database)
  await first.ask('One')
  isDown = true
  await first.ask('Two')
  first.close()
  await pass(5000)
  isDown = false
  const phone = await open()
  agent.next = 'partial'
  phone.send('Three')
  await pass(4000)
  const again = await agent.open(laptop, database)
  await pass(4000)
  expect.soft(again.outcomes(), 'while it runs').toEqual(phone.outcomes())
  agent.more([...said('The rest'), finish()])
  await pass(300_000)
  expect([again.lines(), again.outcomes()]).toEqual([phone.lines(), phone.outcomes()])
})
