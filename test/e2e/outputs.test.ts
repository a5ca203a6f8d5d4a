import { file, say } from 'turnline/testing/server'
import { expect, it } from 'vitest'
import { prepareDemo, submit } from '../support/demo.ts'

const openDemo = prepareDemo()

it('lists 100 output files in one request, and asks for a link only at a click', async () => {
  const files = Array.from({ length: 100 }, (_, n) => file({ name: `${n}.txt`, content: `File ${n}` }))
  const demo = await openDemo({ agent: () => [...files, say('Done')] })
  const count = (ending: string) => demo.local.requests.filter(({ path }) => path.endsWith(ending)).length
  const page = await demo.tab(`${demo.url}/?backend=aex`)
  await submit(page, 'Go')
  await expect.poll(() => page.locator('.tl-file').count()).toBe(100)
  expect([count('/outputs'), count('/link')]).toEqual([1, 0])

  demo.local.faults.refuse({ status: 410, code: 'content_deleted', path: '/link' })
  await page.getByTitle('Download 99.txt').click()
  await page.getByText('Could not be downloaded').waitFor()
  const opening = demo.context.waitForEvent('page')
  await page.getByTitle('Download 99.txt').click()
  const opened = await opening
  await opened.getByText('File 99').waitFor()
  expect(await opened.evaluate(() => [window.opener, document.referrer])).toEqual([null, ''])
  expect(await page.getByText('Could not be downloaded').count()).toBe(0)
})
