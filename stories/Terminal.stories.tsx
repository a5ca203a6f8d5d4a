import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect } from 'storybook/test'
import { Terminal } from 'turnline'
import { scenarios } from 'turnline/testing'
import { itemsOf } from './moments.ts'

export default { title: 'Components/Terminal', component: Terminal } satisfies Meta<typeof Terminal>

type Story = StoryObj<typeof Terminal>

export const Colours: Story = { args: { text: itemsOf('tool', scenarios.codingRun)[0]?.output } }
export const Literal: Story = { args: { text: 'echo safe\r\u001b[2Krm -rf build', literal: true } }
export const Clamped: Story = {
  args: { text: Array.from({ length: 40 }, (_, index) => `Imported batch ${index + 1}`).join('\n') },
}

export const Expanded: Story = {
  ...Clamped,
  async play({ canvas, userEvent }) {
    await userEvent.click(await canvas.findByRole('button', { name: /Show all/ }))
    await expect(canvas.getByRole('button', { name: 'Show less' })).toBeVisible()
  },
}
