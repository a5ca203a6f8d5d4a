import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect } from 'storybook/test'
import { Reasoning } from 'turnline'
import { scenarios } from 'turnline/testing'
import { itemsOf, wrote } from './moments.ts'

export default { title: 'Components/Reasoning', component: Reasoning } satisfies Meta<typeof Reasoning>

type Story = StoryObj<typeof Reasoning>

export const Thinking: Story = {
  args: { item: itemsOf('reasoning', scenarios.reasoning, wrote('gives 64'))[0] },
}
export const Finished: Story = { args: { item: itemsOf('reasoning', scenarios.reasoning)[0] } }

export const Opened: Story = {
  ...Finished,
  async play({ canvas, userEvent }) {
    await userEvent.click(await canvas.findByRole('button', { name: /Thought/ }))
    await expect(canvas.getByText(/The gap is 20%/)).toBeVisible()
  },
}
