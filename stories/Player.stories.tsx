import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect } from 'storybook/test'
import { Chat } from 'turnline'
import { Player } from 'turnline/player'
import { scenarios } from 'turnline/testing'
import { drop } from './files.ts'
import { fullPage } from './moments.ts'

export default {
  title: 'Player/Player',
  component: Player,
  parameters: fullPage,
  args: { scenario: scenarios.toolFailure },
  argTypes: { scenario: { control: false } },
  render: (args) => (
    <Player {...args}>
      <Chat sessionId="story" />
    </Player>
  ),
} satisfies Meta<typeof Player>

type Story = StoryObj<typeof Player>

export const Paused: Story = { args: { position: 'tool-call' } }
export const Dark: Story = { args: { theme: 'dark' } }

export const Playing: Story = {
  args: { scenario: scenarios.firstPrompt, position: 0, speed: 4 },
  async play({ canvas, userEvent }) {
    await userEvent.click(await canvas.findByRole('button', { name: 'Play' }))
    await expect(await canvas.findByText('Cost', {}, { timeout: 8000 })).toBeVisible()
  },
}

export const SteppingBack: Story = {
  args: { position: 'tool-result' },
  async play({ canvas, userEvent }) {
    await canvas.findByRole('button', { name: /migrate.*Failed/ })
    await userEvent.click(await canvas.findByRole('button', { name: 'Step back' }))
    await expect(await canvas.findByRole('button', { name: /migrate.*Running/ })).toBeVisible()
  },
}

export const DroppingALog: Story = {
  args: { scenario: undefined, dialects: [scenarios.cjk.dialect] },
  async play({ canvas }) {
    dropLog(
      canvas.getByText(/Drop a session log/),
      scenarios.firstPrompt.records.map((record) => JSON.stringify(record)).join('\n'),
    )
    await expect(await canvas.findByText('How long do refunds take?')).toBeVisible()
  },
}

export const UnknownLog: Story = {
  ...DroppingALog,
  async play({ canvas }) {
    dropLog(canvas.getByText(/Drop a session log/), '{"order":4821}')
    await expect(await canvas.findByRole('alert')).toHaveTextContent(
      'not from a backend that this page knows',
    )
  },
}

function dropLog(target: Element, text: string) {
  drop(target, new File([text], 'session.jsonl'))
}
