import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect, fn } from 'storybook/test'
import { PendingChip } from 'turnline'
import { scenarios } from 'turnline/testing'

const message = {
  id: '1',
  text: 'Then update the changelog',
  delivery: 'follow-up',
  phase: 'queued',
} as const

export default {
  title: 'Components/PendingChip',
  component: PendingChip,
  args: { onRetry: fn(), onEdit: fn(), onDiscard: fn() },
} satisfies Meta<typeof PendingChip>

type Story = StoryObj<typeof PendingChip>

export const Sending: Story = { args: { message: { ...message, phase: 'sending' } } }
export const Queued: Story = { args: { message } }
export const Steering: Story = {
  args: { message: scenarios.steerDelivered.timeline('message-queued').pending[0] },
}
export const Undelivered: Story = { args: { message: scenarios.steerUndelivered.timeline().pending[0] } }

export const Failed: Story = {
  args: { message: { ...message, phase: 'failed', error: { code: 'network' }, possiblyDelivered: true } },
  async play({ canvas, userEvent, args }) {
    await userEvent.click(await canvas.findByRole('button', { name: 'Retry' }))
    await expect(args.onRetry).toHaveBeenCalledWith(message.id)
  },
}
