import type { Meta, StoryObj } from '@storybook/react-vite'
import { Timeline } from 'turnline'
import { scenarios } from 'turnline/testing'
import { itemsOf } from './moments.ts'

export default { title: 'Components/Timeline', component: Timeline } satisfies Meta<typeof Timeline>

type Story = StoryObj<typeof Timeline>

export const Finished: Story = { args: { timeline: scenarios.toolFailure.timeline() } }
export const WithoutTools: Story = { args: { ...Finished.args, hideTools: true } }
export const Selected: Story = {
  args: { ...Finished.args, selectedId: itemsOf('tool', scenarios.toolFailure)[0]?.id },
}
export const ReadOnlyApproval: Story = { args: { timeline: scenarios.approvalDenied.timeline('run-end') } }
