import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect, fn } from 'storybook/test'
import { EmptyState } from 'turnline'

export default { title: 'Components/EmptyState', component: EmptyState } satisfies Meta<typeof EmptyState>

type Story = StoryObj<typeof EmptyState>

export const Greeting: Story = {}
export const OwnGreeting: Story = { args: { children: 'Ask about any order' } }

export const Suggestions: Story = {
  args: { suggestions: ['Deploy this to staging', 'Which routes change data?'], onPick: fn() },
  async play({ canvas, userEvent, args }) {
    await userEvent.click(await canvas.findByRole('button', { name: 'Deploy this to staging' }))
    await expect(args.onPick).toHaveBeenCalledWith('Deploy this to staging')
  },
}
