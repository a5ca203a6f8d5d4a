import { type Browser, chromium, type Page } from 'playwright'
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest'
import { buildPage, startDemo } from '../../demo/server.ts'
import { launchOptions } from './chromium.ts'

/** The real demo in real Chromium. Call it once per test file. */
export function prepareDemo() {
  let browser: Browser
  let files: Map<string, string>
  beforeAll(
    async () => void ([browser, files] = await Promise.all([chromium.launch(launchOptions), buildPage()])),
  )
  afterAll(() => browser.close())

  return async (options: Omit<Parameters<typeof startDemo>[0], 'files'> = {}) => {
    const demo = await startDemo({ instant: true, files, ...options })
    const errors: string[] = []
    async function visitor() {
      const context = await browser.newContext()
      context.on('weberror', (error) => errors.push(error.error().message))
      context.setDefaultTimeout(10_000)
      onTestFinished(() => context.close())
      async function tab(url = demo.url) {
        const page = await context.newPage()
        await page.goto(url)
        return page
      }
      return { context, tab }
    }
    onTestFinished(async () => {
      await demo.close()
      expect(errors).toEqual([])
    })
    return { ...demo, files, visitor, ...(await visitor()) }
  }
}

export async function submit(page: Page, text: string) {
  await page.getByRole('textbox').fill(text)
  await page.keyboard.press('Enter')
}

export const conversation = (page: Page) => () => page.locator('.tl-rows').innerText()

/** The records that the demo's server has of the page's AG-UI or AI SDK session, as JSON. */
export async function savedLog(page: Page) {
  const { origin, searchParams: query } = new URL(page.url())
  const response = await page.request.get(`${origin}/saved/${query.get('backend')}/${query.get('session')}`)
  return JSON.stringify((await response.json()).records ?? [])
}
