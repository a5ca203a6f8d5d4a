// @vitest-environment jsdom
import { readFileSync } from 'node:fs'
import { cleanup, fireEvent, render, screen } from '@testing-library/react'
import { createElement } from 'react'
import { Chat, TurnlineProvider } from 'turnline'
import { play, scenarios } from 'turnline/testing'
import { afterEach, expect, it } from 'vitest'
import './example.test.tsx'

afterEach(cleanup)

it('is the example in the manual', () => {
  const example = readFileSync('test/testing/example.test.tsx', 'utf8')
  expect(readFileSync('docs/testing.md', 'utf8')).toContain(example)
})

const mount = ({ transport }: ReturnType<typeof play>) =>
  render(createElement(TurnlineProvider, { transport }, createElement(Chat, { sessionId: 'test' })))

it('takes a prompt and an approval with no polyfills', async () => {
  const playback = play(scenarios.approvalGiven)
  mount(playback)
  const box = screen.getByRole('textbox')
  fireEvent.change(box, { target: { value: 'Ship it' } })
  fireEvent.keyDown(box, { key: 'Enter' })
  await expect.poll(() => playback.actions).toEqual([{ type: 'send', text: 'Ship it' }])
  playback.clock.until('run-end')
  fireEvent.click(await screen.findByRole('button', { name: 'Approve' }))
  await expect.poll(() => playback.actions.length).toBe(2)
  playback.clock.finish()
  await screen.findByText('To roll back:')
})

it.each(Object.entries(scenarios))('renders %s', async (_, scenario) => {
  const { container } = mount(play(scenario, Infinity))
  const prompt = scenario.timeline().items.findLast((item) => item.kind === 'user')
  await screen.findByText(prompt!.text)
  expect(container.textContent).not.toContain('This could not be shown.')
})
