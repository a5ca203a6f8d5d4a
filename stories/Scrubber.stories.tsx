import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect, fn } from 'storybook/test'
import { Scrubber } from 'turnline/inspector'

export default {
  title: 'Inspector/Scrubber',
  component: Scrubber,
  args: { length: 120, onChange: fn() },
} satisfies Meta<typeof Scrubber>

type Story = StoryObj<typeof Scrubber>

export const AtTheEnd: Story = { args: { position: undefined } }

export const Partway: Story = {
  args: { position: 40 },
  async play({ canvas, userEvent, args }) {
    await userEvent.click(await canvas.findByRole('button', { name: 'Step back' }))
    await expect(args.onChange).toHaveBeenCalledWith(39)
  },
}
