import type { Page } from 'playwright'
import { scenarios } from 'turnline/testing'
import { expect, test, vi } from 'vitest'
import { prepareSite } from './site.ts'

vi.setConfig({ testTimeout: 45_000 })

const open = prepareSite()
const STORY = 'components-chat--coding-run'
const RUNNING = scenarios.codingRun.positionOf('tool-call')
const FAILED = scenarios.codingRun.positionOf('tool-result')
const MUTED = { light: 'rgb(97, 102, 111)', dark: 'rgb(159, 164, 173)' }

const colourOf = (element: Element) => getComputedStyle(element).color

function partsOf(page: Page) {
  const frame = page.frameLocator('#storybook-preview-iframe')
  return {
    frame,
    slider: frame.getByRole('slider'),
    card: frame.getByRole('button', { name: /npm test/ }).first(),
  }
}

test('a docs page lists the props with their descriptions', async () => {
  const { frame } = partsOf(await open('?path=/docs/components-composer--docs'))
  const row = frame.getByRole('row').filter({ hasText: 'blocked' })
  expect(await row.innerText()).toContain('The text can still be written, but not sent.')
})

test('a link opens the position, the cards and the theme that it names', async () => {
  const page = await open(`?path=/story/${STORY}&args=position:${FAILED};open:turn-1_tool_0;theme:dark`)
  const { frame, slider, card } = partsOf(page)
  expect(await slider.inputValue()).toBe(String(FAILED))
  expect(await card.getAttribute('aria-expanded')).toBe('true')
  expect(await frame.locator('.tl-rows').innerText()).toMatch(/4 failed(?!.*race)/s)
  expect(await card.evaluate(colourOf)).toBe(MUTED.dark)
})

test('a minified build keeps its colours on a page that names no colour scheme', async () => {
  const page = await open('iframe.html?id=components-toolcall--succeeded')
  expect(await page.locator('.tl-line').evaluate(colourOf)).toBe(MUTED.light)
})

test('scrubbing and opening a card make a link to that moment', async () => {
  const page = await open(`?path=/story/${STORY}`)
  const { slider, card } = partsOf(page)
  await slider.fill(String(FAILED))
  await expect.poll(() => page.url()).toContain(`position:${FAILED}`)
  await card.click()
  await expect.poll(() => page.url()).toContain('open:')

  const shared = partsOf(await open(new URL(page.url()).search))
  expect(await shared.slider.inputValue()).toBe(String(FAILED))
  expect(await shared.card.getAttribute('aria-expanded')).toBe('true')
})

test('the toolbar switches theme, direction and width', async () => {
  const page = await open(`?path=/story/${STORY}`)
  const { card } = partsOf(page)
  await card.waitFor()
  for (const [menu, option] of [
    [/^Theme/, 'Dark'],
    [/^Direction/, 'Right to left'],
    [/^Viewport/, 'Phone'],
  ] as const) {
    await page.getByRole('button', { name: menu }).first().click()
    await page.getByRole('option', { name: option }).click()
  }
  const look = () =>
    card.evaluate((element) => [
      getComputedStyle(element).color,
      getComputedStyle(element).direction,
      innerWidth,
    ])
  await expect.poll(look).toEqual([MUTED.dark, 'rtl', 360])
})

test('a moment with a running tool gives the same screenshot on each load', async () => {
  async function shoot() {
    const page = await open(`iframe.html?id=${STORY}&args=position:${RUNNING}`)
    await page.locator('[data-icon="running"]').first().waitFor()
    return page.screenshot()
  }
  expect((await shoot()).equals(await shoot())).toBe(true)
})
