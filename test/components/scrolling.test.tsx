import { localRecord } from 'turnline/core'
import { cost, say, scenario, tools, user, wait } from 'turnline/testing'
import { describe, expect, it } from 'vitest'
import { page, userEvent } from 'vitest/browser'
import { bash, button, chat, gate, turns } from '../support/chat.tsx'
import { frames } from '../support/render.tsx'

const distance = (scroller: HTMLElement) =>
  Math.round(scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop)
const top = (element: Element) => element.getBoundingClientRect().top
const paragraphs = Array.from({ length: 6 }, () => [gate, '\n\nMore words arrive.']).flat()
const touch = (target: Element, type: string, clientY: number) =>
  target.dispatchEvent(new TouchEvent(type, { touches: [new Touch({ identifier: 1, target, clientY })] }))

async function streaming(history = 12) {
  const view = chat(scenario(turns(history), user('Go'), say('Beginning', ...paragraphs, gate)))
  await view.until(gate)
  return view
}

describe.each([12, 3000])('after %i turns', (history) => {
  it('opens at the end and follows the stream', async () => {
    const view = await streaming(history)
    for (let count = 0; count < 4; count++) {
      expect(distance(view.scroller())).toBe(0)
      await view.until(gate)
    }
    expect(view.scroller().scrollTop).toBeGreaterThan(500)
  })

  it.each([
    ['a 20px wheel', (scroller: HTMLElement) => userEvent.wheel(scroller, { delta: { y: -20 } })],
    ['a key', (scroller: HTMLElement) => (scroller.focus(), userEvent.keyboard('{ArrowUp}'))],
    [
      'a touch',
      (scroller: HTMLElement) => (touch(scroller, 'touchstart', 100), touch(scroller, 'touchmove', 120)),
    ],
    ['the scrollbar', (scroller: HTMLElement) => (scroller.scrollTop -= 10)],
  ])('lets go at %s, until the reader jumps to the latest', async (_, move) => {
    const view = await streaming(history)
    await move(view.scroller())
    await frames(20)
    const reading = page.getByText('Beginning').element()
    const before = top(reading)
    for (let count = 0; count < 5; count++) await view.until(gate)
    expect(top(reading)).toBe(before)
    await button('Jump to latest').click()
    await view.until(gate)
    expect([distance(view.scroller()), view.find('.tl-jump')]).toEqual([0, null])
  })

  it('leaves a clicked header where it was, and keeps its card open through a trip to the top', async () => {
    const later = turns(history > 12 ? 100 : 1)
    const view = chat(scenario(turns(history), user('Go'), tools(bash), cost(0.01), wait(gate), later), {
      tools: { bash: { body: () => <div style={{ height: 600 }}>Tall body</div> } },
    })
    await view.until(gate)
    const header = view.find('.tl-line')
    const before = top(header)
    await userEvent.click(header)
    await frames(3)
    expect(top(header)).toBe(before)
    await button('Jump to latest').click()
    await view.finish()
    expect(view.text().includes('Tall body')).toBe(history === 12)
    for (let step = 0; step < 60 && !view.find('.tl-line'); step++) {
      view.scroller().scrollTop -= 500
      await frames()
    }
    expect(view.text()).toContain('Tall body')
  })
})

it('follows again when the reader scrolls back to the end, or sends', async () => {
  const view = await streaming()
  for (const comeBack of [() => (view.scroller().scrollTop = 1e6), () => view.type('Next{Enter}')]) {
    view.scroller().scrollTop -= 300
    await view.until(gate)
    expect(distance(view.scroller())).toBeGreaterThan(300)
    await comeBack()
    await frames()
    await view.until(gate)
    expect(distance(view.scroller())).toBe(0)
  }
})

it('keeps the item being read in place when items are inserted, or an image loads, above it', async () => {
  const view = chat(scenario(say('No prompt yet'), turns(12), say('Growing', ...paragraphs)))
  await view.until(gate)
  const reading = page.getByText('Answer 5').element()
  reading.scrollIntoView({ block: 'center' })
  await frames()
  const before = top(reading)
  view.links[0]!.append([localRecord('prompt', { turn: 1, text: 'A late\nprompt\nof three lines' })])
  await view.until(gate)
  expect(view.texts('.tl-bubble')[0]).toContain('A late')
  expect(Math.abs(top(reading) - before)).toBeLessThanOrEqual(1)
  view.find('.tl-text').style.height = '333px'
  await frames()
  expect(Math.abs(top(reading) - before)).toBeLessThanOrEqual(1)
})

it('goes on reading from the same line after "Show all"', async () => {
  const view = chat(scenario(tools({ ...bash, output: 'line\n'.repeat(500) })))
  await view.finish()
  await button(/bash/).click()
  const output = view.find('.tl-section:last-child .tl-terminal')
  const before = top(output)
  await button('Show all').click()
  await frames(3)
  expect([top(output), output.offsetHeight > 5000]).toEqual([before, true])
})

it('keeps the last line in view while the composer grows', async () => {
  const view = await streaming()
  const height = view.box().offsetHeight
  await view.type('1{Shift>}{Enter}2{Enter}3{Enter}4{Enter}5{Enter}{/Shift}6')
  await frames()
  expect([view.box().offsetHeight - height, distance(view.scroller())]).toEqual([5 * 24, 0])
})

it.each([
  ['a paragraph', 'Pick this word', [' and more', ' **bold** text', '\n\nNext\n\n```js\nlet a', ' = 1\n```']],
  ['a code block', '```js\nlet word', [' = 1', '\nlet b = 2\n', '```\n\nDone']],
])('keeps a selection in %s through each step and the ending', async (_, first, steps) => {
  const view = chat(scenario(user('Go'), say(...[first, ...steps].flatMap((text) => [text, gate]))))
  await view.until(gate)
  if (first.startsWith('```')) await expect.poll(() => view.find('[data-token]')).not.toBeNull()
  const walker = document.createTreeWalker(view.find('.tl-markdown'), NodeFilter.SHOW_TEXT)
  while (walker.nextNode() && !walker.currentNode.nodeValue!.includes('word'));
  const [node, at] = [walker.currentNode, walker.currentNode.nodeValue!.indexOf('word')]
  getSelection()!.setBaseAndExtent(node, at, node, at + 4)
  for (const moment of [...steps.map(() => gate), 'run-end' as const]) {
    await view.until(moment)
    expect(String(getSelection())).toBe('word')
  }
})

describe('the window', () => {
  it('holds a session of ordinary length whole, and a long one in part', async () => {
    const view = chat(scenario(turns(100), wait(gate), turns(4900)))
    await view.until(gate)
    expect(view.texts('.tl-text')).toHaveLength(100)
    await view.finish()
    expect(view.texts('.tl-row').length).toBeLessThan(60)
    expect(distance(view.scroller())).toBe(0)
  })

  it('scrolls back through rows of any height without a jump', async () => {
    const view = chat(
      scenario(turns(1000, (index) => `Answer ${index}${'\n\nLine'.repeat((index * 7) % 23)}`)),
    )
    await view.finish()
    const scroller = view.scroller()
    const moves = new Set<number>()
    for (let step = 0; step < 60; step++) {
      const row = [...scroller.querySelectorAll('.tl-row')].find(
        (row) => row.getBoundingClientRect().bottom > top(scroller),
      )!
      expect(top(row)).toBeLessThanOrEqual(top(scroller))
      const before = top(row)
      scroller.scrollTop -= 200
      await frames(3)
      moves.add(Math.round((top(row) - before) / 2) * 2)
    }
    expect([...moves]).toEqual([200])
    scroller.scrollTop = 0
    await expect.poll(() => ((scroller.scrollTop = 0), view.text())).toContain('Question 0')
  })
})
