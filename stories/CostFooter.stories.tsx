import type { Meta, StoryObj } from '@storybook/react-vite'
import { CostFooter } from 'turnline'
import { scenarios } from 'turnline/testing'

export default { title: 'Components/CostFooter', component: CostFooter } satisfies Meta<typeof CostFooter>

type Story = StoryObj<typeof CostFooter>

export const Settled: Story = { args: { timeline: scenarios.codingRun.timeline() } }
export const UnderOneCent: Story = { args: { timeline: scenarios.costSettled.timeline() } }
export const Pending: Story = { args: { timeline: scenarios.costPending.timeline() } }
export const Unavailable: Story = { args: { timeline: scenarios.costUnavailable.timeline() } }
export const WithEstimate: Story = {
  args: { ...Unavailable.args, prices: () => ({ input: 3, cachedInput: 0.3, output: 15 }) },
}
