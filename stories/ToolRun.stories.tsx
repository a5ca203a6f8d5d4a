import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect } from 'storybook/test'
import { ToolRun } from 'turnline'
import { scenarios } from 'turnline/testing'
import { itemsOf } from './moments.ts'

export default { title: 'Components/ToolRun', component: ToolRun } satisfies Meta<typeof ToolRun>

type Story = StoryObj<typeof ToolRun>

export const Succeeded: Story = { args: { calls: itemsOf('tool', scenarios.parallelTools) } }
export const Running: Story = { args: { calls: itemsOf('tool', scenarios.parallelTools, 'tool-result') } }
export const WithFailure: Story = { args: { calls: itemsOf('tool', scenarios.codingRun) } }
export const WithDenial: Story = {
  args: {
    calls: itemsOf('tool', scenarios.parallelTools).map((call, index) =>
      index === 1 ? { ...call, status: 'denied', output: undefined } : call,
    ),
  },
}

export const Opened: Story = {
  ...Succeeded,
  async play({ canvas, userEvent }) {
    await userEvent.click(await canvas.findByRole('button', { name: /3 tool calls/ }))
    await expect(canvas.getByRole('button', { name: /npm test/ })).toBeVisible()
  },
}
