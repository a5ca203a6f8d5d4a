import type { Meta, StoryObj } from '@storybook/react-vite'
import { Files } from 'turnline'

export default { title: 'Components/Files', component: Files } satisfies Meta<typeof Files>

type Story = StoryObj<typeof Files>

export const Several: Story = {
  args: {
    files: [
      { id: '1', name: 'error-report.md', url: 'data:,', bytes: 512 },
      {
        id: '2',
        name: 'orders-by-region-and-payment-method-for-the-first-quarter.csv',
        url: 'data:,',
        bytes: 2_400_000,
      },
    ],
  },
}
export const WithoutLink: Story = { args: { files: [{ id: '1', name: 'error-report.md', bytes: 512 }] } }
