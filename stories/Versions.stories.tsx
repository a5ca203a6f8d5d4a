import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect, fn } from 'storybook/test'
import { Versions } from 'turnline'
import { VersionedTimeline } from './VersionedTimeline.tsx'
import { releaseNotes } from './versions.ts'

const turn = (index: number) => ({ id: 'turn', versions: { index, count: 3 } })

export default {
  title: 'Components/Versions',
  component: Versions,
  args: { turn: turn(1), onShowVersion: fn(), onDeleteVersion: fn() },
} satisfies Meta<typeof Versions>

type Story = StoryObj<typeof Versions>

export const Middle: Story = {}
export const Last: Story = { args: { turn: turn(2) } }
export const ReadOnly: Story = { args: { onShowVersion: undefined, onDeleteVersion: undefined } }

export const Deleting: Story = {
  async play({ canvas, userEvent }) {
    await userEvent.click(canvas.getByRole('button', { name: 'Delete this version' }))
    await expect(canvas.getByText(/erases this version/)).toBeVisible()
  },
}

export const InATimeline: Story = {
  render: () => <VersionedTimeline branches={releaseNotes} onReplace={fn()} />,
  async play({ canvas, userEvent }) {
    await userEvent.click(canvas.getByRole('button', { name: 'Previous version' }))
    await expect(canvas.getByText('2 / 3')).toBeVisible()
  },
}
