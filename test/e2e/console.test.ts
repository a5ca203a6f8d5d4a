import type { Page } from 'playwright'
import { expect, it } from 'vitest'
import { addSamples } from '../../demo/samples.ts'
import { supportCase } from '../inspector/logs.ts'
import { dataFolder, readData, withoutData } from '../support/data.ts'
import { prepareDemo, submit } from '../support/demo.ts'

const openDemo = prepareDemo()

/** Drops a log, then finds its failed turn in one action, its slowest call in two and its unanswered calls in one. */
async function investigate(page: Page, text: string) {
  const requests: string[] = []
  await page.locator('.tl-drop').waitFor()
  page.on('request', (request) => request.method() !== 'GET' && requests.push(request.url()))
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer()
    transfer.items.add(new File([text], 'session.jsonl'))
    return transfer
  }, text)
  await page.locator('.tl-drop').dispatchEvent('drop', { dataTransfer })

  await page.getByRole('button', { name: 'Failed turns 1' }).click()
  const failure = await page.locator('.tl-fault').textContent()
  await page.getByRole('tab', { name: 'Cost and tools' }).click()
  await page.getByRole('table', { name: 'By tool' }).getByRole('button').first().click()
  const slowest = await page.locator('.tl-details-call').textContent()
  await page.getByRole('button', { name: 'Unanswered calls 18' }).click()
  await page.setViewportSize({ width: 1280, height: 1000 })
  await expect.poll(() => page.getByRole('gridcell', { name: 'Call never answered' }).count()).toBe(18)
  expect(requests).toEqual([])
  return [failure, slowest]
}

it('finds the failed turn, the slowest call and the unanswered calls of a dropped log', async () => {
  const demo = await openDemo()
  const log = supportCase()
    .map((record) => JSON.stringify(record))
    .join('\n')
  expect(await investigate(await demo.tab(`${demo.url}/console.html`), log)).toEqual([
    'Failed · out_of_memory The sandbox ran out of memory',
    'migrate Succeeded · 1m 34s',
  ])
})

it('does so for a real session', async ({ skip }) => {
  skip(!dataFolder, withoutData)
  const demo = await openDemo()
  const log = readData('sessions/large-session.jsonl')
  const records = log
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  const calls = new Map(
    records.filter(({ type }) => type === 'TOOL_CALL_START').map((record) => [record.data.id, record]),
  )
  const took = ({ time, data }: { time: string; data: { id: string } }) =>
    Date.parse(time) - Date.parse(calls.get(data.id).time)
  const [longest] = records
    .filter(({ type }) => type === 'TOOL_CALL_RESULT')
    .sort((a, b) => took(b) - took(a))
  const page = await demo.tab(`${demo.url}/console.html`)
  expect((await investigate(page, log))[0]).toBe('Failed terminated')
  expect(await page.locator('.tl-details').textContent()).toContain(longest.data.id)
})

it('filters the list down to the sessions that failed', async () => {
  const demo = await openDemo()
  await addSamples(demo.local, demo.owners)
  const page = await demo.tab(`${demo.url}/console.html?status=failed`)
  await expect
    .poll(async () => (await page.locator('tbody bdi').allTextContents()).sort())
    .toEqual(['Tidy the logging, up to your step limit', 'Why is the checkout test flaky?'])
})

it('opens a customer’s session by a deep link, approves its hold, and keeps its place in the URL', async () => {
  const demo = await openDemo()
  const chat = await demo.tab()
  await submit(chat, 'Deploy the fix')
  await chat.getByRole('button', { name: 'Approve', exact: true }).waitFor()
  const staff = await (
    await demo.visitor()
  ).tab(`${demo.url}/console.html?view=events&filter=TOOL_CALL_START&session=${[...demo.owners.keys()][0]}`)
  await staff.getByRole('gridcell', { name: /deploy\.sh/ }).click()
  await staff.getByRole('button', { name: 'Approve', exact: true }).click()
  await chat.locator('[data-outcome="succeeded"]').waitFor()
  await staff.waitForURL(/record=\d+/)
  await staff.reload()
  await expect.poll(() => staff.locator('.tl-details-call').textContent()).toContain('bash Succeeded')
})
