import assert from 'node:assert/strict'
import { chromium, type Page } from 'playwright'
import { launchOptions } from '../support/chromium.ts'

/** Fails on any error or warning in the console, and on any request that leaves this machine. */
export async function inChromium(baseURL: string, visit: (page: Page) => Promise<void>): Promise<void> {
  const browser = await chromium.launch(launchOptions)
  const problems: string[] = []
  try {
    const page = await browser.newPage({ baseURL })
    page.on('pageerror', (error) => problems.push(String(error)))
    page.on('console', (line) => ['error', 'warning'].includes(line.type()) && problems.push(line.text()))
    await page.route(
      (url) => url.hostname !== '127.0.0.1',
      (route) => route.abort(),
    )
    await visit(page).catch(async (error: unknown) =>
      problems.push(String(error), `${page.url()} shows: ${await page.innerText('body')}`),
    )
  } finally {
    await browser.close()
  }
  assert.deepEqual(problems, [])
}

/** The agent stops halfway until `release`, so half an answer on screen proves that it streams. */
export async function streamTurn(page: Page, path: string, release: () => void): Promise<void> {
  await page.goto(path, { waitUntil: 'networkidle' })
  await page.getByRole('textbox').fill('Run the tests')
  // Deltas are never replayed, so the agent starts only once the page listens.
  page.once('websocket', (socket) => socket.once('framesent', release))
  await page.keyboard.press('Enter')
  await page.locator('.tl-rows strong', { hasText: 'first half' }).waitFor()
  assert.doesNotMatch(await page.locator('.tl-rows').innerText(), /and the second/)
  release()
  await showsAnswer(page)
}

export async function showsAnswer(page: Page): Promise<void> {
  const rows = page.locator('.tl-rows')
  await rows.getByText('and the second.').waitFor()
  // The highlighter and the reader of terminal colours are chunks that load on demand.
  const colour = (text: string) =>
    rows.getByText(text, { exact: true }).evaluate((element) => getComputedStyle(element).color)
  assert.notEqual(await colour('const'), await colour('first half'), 'The styles are not applied.')
  await rows.getByRole('button', { name: /npm test/ }).click()
  await rows.locator('[data-ansi]', { hasText: '12 passed' }).waitFor()
}

/** The answer must be in the server's HTML, and the page must then come alive. */
export async function rendersOnServer(page: Page, path: string): Promise<void> {
  const response = await page.goto(path, { waitUntil: 'networkidle' })
  assert.match((await response?.text()) ?? '', /<strong[^>]*>first half<\/strong>/)
  await showsAnswer(page)
}
