import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect, fn } from 'storybook/test'
import { SessionList } from 'turnline'

const sessions = (
  [
    ['running', 'Why is the checkout test flaky?'],
    ['awaiting-approval', 'Deploy this to staging'],
    ['idle', 'Compare our three caching options'],
    ['suspended', 'Rebuild the search index tonight'],
    ['expired', 'Try the payments upgrade'],
  ] as const
).map(([status, title], index) => ({
  id: status,
  status,
  title,
  createdAt: Date.UTC(2026, 2, 9 - index, 12),
}))

export default {
  title: 'Components/SessionList',
  component: SessionList,
  args: { onSelect: fn(), onDelete: fn(), style: { maxInlineSize: '18rem' } },
} satisfies Meta<typeof SessionList>

type Story = StoryObj<typeof SessionList>

export const EachStatus: Story = { args: { sessions, selectedId: 'idle', onLoadMore: fn() } }
export const Loading: Story = { args: { sessions: undefined } }
export const Empty: Story = { args: { sessions: [] } }
export const Failed: Story = { args: { sessions: undefined, error: { code: 'network' } } }

export const ConfirmingDelete: Story = {
  args: { sessions },
  async play({ canvas, userEvent, args }) {
    await userEvent.click(await canvas.findByRole('button', { name: 'Delete Try the payments upgrade' }))
    await expect(canvas.getByRole('button', { name: 'Keep' })).toBeVisible()
    await expect(args.onDelete).not.toHaveBeenCalled()
  },
}
