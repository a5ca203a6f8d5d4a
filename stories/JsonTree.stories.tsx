import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect } from 'storybook/test'
import { JsonTree } from 'turnline'

export default { title: 'Components/JsonTree', component: JsonTree } satisfies Meta<typeof JsonTree>

type Story = StoryObj<typeof JsonTree>

export const Nested: Story = {
  args: { value: { order: 4821, paid: true, coupon: null, items: [{ name: 'Teapot', cents: 2400 }] } },
}

export const LongList: Story = {
  args: { value: Array.from({ length: 60 }, (_, index) => 1001 + index) },
  async play({ canvas, userEvent }) {
    await userEvent.click(await canvas.findByRole('button', { name: /more/ }))
    await expect(canvas.getByText('1060')).toBeVisible()
  },
}
