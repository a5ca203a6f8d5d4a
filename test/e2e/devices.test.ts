// Two browsers with one store behind them.
import type { Page } from 'playwright'
import { createGate, say, tools } from 'turnline/testing/server'
import { expect, it } from 'vitest'
import { conversation, prepareDemo, savedLog, submit } from '../support/demo.ts'

const openDemo = prepareDemo()
const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })

it('does not leave a turn spinning after `clearDrafts()` in mid-run', { timeout: 60_000 }, async () => {
  const demo = await openDemo({ agent: () => [say('Half', createGate())] })
  const page = await demo.tab(`${demo.url}/?backend=ag-ui`)
  await submit(page, 'One')
  await expect.poll(() => savedLog(page)).toContain('Half')
  await button(page, 'Clear this browser').click()
  // The store still has the run's sign of life, which counts for 15 seconds.
  await expect.poll(conversation(page), { timeout: 25_000 }).toMatch(/Half.*failed/s)
})

it('the device that answers second sees the run end', async () => {
  const gate = createGate()
  const deploy = { name: 'deploy', output: 'live', needsApproval: true }
  const demo = await openDemo({ agent: () => [tools(deploy), say('Half', gate, ' whole')] })
  const laptop = await demo.tab(`${demo.url}/?backend=ag-ui`)
  await submit(laptop, 'One')
  await button(laptop, 'Approve').waitFor()
  const other = await demo.visitor()
  await other.context.addCookies(await demo.context.cookies())
  await laptop.waitForTimeout(500)
  const phone = await other.tab(laptop.url())
  await button(phone, 'Approve').waitFor()
  // The phone's first save is slow, so the laptop's gets there first.
  const slow = Promise.withResolvers<void>()
  const arrived = Promise.withResolvers<void>()
  await other.context.route('**/saved/*/*', async (route) => {
    if (route.request().method() === 'PUT') await (arrived.resolve(), slow.promise)
    await route.fallback()
  })
  await button(phone, 'Approve').click()
  await arrived.promise
  await button(laptop, 'Approve').click()
  await expect.poll(conversation(laptop)).toContain('Half')
  slow.resolve()
  await phone.getByText('no longer waiting').waitFor()
  await phone.waitForTimeout(1000)
  expect.soft(await conversation(phone)()).not.toContain('failed')
  gate.open()
  await expect.poll(conversation(laptop)).toContain('Half whole')
  await expect.poll(conversation(phone)).toContain('Half whole')
})

it('the tab whose first message failed still loads before it sends', async () => {
  const demo = await openDemo({ agent: (prompt) => [say(`Heard ${prompt}`)] })
  const laptop = await demo.tab(`${demo.url}/?backend=ag-ui`)
  await laptop.route('**/ag-ui', (route) =>
    route.request().method() === 'POST' ? route.fulfill({ status: 503 }) : route.fallback(),
  )
  await submit(laptop, 'One')
  await button(laptop, 'Discard').waitFor()
  await laptop.waitForURL(/session=/)
  const second = await demo.tab(laptop.url())
  await button(second, 'Retry').click()
  await expect.poll(() => savedLog(second)).toContain('Heard One')
  await second.waitForTimeout(2500)
  const other = await demo.visitor()
  await other.context.addCookies(await demo.context.cookies())
  const phone = await other.tab(laptop.url())
  await submit(phone, 'Two')
  await expect.poll(() => savedLog(phone)).toContain('Heard Two')
  await laptop.unrouteAll()
  await laptop.evaluate(() => dispatchEvent(new Event('focus')))
  await submit(laptop, 'Three')
  await expect.poll(conversation(laptop)).toContain('Heard Three')
  await laptop.waitForTimeout(1500)
  expect(await conversation(laptop)()).toMatch(/Heard One.*Heard Two.*Heard Three/s)
})
