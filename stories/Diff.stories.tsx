import type { Meta, StoryObj } from '@storybook/react-vite'
import { Diff } from 'turnline'

export default { title: 'Components/Diff', component: Diff } satisfies Meta<typeof Diff>

type Story = StoryObj<typeof Diff>

export const Changed: Story = {
  args: {
    before: '  refreshTotals(cart)\n  return cart',
    after: '  await refreshTotals(cart)\n  return cart',
  },
}
export const Added: Story = { args: { before: '', after: 'export const HOLD_MINUTES = 10' } }
export const Removed: Story = { args: { before: "import { log } from '../legacy/log'", after: '' } }
