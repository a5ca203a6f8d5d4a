// Makes the pictures in docs/images from the real demo.
import { chromium } from 'playwright'
import { launchOptions } from '../test/support/chromium.ts'
import { addSamples } from './samples.ts'
import { buildPage, startDemo } from './server.ts'

const demo = await startDemo({
  files: await buildPage(),
  tokenMs: 2,
  thinkMs: 50,
  toolMs: 900,
  settleMs: 300,
})
const browser = await chromium.launch(launchOptions)
const page = await browser.newPage({
  viewport: { width: 1180, height: 850 },
  deviceScaleFactor: 1.5,
  reducedMotion: 'reduce',
})

async function ask(prompt: string, query = '') {
  await page.goto(`${demo.url}/${query}`)
  await page.getByRole('textbox').fill(prompt)
  await page.keyboard.press('Enter')
  await page.locator('[data-cost="settled"]').waitFor()
}

async function shoot(name: string) {
  await page.getByRole('textbox').blur()
  await page.waitForTimeout(600)
  await page.screenshot({ path: `docs/images/${name}.png` })
}

await ask('Compare our three caching options', '?theme=paper')
await page.locator('.tl-timeline').evaluate((scroller) => (scroller.scrollTop = 0))
await shoot('paper')
await page.emulateMedia({ colorScheme: 'dark' })
await ask('Deploy the fix to staging')
await page.getByRole('textbox').fill('Then post the result in the release channel')
await page.keyboard.press('Enter')
await page.getByRole('button', { name: /tool calls/ }).click()
await shoot('dark')
await page.emulateMedia({ colorScheme: 'light' })
await ask('Why is the checkout test flaky?')
await shoot('light')
await page.setViewportSize({ width: 390, height: 820 })
await ask('Write a report on last week’s errors')
await shoot('phone')

await addSamples(demo.local, demo.owners)
await page.setViewportSize({ width: 1440, height: 850 })
await page.goto(
  `${demo.url}/console.html?view=waterfall&session=${[...demo.owners].find(([, owner]) => owner === 'failing')?.[0]}`,
)
await page.getByRole('button', { name: /^Failed turns/ }).click()
await page.waitForTimeout(3500)
await page.screenshot({ path: 'docs/images/console.png' })

await browser.close()
await demo.close()
