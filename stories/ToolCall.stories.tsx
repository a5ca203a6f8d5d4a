import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect, fn, waitFor } from 'storybook/test'
import { ToolCall } from 'turnline'
import type { ToolItem } from 'turnline/core'
import { scenario, scenarios, tools, user } from 'turnline/testing'
import { itemsOf } from './moments.ts'

const calls = itemsOf('tool', scenarios.codingRun)

export default { title: 'Components/ToolCall', component: ToolCall } satisfies Meta<typeof ToolCall>

type Story = StoryObj<typeof ToolCall>

export const Succeeded: Story = { args: { call: calls.at(-1) } }
export const Running: Story = { args: { call: itemsOf('tool', scenarios.codingRun, 'tool-call')[0] } }
export const Failed: Story = { args: { call: calls[0] } }
export const Interrupted: Story = {
  args: { call: calls[0] && { ...calls[0], status: 'interrupted', output: undefined } },
}
export const AwaitingApproval: Story = {
  args: { call: itemsOf('tool', scenarios.approvalDenied, 'run-end')[0], onRespond: fn() },
}
export const Denied: Story = {
  args: { call: calls[0] && { ...calls[0], status: 'denied', output: undefined } },
}
export const OpenOnError: Story = opened(calls[0], /4 failed/)
export const OpenOnEdit: Story = opened(
  calls.find(({ name }) => name === 'edit'),
  /await refreshTotals/,
)
export const OpenOnJson: Story = opened(
  itemsOf(
    'tool',
    scenario(
      user('Where is it?'),
      tools({ name: 'find_order', input: { id: 4821 }, output: { status: 'shipped', items: 2 } }),
    ),
  )[0],
  /shipped/,
)

function opened(call: ToolItem | undefined, shown: RegExp): Story {
  return {
    args: { call },
    async play({ canvas, userEvent }) {
      await userEvent.click(canvas.getByRole('button', { expanded: false }))
      await waitFor(() => expect(canvas.getByText(shown)).toBeVisible())
    },
  }
}
