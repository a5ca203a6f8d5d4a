import { Composer, Timeline, UserMessage, Versions } from 'turnline'
import { describe, expect, it, vi } from 'vitest'
import { page, userEvent } from 'vitest/browser'
import { VersionedTimeline } from '../../stories/VersionedTimeline.tsx'
import { type Branch, pathOf, releaseNotes } from '../../stories/versions.ts'
import { button } from '../support/chat.tsx'
import { frames, render } from '../support/render.tsx'

const placeOf = (element: Element) => {
  const { left, top } = element.getBoundingClientRect()
  return { left, top }
}

/** `length` turns in a row, followed by the versions in `next`. */
function line(name: string, length: number, next: readonly Branch[] = []): readonly Branch[] {
  let branches = next
  for (let number = length; number > 0; number--) {
    const id = `${name} "${number}"`
    branches = [{ id, prompt: `Question ${id}`, reply: `Answer ${id}`, next: branches }]
  }
  return branches
}

function show(branches: readonly Branch[], chosen?: readonly string[]) {
  const view = render(<VersionedTimeline branches={branches} chosen={chosen} style={{ height: '100%' }} />)
  return { ...view, scroller: view.find('.tl-timeline'), heard: () => view.find('.tl-announcer').textContent }
}

describe('the versions control', () => {
  it('shows only on a turn that has versions, and each version with the turns that followed it', async () => {
    const view = show(releaseNotes)
    expect(view.texts('.tl-versions')).toEqual(['3 / 3'])
    await button('Previous version').click()
    await button('Previous version').click()
    expect(view.texts('.tl-bubble').slice(1)).toEqual(['Write the release note', 'Give it a title'])
    await expect.element(page.getByRole('group', { name: 'Version 1 of 3' })).toMatchTextContent('1 / 3')
  })

  it('keeps the focus on an arrow through each switch, and at the end, where it does nothing', async () => {
    const view = show(releaseNotes, ['long'])
    const next = button('Next version').element() as HTMLElement
    next.focus()
    await userEvent.keyboard('{Enter}{Enter}{Enter}')
    expect(view.texts('.tl-versions')).toEqual(['3 / 3'])
    expect([document.activeElement === next, next.ariaDisabled]).toEqual([true, 'true'])
  })

  it('keeps its arrows still when the counter gains a digit', () => {
    const at = (index: number) => <Versions turn={{ id: `v${index}`, versions: { index, count: 10 } }} />
    const view = render(at(8))
    const before = placeOf(button('Previous version').element())
    view.rerender(at(9))
    expect(placeOf(button('Previous version').element())).toEqual(before)
  })
})

describe.each([
  { name: 'a short chat', before: 1, lengths: [1, 2, 30] },
  { name: 'a chat that scrolls', before: 20, lengths: [1, 30, 2] },
  { name: 'a chat that only one version makes long enough to window', before: 100, lengths: [1, 300, 2] },
  { name: 'a windowed chat', before: 300, lengths: [300, 1, 2] },
])('switching versions in $name', ({ before, lengths }) => {
  it('leaves the arrows under the pointer, whether the conversation grows or shrinks', async () => {
    const versions = lengths.flatMap((length, index) => line(`version ${index}`, length))
    const view = show(line('start', before, versions))
    await frames(3)
    view.find('.tl-versions').scrollIntoView({ block: 'nearest' })
    await frames(3)
    const control = view.find('.tl-versions')
    const place = placeOf(control)
    const steps = [
      ['Previous', 1],
      ['Previous', 0],
      ['Next', 1],
      ['Next', 2],
    ] as const
    for (const [arrow, index] of steps) {
      await button(`${arrow} version`).click()
      await frames(4)
      expect(view.text()).toContain(`Answer version ${index} "1"`)
      expect(control.contains(document.activeElement)).toBe(true)
      expect(Math.abs(placeOf(control).top - place.top)).toBeLessThanOrEqual(1)
    }
  })
})

it('leaves no empty space after a shorter version, once the reader has scrolled up or sent a message', async () => {
  const branches = line('start', 200, [...line('short', 1), ...line('long', 100)])
  const view = show(branches)
  const gap = () =>
    view.scroller.getBoundingClientRect().bottom -
    [...view.container.querySelectorAll('.tl-row, .tl-pending')].at(-1)!.getBoundingClientRect().bottom
  await frames(3)
  const usual = gap()

  async function switchAtTopOfView() {
    while (!view.find('.tl-versions')) {
      view.scroller.scrollTop -= 500
      await frames()
    }
    view.scroller.scrollTop += placeOf(view.find('.tl-versions')).top - placeOf(view.scroller).top
    await frames(3)
    await button('Previous version').click()
    await frames(3)
    expect(gap()).toBeGreaterThan(300)
  }

  await switchAtTopOfView()
  view.scroller.scrollTop -= 600
  await frames(3)
  view.scroller.scrollTop = 1e6
  await frames(3)
  expect(Math.abs(gap() - usual)).toBeLessThanOrEqual(1)

  await button('Next version').click()
  await frames(3)
  await switchAtTopOfView()
  const pending = [{ id: 'p', text: 'Next', delivery: 'follow-up', phase: 'sending' }] as const
  const sent = { timeline: { ...pathOf(branches, ['short "1"']), pending } }
  view.rerender(<VersionedTimeline branches={branches} style={{ height: '100%' }} {...sent} />)
  await frames(3)
  expect(Math.abs(gap() - usual)).toBeLessThanOrEqual(1)
})

describe('a screen reader', () => {
  it('hears the number of a version that is switched to, and none of its answers', async () => {
    const view = show(releaseNotes)
    await button('Previous version').click()
    await expect.poll(view.heard).toBe('Version 2 of 3')
    await button('Previous version').click()
    await expect.poll(view.heard).toBe('Version 1 of 3')
  })

  it('hears the answer of a new version, even one that replaces several turns and arrives whole', async () => {
    const view = render(<Timeline timeline={pathOf(line('old', 3))} />)
    view.rerender(<Timeline timeline={pathOf([...line('old', 3), ...line('new', 1)])} />)
    await expect.poll(() => view.find('.tl-announcer').textContent).toBe('Version 2 of 2\nAnswer new "1"')
  })
})

describe('deleting a version', () => {
  it('asks first, says what goes with it, and can be called off', async () => {
    const view = show(releaseNotes)
    await button('Delete this version').click()
    expect(view.text()).toContain('erases this version and the turns that followed it')
    await expect.element(button('Keep')).toHaveFocus()
    await userEvent.keyboard('{Escape}')
    await expect.element(button('Delete this version')).toHaveFocus()
    expect(view.texts('.tl-versions')).toEqual(['3 / 3'])
  })

  it('does not carry its question over to another version, or back', async () => {
    const view = show(releaseNotes)
    await button('Delete this version').click()
    await button('Previous version').click()
    expect(view.texts('.tl-versions')).toEqual(['2 / 3'])
    await button('Next version').click()
    expect(view.texts('.tl-versions')).toEqual(['3 / 3'])
  })

  it('keeps the focus in the conversation, even when the control goes', async () => {
    const view = show(releaseNotes)
    await button('Delete this version').click()
    await button('Delete').click()
    expect(view.text()).not.toContain('German')
    await expect.element(button('Delete this version')).toHaveFocus()
    await button('Delete this version').click()
    await button('Delete').click()
    expect([view.texts('.tl-versions'), document.activeElement]).toEqual([[], view.scroller])
    await expect.poll(view.heard).toBe('Version 1 of 1')
  })
})

it('says in a prompt’s edit box that sending keeps the version that is there', async () => {
  render(
    <UserMessage
      item={{ id: 'p', turnId: 't', messageId: 'm', kind: 'user', text: 'Hi' }}
      onReplace={() => {}}
    />,
  )
  await button('Edit this message').click()
  await expect
    .element(page.getByRole('textbox'))
    .toHaveAccessibleDescription('Sending starts a new version and keeps this one')
  await button('Cancel').click()
  await expect.element(button('Edit this message')).toHaveFocus()
})

it('cancels a composer’s note by its button or by Escape, and leaves the focus in the text', async () => {
  const onCancel = vi.fn()
  render(<Composer onSend={() => {}} note={{ text: 'Editing', onCancel }} />)
  await button('Cancel').click()
  await expect.element(page.getByRole('textbox')).toHaveFocus()
  await userEvent.keyboard('{Escape}')
  expect(onCancel).toHaveBeenCalledTimes(2)
})
