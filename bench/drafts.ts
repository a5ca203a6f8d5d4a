// What a key press costs in the demo, with and without 25 MB of files in unsent messages.
import { chromium } from 'playwright'
import { buildPage, startDemo } from '../demo/server.ts'
import { launchOptions } from '../test/support/chromium.ts'
import { median, printTable, round } from './report.ts'

const FILES = 6
const FILE_BYTES = 25_000_000 / FILES
const TEXT = 'The quick brown fox jumps over the lazy dog. '.repeat(2)

const demo = await startDemo({ files: await buildPage(), instant: true })
const browser = await chromium.launch(launchOptions)

/** The CPU time of the page's main thread for each key, in ms. */
async function measure(fileCount: number): Promise<number> {
  const page = await browser.newPage()
  await page.route(`${demo.url}/ai-sdk`, (route) => route.fulfill({ status: 400 }))
  await page.goto(`${demo.url}/?backend=ai-sdk`)
  const box = page.getByRole('textbox')
  // Both pages have the same number of failed messages, so that only the files differ.
  for (let index = 0; index < FILES; index++) {
    if (index < fileCount) {
      const file = {
        name: 'scan.pdf',
        mimeType: 'application/pdf',
        buffer: Buffer.alloc(FILE_BYTES, index + 1),
      }
      await page.locator('input[type=file]').setInputFiles(file)
      await page.locator('.tl-composer .tl-file:not([data-busy])').waitFor()
    }
    await box.fill('Look')
    await box.press('Enter')
    await page.locator('[data-phase="failed"]').nth(index).waitFor()
  }
  // Storing the files is not part of a key press.
  await page.waitForTimeout(2000)
  const cdp = await page.context().newCDPSession(page)
  await cdp.send('Performance.enable', { timeDomain: 'threadTicks' })
  async function cpuSeconds(): Promise<number> {
    const { metrics } = await cdp.send('Performance.getMetrics')
    return metrics.find(({ name }) => name === 'TaskDuration')!.value
  }
  const before = await cpuSeconds()
  await page.keyboard.type(TEXT, { delay: 20 })
  const spent = (await cpuSeconds()) - before
  if ((await box.inputValue()) !== TEXT) throw new Error('A keystroke was lost.')
  await page.close()
  return (spent * 1000) / TEXT.length
}

const rows = []
for (const fileCount of [0, FILES]) {
  const times = []
  for (let run = 0; run < 3; run++) times.push(await measure(fileCount))
  rows.push({ 'Files waiting': fileCount ? '25 MB' : 'none', 'Median ms': round(median(times)) })
}
printTable('CPU time of a key press', rows)
await browser.close()
await demo.close()
