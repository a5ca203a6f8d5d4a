import axe from 'axe-core'
import { createRef } from 'react'
import * as kit from 'turnline'
import { localRecord } from 'turnline/core'
import { approve, fail, say, scenario, tools, user, wait } from 'turnline/testing'
import { describe, expect, it, onTestFinished } from 'vitest'
import { commands, userEvent } from 'vitest/browser'
import { chat, gate, turns, without } from '../support/chat.tsx'
import { frames, render } from '../support/render.tsx'
import { parts } from './states.tsx'

async function unfold(root: HTMLElement) {
  for (let depth = 0; depth < 3; depth++) {
    for (const toggle of root.querySelectorAll<HTMLElement>(
      '[aria-expanded=false], .tl-session:first-child .tl-icon-button',
    ))
      toggle.click()
    await frames()
  }
}

function addStyle(css: string, first = false) {
  const style = Object.assign(document.createElement('style'), { textContent: css })
  document.head[first ? 'prepend' : 'append'](style)
  onTestFinished(() => style.remove())
}

it('covers every public component', () => {
  expect(Object.keys(parts)).toEqual(
    Object.keys(kit)
      .filter((name) => /^[A-Z]/.test(name) && name !== 'TurnlineProvider')
      .sort(),
  )
})

describe.each(Object.entries(parts))('%s', (_, part) => {
  it('passes className, ref and DOM props to its root', () => {
    const ref = createRef<HTMLElement>()
    const view = render(part({ className: 'mine', id: 'own', ref: ref as never }))
    expect(ref.current).toBe(view.find('#own.mine.tl-root'))
    expect(ref.current).not.toBeNull()
  })

  it.each([
    ['light', '#fff'],
    ['dark', '#141517'],
  ])('has no axe violation in %s, folded or unfolded', async (theme, background) => {
    const { container } = render(
      <div data-theme={theme} style={{ background, position: 'absolute', width: 800 }}>
        {part({})}
      </div>,
    )
    for (const step of [frames, () => unfold(container)]) {
      await step()
      const { violations } = await axe.run(container, { resultTypes: ['violations'] })
      expect(
        violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html} ${nodes[0]?.failureSummary}`),
      ).toEqual([])
    }
  })

  it.each(['ltr', 'rtl'])('fits 320px, written %s', async (dir) => {
    const { container, find } = render(
      <div dir={dir} style={{ width: 320, overflowX: 'auto' }}>
        {part({})}
      </div>,
    )
    await unfold(container)
    const boxes = [find('[dir]'), ...container.querySelectorAll('.tl-timeline, .tl-sessions')]
    expect(boxes.map((box) => box.scrollWidth - box.clientWidth)).toEqual(boxes.map(() => 0))
  })
})

describe('a screen reader', () => {
  function listen(view: ReturnType<typeof chat>) {
    const heard: string[] = []
    const observer = new MutationObserver((changes) => {
      for (const { target, addedNodes, type } of changes) {
        const live = (target instanceof Element ? target : target.parentElement)?.closest(
          '[aria-live], [role=log], [role=status], [role=alert]',
        )
        if (live)
          heard.push(
            ...[...(type === 'characterData' ? [target] : addedNodes)].map((node) => node.textContent!),
          )
      }
    })
    observer.observe(view.container, { subtree: true, childList: true, characterData: true })
    return heard
  }

  it('hears a reply once when it ends, and nothing of the history', async () => {
    const [reply, same] = [say('**Bold**', ' x'.repeat(29)), turns(2, () => 'Same')]
    const view = chat(scenario(turns(3), wait(gate), user('Go'), reply, same))
    const heard = listen(view)
    await view.until(gate)
    await view.until('run-start')
    for (let count = 0; count < 30; count++) await view.until('delta')
    expect(heard).toEqual([])
    for (const _ of [1, 2, 3]) await view.until('run-end')
    expect(heard).toEqual([`Bold${' x'.repeat(29)}`, 'Same', 'Same'])
  })

  it('hears nothing of a history that arrives after a restored message', async () => {
    const view = chat(scenario(turns(3)))
    const heard = listen(view)
    const message = { id: 'k', text: 'x', delivery: 'steer', phase: 'sending' } as const
    view.links[0]!.append([localRecord('pending', { message })])
    await frames(3)
    await view.finish()
    expect(heard).toEqual([])
  })

  it('hears an approval request, and a failure with its cause', async () => {
    const deploy = tools({ name: 'deploy', needsApproval: true })
    const held = scenario(user('Go'), deploy, approve(), fail('Overloaded'))
    const view = chat(without(held, 'approval-request'))
    const heard = listen(view)
    for (const moment of ['run-start', 'run-end', 'run-end'] as const) await view.until(moment)
    expect(heard).toEqual(['Approval needed for deploy', 'This turn failed\nOverloaded'])
  })
})

it('reaches every control by keyboard, with a visible focus', async () => {
  const { container } = render(
    <>
      {parts.Timeline!({})}
      {parts.SessionList!({})}
    </>,
  )
  const controls = [...container.querySelectorAll<HTMLElement>('button, a[href], [tabindex="0"]')]
  for (const control of controls) {
    await userEvent.tab()
    const { outlineWidth, outlineStyle, opacity } = getComputedStyle(control)
    expect([document.activeElement, outlineStyle, outlineWidth, opacity]).toEqual([
      control,
      'solid',
      '2px',
      '1',
    ])
  }
  expect(controls.length).toBeGreaterThan(25)
})

it('stands still under reduced motion, and keeps its outlines under forced colours', async () => {
  onTestFinished(() => commands.emulateMedia({ reducedMotion: null, forcedColors: null }))
  const view = render(
    <>
      {parts.ToolCall!({})}
      {parts.UserMessage!({})}
    </>,
  )
  expect(view.container.getAnimations({ subtree: true })).toHaveLength(1)
  await commands.emulateMedia({ reducedMotion: 'reduce', forcedColors: 'active' })
  expect(view.container.getAnimations({ subtree: true })).toEqual([])
  expect(getComputedStyle(view.find('.tl-bubble')).borderTopColor).toBe('rgb(0, 0, 0)')
})

describe('among a host’s styles', () => {
  it('has only selectors under its own classes', () => {
    const selectors = (rules: CSSRuleList): string[] =>
      [...rules].flatMap((rule) =>
        rule instanceof CSSStyleRule
          ? rule.selectorText.split(/(?<=:not\(tl tl tl\)\S*), /)
          : rule instanceof CSSMediaRule
            ? selectors(rule.cssRules)
            : [],
      )
    const own = selectors(
      [...document.styleSheets].find((sheet) => sheet.ownerNode?.textContent?.includes('.tl-root'))!.cssRules,
    )
    expect(own.filter((selector) => !selector.includes('.tl-'))).toEqual([])
    const { container } = render(
      <div className="dark">
        <h1>Host</h1>
        <button>Go</button>
        <pre>
          <code>x</code>
        </pre>
        <a href="/">Home</a>
      </div>,
    )
    expect(own.filter((selector) => container.querySelector(selector.replace(/::.*/, '')))).toEqual([])
    expect(own.length).toBeGreaterThan(100)
  })

  it('holds against a reset that loads later, and yields to a class that loaded earlier', async () => {
    const view = render(parts.Timeline!({ className: 'mine' }))
    await unfold(view.container)
    const looks = () =>
      [...view.container.querySelectorAll('.tl-root *:not(input)')].map((element) => {
        const { fontWeight, fontSize, color, listStyleType } = getComputedStyle(element)
        const { width, height } = element.getBoundingClientRect()
        return [
          element.localName,
          element.className,
          Math.round(width),
          Math.round(height),
          fontWeight,
          fontSize,
          color,
          element.localName === 'li' && listStyleType,
        ].join()
      })
    await expect.poll(() => view.find('.tl-code [data-token]')).not.toBeNull()
    await commands.emulateMedia({ reducedMotion: 'reduce' })
    onTestFinished(() => commands.emulateMedia({ reducedMotion: null }))
    const before = looks()
    addStyle(`*, ::before { box-sizing: border-box; margin: 0; padding: 0; border: 0 solid }
      h1, h2, h3 { font-size: inherit; font-weight: inherit } ol, ul { list-style: none } a { color: inherit }
      button { font: inherit; color: inherit; background: none } svg { display: block } table { border-collapse: collapse } code, pre { font-size: 1em }`)
    expect(looks()).toEqual(before)
    addStyle('.mine { overflow: visible; --tl-text: rgb(1, 2, 3) }', true)
    expect([getComputedStyle(view.find('.mine')).overflow, getComputedStyle(view.find('h2')).color]).toEqual([
      'visible',
      'rgb(1, 2, 3)',
    ])
  })
})
