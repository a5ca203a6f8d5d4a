import { expect, it } from 'vitest'
import { conversation, prepareDemo, savedLog, submit } from '../support/demo.ts'

const openDemo = prepareDemo()

it.each(['ai-sdk', 'ag-ui'])(
  'keeps, switches and erases versions on %s, through reloads',
  async (backend) => {
    const demo = await openDemo()
    const page = await demo.tab(`${demo.url}/?backend=${backend}`)
    const button = (name: string) => page.getByRole('button', { name, exact: true })
    const ended = (turns: number) =>
      expect.poll(() => page.locator('[data-outcome="succeeded"]').count()).toBe(turns)
    async function reloadOnceSaved(lastRecord: RegExp) {
      const shown = await conversation(page)()
      await expect.poll(() => savedLog(page)).toMatch(lastRecord)
      await page.reload()
      await expect.poll(conversation(page)).toBe(shown)
    }

    await submit(page, 'My password is hunter2')
    await ended(1)
    await submit(page, 'Which time zone am I in?')
    await ended(2)

    // The server refuses the edit. It is taken back into the composer, and is still an edit after a reload.
    await page.route(`${demo.url}/${backend}`, (route) => route.fulfill({ status: 503 }), { times: 1 })
    await button('Edit this message').first().click()
    await page.getByRole('textbox', { name: 'Edit this message' }).fill('Is the release')
    await page.keyboard.press('Enter')
    await page.locator('.tl-pending[data-phase="failed"]').getByRole('button', { name: 'Edit' }).click()
    await page.reload()
    await page.getByText('Editing a message').waitFor()
    await submit(page, 'Is the release ready?')
    await expect.poll(conversation(page)).toMatch(/^2 \/ 2\s+Is the release ready\?.*2\.4 is ready/s)
    await ended(1)
    expect(await page.getByText('Editing a message').count()).toBe(0)

    await button('Previous version').click()
    await expect.poll(conversation(page)).toMatch(/^1 \/ 2\s+My password.*Which time zone/s)
    await reloadOnceSaved(/turnline\.show/)

    await button('Delete this version').click()
    await button('Delete').click()
    await expect.poll(conversation(page)).toMatch(/^Is the release ready\?/)
    await expect.poll(() => savedLog(page)).not.toMatch(/hunter2|time zone/)
    expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain('hunter2')
    await expect.poll(() => page.locator('aside').innerText()).not.toContain('hunter2')
    await reloadOnceSaved(/turnline\.show/)
  },
)
