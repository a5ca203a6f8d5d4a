// Real tabs on one stored AG-UI session.
import { createGate, say, tools } from 'turnline/testing/server'
import { expect, it } from 'vitest'
import { conversation, prepareDemo, savedLog, submit } from '../support/demo.ts'

const openDemo = prepareDemo()
const read = { name: 'read', output: 'ok' }

async function inMidRun() {
  const gate = createGate()
  const demo = await openDemo({
    agent: (prompt) => (prompt === 'One' ? [tools(read), say('Half', gate, ' whole')] : [say('Noted')]),
  })
  const first = await demo.tab(`${demo.url}/?backend=ag-ui`)
  await submit(first, 'One')
  await first.waitForURL(/session=/)
  await expect.poll(() => savedLog(first)).toContain('TOOL_CALL_RESULT')
  const second = await demo.tab(first.url())
  await second.locator('.tl-chat[data-status="running"]').waitFor()
  return { gate, first, second }
}

it('follows a run of another tab, and sends after it', async () => {
  const { gate, second } = await inMidRun()
  await submit(second, 'Two')
  gate.open()
  await expect.poll(conversation(second)).toMatch(/^One\s+read.*Half whole\s+Two\s+Noted\s*$/s)
  await expect.poll(() => savedLog(second)).toMatch(/whole.*Noted/)
})

it('ends the turn, with its finished calls, when the tab that ran it is closed', async () => {
  const { first, second } = await inMidRun()
  await first.close()
  await expect.poll(conversation(second)).toMatch(/^One\s+read.*This turn failed/s)
})

it('runs a tool once when two tabs approve it at the same moment', async () => {
  const demo = await openDemo({ agent: () => [tools({ ...read, needsApproval: true }), say('Done')] })
  const first = await demo.tab(`${demo.url}/?backend=ag-ui`)
  await submit(first, 'One')
  await first.waitForURL(/session=/)
  await expect.poll(() => savedLog(first)).toContain('interrupt')
  const tabs = [first, await demo.tab(first.url())]
  const buttons = tabs.map((tab) => tab.getByRole('button', { name: 'Approve', exact: true }))
  for (const button of buttons) await button.waitFor()
  let runs = 0
  demo.context.on('request', (request) => request.url() === `${demo.url}/ag-ui` && runs++)
  await Promise.all(buttons.map((button) => button.dispatchEvent('click')))
  for (const tab of tabs) await expect.poll(conversation(tab)).toMatch(/Done\s*$/)
  expect(runs).toBe(1)
})
