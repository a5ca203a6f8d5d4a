import { createGate, scenario, tools } from 'turnline/testing'
import { expect, it } from 'vitest'
import { serveAex } from '../support/live.ts'

const { agent } = scenario(tools({ name: 'deploy', needsApproval: true, duration: createGate() }))

it('shows a tab that opens after an approval that the call runs', async () => {
  const { tab, api, id } = await serveAex({ agent })
  await api.send(id, 'Ship it')
  await expect.poll(async () => (await api.get(id)).status).toBe('awaiting_approval')
  await api.control(id, 'approve')
  await expect.poll(tab().lines).toEqual(['user: Ship it', 'deploy running'])
})

it('asks for the approval again when the record was only slow to show it', async () => {
  const view = (await serveAex({ agent, busyMs: 800 })).tab()
  const seen = ['none']
  view.subscribe(() => {
    const [outcome = 'none'] = view.outcomes()
    if (outcome !== seen.at(-1)) seen.push(outcome)
  })
  view.send('Ship it')
  await expect.poll(() => seen.slice(-3)).toEqual(['awaiting-approval', 'running', 'awaiting-approval'])
  await view.respond({ approved: true })
  await expect.poll(view.lines).toEqual(['user: Ship it', 'deploy running'])
})
