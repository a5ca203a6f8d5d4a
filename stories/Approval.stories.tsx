import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect, fn } from 'storybook/test'
import { Approval } from 'turnline'

export default {
  title: 'Components/Approval',
  component: Approval,
  args: { toolCallId: 'call_1', onRespond: fn() },
} satisfies Meta<typeof Approval>

type Story = StoryObj<typeof Approval>

export const Waiting: Story = {}

export const Denying: Story = {
  async play({ canvas, userEvent, args }) {
    await userEvent.click(await canvas.findByRole('button', { name: 'Deny' }))
    await expect(args.onRespond).toHaveBeenCalledWith({ toolCallId: 'call_1', approved: false })
  },
}
