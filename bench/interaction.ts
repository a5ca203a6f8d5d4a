// What a user feels: opening a 5 MB tool output, and typing while an answer streams.
import { createWriter } from './answers.ts'
import { median, printTable, round } from './report.ts'
import { startSite } from './site.ts'

declare const addCall: (content: string) => void
declare const measured: { gaps: number[]; keys: number[] }

const SIZE = 5_000_000
const write = createWriter(3)
const outputs = {
  'coloured log lines': `\u001b[32m✓\u001b[0m ${write.sentence()} \u001b[2m12ms\u001b[0m\n`,
  'one line': write.sentence(),
  JSON: `{"id":1,"note":"${write.sentence()}"},`,
}
const site = await startSite(['turnline-highlighted'])

async function open() {
  const { page } = await site.open('turnline-highlighted')
  await page.evaluate(() => bench.prepare(40))
  await page.evaluate(() => bench.open(true))
  await page.evaluate(() => bench.begin(''))
  return page
}

/** A timer that should fire at once is late by the length of whatever task is in its way. */
const WATCH = `window.measured = { gaps: [], keys: [] }
  let last = performance.now()
  setInterval(() => measured.gaps.push(-last + (last = performance.now())), 1)
  addEventListener('keydown', ({ timeStamp }) => requestAnimationFrame(() => setTimeout(() => measured.keys.push(performance.now() - timeStamp))))`

const opening = []
for (const [name, part] of Object.entries(outputs)) {
  const longest = []
  for (let run = 0; run < 3; run++) {
    const page = await open()
    await page.evaluate(
      ([part, size]) => addCall(JSON.parse(JSON.stringify(part.repeat(size / part.length)))),
      [part, SIZE] as const,
    )
    const line = (await page.locator('.tl-line').elementHandle())!
    await page.evaluate(WATCH)
    for (const selector of ['.tl-line', '.tl-terminal .tl-button']) {
      await line.evaluate((_, selector) => document.querySelector<HTMLElement>(selector)!.click(), selector)
      await page.waitForTimeout(300)
    }
    await line.evaluate(() => document.querySelector('.tl-terminal-window')!.scrollTo(0, 1e6))
    await page.waitForTimeout(300)
    longest.push(Math.max(...(await page.evaluate(() => measured.gaps))))
    await page.close()
  }
  opening.push({ Output: name, 'Median ms': round(median(longest)), 'Worst ms': round(Math.max(...longest)) })
}
printTable('The longest task while a 5 MB tool output is opened, shown in full and scrolled', opening)

const typing = []
for (const streaming of [false, true]) {
  const page = await open()
  await page.getByRole('textbox').focus()
  await page.evaluate(WATCH)
  const typed = write.paragraph(150).slice(0, 150)
  await Promise.all([
    streaming && page.evaluate((text) => bench.stream(text, 1000), write.mixed(30_000)),
    page.keyboard.type(typed, { delay: 35 }),
  ])
  if ((await page.getByRole('textbox').inputValue()) !== typed) throw new Error('A keystroke was lost.')
  const keys = (await page.evaluate(() => measured.keys)).sort((a, b) => a - b)
  typing.push({
    While: streaming ? '1,000 tokens/s stream' : 'idle',
    'Median ms': round(median(keys)),
    '95th percentile': round(keys[Math.floor(keys.length * 0.95)]!),
    Worst: round(keys.at(-1)!),
  })
  await page.close()
}
printTable('From a key press to the end of the frame that shows it', typing)
await site.close()
