import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect, fn } from 'storybook/test'
import { Banner } from 'turnline'

export default {
  title: 'Components/Banner',
  component: Banner,
  args: { connection: 'live', onReconnect: fn(), onResume: fn(), onNewChat: fn() },
} satisfies Meta<typeof Banner>

type Story = StoryObj<typeof Banner>

export const Reconnecting: Story = { args: { connection: 'reconnecting' } }
export const Missing: Story = { args: { connection: 'failed', error: { status: 404 } } }
export const Suspended: Story = { args: { status: 'suspended' } }
export const Expired: Story = { args: { status: 'expired' } }
export const Deleted: Story = { args: { status: 'deleted' } }

export const Failed: Story = {
  args: { connection: 'failed', error: { code: 'network' } },
  async play({ canvas, userEvent, args }) {
    await userEvent.click(await canvas.findByRole('button', { name: 'Retry' }))
    await expect(args.onReconnect).toHaveBeenCalledOnce()
  },
}
