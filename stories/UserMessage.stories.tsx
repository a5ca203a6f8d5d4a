import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect, fn } from 'storybook/test'
import { UserMessage } from 'turnline'
import { scenario, scenarios, user } from 'turnline/testing'
import { files } from './files.ts'
import { itemsOf } from './moments.ts'

export default { title: 'Components/UserMessage', component: UserMessage } satisfies Meta<typeof UserMessage>

type Story = StoryObj<typeof UserMessage>

export const Prompt: Story = { args: { item: itemsOf('user', scenarios.firstPrompt)[0] } }
export const Steer: Story = { args: { item: itemsOf('user', scenarios.steerDelivered)[1] } }
export const RightToLeft: Story = { args: { item: itemsOf('user', scenarios.rightToLeft)[0] } }
export const Pasted: Story = {
  args: {
    item: itemsOf(
      'user',
      scenario(
        user(`Why does *this* fail?\n\n  at https://shop.example.com/${'assets/'.repeat(16)}cart.js:18`),
      ),
    )[0],
  },
}

export const WithFiles: Story = {
  args: { item: itemsOf('user', scenario(user('The total is wrong on both', files)))[0] },
}

export const Editing: Story = {
  args: { ...WithFiles.args, onReplace: fn() },
  async play({ canvas, userEvent }) {
    await userEvent.click(canvas.getByRole('button', { name: 'Edit this message' }))
    await expect(canvas.getByRole('textbox')).toHaveValue('The total is wrong on both')
  },
}
