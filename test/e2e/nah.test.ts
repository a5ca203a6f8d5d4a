// nah in real tabs, which follow each other on the open GET and share a browser's six connections.
import type { Page } from 'playwright'
import { type Agent, createGate, say, suspend, tools } from 'turnline/testing/server'
import { expect, it, vi } from 'vitest'
import { conversation, prepareDemo, submit } from '../support/demo.ts'

const openDemo = prepareDemo()
const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })
const banner = (page: Page) => () => page.locator('.tl-banner').innerText()
const heard: Agent = (prompt) => [prompt === 'Go' ? say('Half', createGate()) : say(`Heard ${prompt}`)]
const deploy = tools({ name: 'deploy', output: 'live', needsApproval: true })

async function twoTabs(options: Parameters<typeof openDemo>[0]) {
  const demo = await openDemo(options)
  const url = `${demo.url}/?backend=nah&session=s`
  return { demo, url, first: await demo.tab(url), second: await demo.tab(url) }
}

it('shows one tab’s prompt, approval and answer in the other as they happen', async () => {
  const { first, second } = await twoTabs({ agent: () => [deploy, say('Done')] })
  await submit(first, 'Ship it')
  await button(second, 'Approve').waitFor()
  await button(first, 'Approve').click()
  await expect.poll(conversation(second)).toMatch(/^Ship it\s.*Done\s*$/s)
  expect(await conversation(second)()).not.toContain('Needs approval')
})

it('takes Approve away from every tab and device when one has pressed Stop', async () => {
  const { demo, url, first, second } = await twoTabs({ agent: () => [deploy, say('Done')], thinkMs: 300 })
  const device = await (await demo.visitor()).tab(url)
  await submit(first, 'Ship it')
  await button(device, 'Approve').waitFor()
  await button(first, 'Stop').click()
  for (const page of [first, second, device]) {
    await expect.poll(conversation(page)).toMatch(/Stopped\s*$/)
    expect(await button(page, 'Approve').count()).toBe(0)
  }
  expect(demo.local.journal('s').filter(({ output }) => output === 'live')).toEqual([])
})

it('shows a Stop of a suspended turn in the other tab', async () => {
  const { first, second } = await twoTabs({ agent: () => [suspend('Which?')] })
  await submit(first, 'Pick')
  await first.locator('[data-outcome="suspended"]').waitFor()
  await button(first, 'Stop').click()
  await expect.poll(conversation(second)).toMatch(/Stopped\s*$/)
})

it('does not call a turn stopped in the other tab when a reload has cut it off', async () => {
  const { first, second } = await twoTabs({ agent: heard })
  await submit(first, 'Go')
  await expect.poll(conversation(second)).toMatch(/^Go\s+Half/)
  await first.reload()
  await expect.poll(conversation(second)).toMatch(/^Go\s+Half\s+This turn failed\s+The stream ended/)
})

it('shows a message once in both tabs when both find that it has arrived', async () => {
  const { demo, first, second } = await twoTabs({ agent: heard })
  let body: string | null = null
  await first.route('**/nah', (route) => {
    body = route.request().postData()
    return route.abort()
  })
  await submit(first, 'One')
  await second.locator('.tl-pending[data-phase="failed"]').waitFor()
  // The request arrives after the tab has given it up. Its frame is dated as if it had not been late.
  const at = await first.evaluate(() =>
    Number(
      /"at":(\d+)/.exec(localStorage[Object.keys(localStorage).find((name) => name.endsWith(':pins'))!])?.[1],
    ),
  )
  vi.spyOn(Date, 'now').mockReturnValue(at + 10)
  await fetch(`${demo.local.url}/nah`, { method: 'POST', body })
    .then((response) => response.text())
    .finally(() => vi.restoreAllMocks())
  for (const page of [first, second]) await expect.poll(conversation(page)).toMatch(/^One\s+Heard One\s*$/)
  await first.reload()
  await expect.poll(conversation(first)).toMatch(/^One\s+Heard One\s*$/)
})

it('keeps undelivered messages in order, and offers none again that was retried', async () => {
  const { demo, url, first, second } = await twoTabs({ agent: heard })
  await submit(first, 'Go')
  await first.getByRole('radio', { name: 'Steer now' }).waitFor()
  await submit(first, 'One')
  await first.getByText('Steering at the next step').waitFor()
  await first.getByRole('radio').last().check()
  await submit(first, 'Two')
  await button(first, 'Stop').click()
  const both = /Stopped\s+One\s+Not sent.*Two\s+Not sent/s
  for (const page of [first, second]) await expect.poll(conversation(page)).toMatch(both)
  await first.reload()
  await expect.poll(conversation(first)).toMatch(both)

  await first.locator('.tl-pending').first().getByRole('button', { name: 'Retry' }).click()
  const onlyTwo = /Stopped\s+One\s+Heard One\s+Two\s+Not sent/
  await expect.poll(conversation(first)).toMatch(onlyTwo)
  for (const page of [second, await demo.tab(url)]) {
    await expect.poll(conversation(page)).toMatch(onlyTwo)
    await expect.poll(() => page.locator('.tl-pending').count()).toBe(1)
  }
  const device = await (await demo.visitor()).tab(url)
  await expect.poll(conversation(device)).toMatch(/Stopped\s+Heard One\s*$/)
})

it('goes on through a restart, and says when a reload gets only the end of the history', async () => {
  const long = 'word '.repeat(600)
  const { demo, first, second } = await twoTabs({
    agent: (prompt) => [say(prompt === 'Long' ? `${long}end` : 'Noted')],
  })
  await submit(first, 'One')
  await expect.poll(conversation(second)).toMatch(/^One\s+Noted\s*$/)
  await demo.local.faults.restart(50)
  await submit(first, 'Two')
  for (const page of [first, second])
    await expect.poll(conversation(page)).toMatch(/^One\s+Noted\s+Two\s+Noted\s*$/)
  await submit(first, 'Long')
  await expect.poll(conversation(first)).toMatch(/end\s*$/)
  await first.reload()
  await expect
    .poll(conversation(first))
    .toMatch(/^Long\s+The server no longer has what came before this.*end\s*$/s)
})

it('reconnects as soon as the browser is online', async () => {
  const demo = await openDemo({ agent: heard })
  await demo.context.clock.install()
  await demo.context.addInitScript('Math.random = () => 0.99')
  const page = await demo.tab(`${demo.url}/?backend=nah&session=s`)
  await submit(page, 'One')
  await expect.poll(conversation(page)).toContain('Heard One')
  await demo.context.setOffline(true)
  demo.local.faults.drop()
  await expect.poll(banner(page)).toContain('You are offline.')
  // With the clock stopped, no pause between tries can end.
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 5000)
  await page.evaluate(() => fetch('/').catch(() => {}))
  const { length } = demo.local.requests
  await demo.context.setOffline(false)
  await expect.poll(() => demo.local.requests.length).toBeGreaterThan(length)
})

it('leaves connections free with seven tabs open, which all still follow', { timeout: 90_000 }, async () => {
  const { demo, url, first, second } = await twoTabs({ agent: heard })
  const pages = [first, second]
  while (pages.length < 7) pages.push(await demo.tab(url))
  await submit(first, 'One')
  for (const page of pages) await expect.poll(conversation(page)).toMatch(/^One\s+Heard One\s*$/)
  await expect.poll(() => demo.local.openStreams()).toBe(3)
})

it('gives up its GET while hidden, and catches up when shown', async () => {
  const demo = await openDemo({ agent: heard })
  const page = await demo.tab(`${demo.url}/?backend=nah&session=s`)
  const setHidden = (value: boolean) =>
    page.evaluate((hidden) => {
      Object.defineProperty(document, 'hidden', { value: hidden, configurable: true })
      document.dispatchEvent(new Event('visibilitychange'))
    }, value)
  await expect.poll(() => demo.local.openStreams()).toBe(1)
  await setHidden(true)
  await expect.poll(() => demo.local.openStreams()).toBe(0)
  const body = JSON.stringify({ sessionId: 's', input: 'One' })
  await (await fetch(`${demo.local.url}/nah`, { method: 'POST', body })).text()
  await setHidden(false)
  await expect.poll(conversation(page), { timeout: 3000 }).toContain('Heard One')
})
