import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect, spyOn } from 'storybook/test'
import { CopyButton } from 'turnline'

export default {
  title: 'Components/CopyButton',
  component: CopyButton,
  args: { getText: () => 'npm test' },
} satisfies Meta<typeof CopyButton>

type Story = StoryObj<typeof CopyButton>

export const Idle: Story = {}
export const Copied: Story = copying(() => Promise.resolve(), 'Copied')
export const Refused: Story = copying(
  () => Promise.reject(new Error('Not allowed')),
  'The browser did not allow copying',
)

/** A browser gives its clipboard only to a real click. */
function copying(writeText: () => Promise<void>, message: string): Story {
  return {
    beforeEach() {
      const spy = spyOn(navigator.clipboard, 'writeText').mockImplementation(writeText)
      return () => spy.mockRestore()
    },
    async play({ canvas }) {
      canvas.getByRole('button').click()
      await expect(await canvas.findByRole('button', { name: message })).toBeVisible()
    },
  }
}
