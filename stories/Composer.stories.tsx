import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect, fn } from 'storybook/test'
import { Composer, defaultLabels } from 'turnline'
import { drop, files } from './files.ts'

export default { title: 'Components/Composer', component: Composer, args: { onSend: fn() } } satisfies Meta<
  typeof Composer
>

type Story = StoryObj<typeof Composer>

export const Empty: Story = {}
export const LongDraft: Story = {
  args: { value: 'Before you deploy:\n\n1. Run the migration\n2. Restart the workers' },
}
export const Steerable: Story = {
  args: { value: 'Leave the public API as it is', canSteer: true, onStop: fn() },
}
export const Running: Story = { args: { onStop: fn() } }
export const Stopping: Story = { args: { onStop: fn(), stopping: true } }
export const Blocked: Story = { args: { value: 'One more thing', blocked: true } }
export const WithNote: Story = {
  args: { value: 'Write it in German', note: { text: defaultLabels.editingMessage, onCancel: fn() } },
}

export const Sending: Story = {
  async play({ canvas, userEvent, args }) {
    await userEvent.type(canvas.getByRole('textbox'), 'Ship it{Enter}')
    await expect(args.onSend).toHaveBeenCalledWith('Ship it', expect.anything())
    await expect(canvas.getByRole('textbox')).toHaveValue('')
  },
}

const attachments = { accept: ['image/*', 'application/pdf'], maxBytes: 5_000_000, maxFiles: 5 }

export const WithFiles: Story = { args: { attachments, files, value: 'The total is wrong on both' } }

const report = () => new File(['%PDF'], 'quarterly-report-for-the-board.pdf', { type: 'application/pdf' })

export const Uploading: Story = {
  args: {
    attachments: { ...attachments, upload: () => new Promise(() => {}) },
    files,
    value: 'Compare these',
  },
  async play({ canvas }) {
    drop(canvas.getByRole('textbox'), report())
    await expect(await canvas.findByText('Uploading…')).toBeVisible()
    await expect(canvas.getByRole('button', { name: 'Send' })).toHaveAttribute('aria-disabled', 'true')
  },
}

export const FailedUpload: Story = {
  args: { attachments: { ...attachments, upload: () => Promise.reject(new Error('Your storage is full.')) } },
  async play({ canvas }) {
    drop(canvas.getByRole('textbox'), report())
    await expect(await canvas.findByRole('alert')).toHaveTextContent('Your storage is full.')
  },
}

export const RefusedFile: Story = {
  args: { attachments },
  async play({ canvas }) {
    drop(canvas.getByRole('textbox'), new File([''], 'orders.zip', { type: 'application/zip' }))
    await expect(await canvas.findByRole('alert')).toHaveTextContent('orders.zip')
  },
}
