import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect, fireEvent, spyOn, waitFor, within } from 'storybook/test'
import { scenario, scenarios, tools, user } from 'turnline/testing'
import docs from '../../docs/theming.md?raw'
import { ThemeEditor } from './ThemeEditor.tsx'

// Prose, code, a table, a failure and an approval.
const session = scenario(
  scenarios.codingRun.steps,
  user('Ship it to staging'),
  tools({
    name: 'bash',
    input: { command: './scripts/deploy.sh staging' },
    needsApproval: 'Staging is shared with the support team.',
  }),
)

export default {
  title: 'Pages/Theme',
  tags: ['!autodocs'],
  render: () => <ThemeEditor />,
  parameters: { layout: 'fullscreen', scenario: session },
} satisfies Meta

export const Theme: StoryObj = {
  async play({ canvas, userEvent }) {
    // The docs shorten `--tl-code-string` to `-string`.
    const documented = [...docs.matchAll(/`(--tl-|-)(\w[\w-]*)`/g)].map(
      ([, start, name]) => `--tl-${start === '-' ? 'code-' : ''}${name}`,
    )
    const fields = canvas.getAllByText(/^--tl-/, { selector: 'label' }).map((label) => label.textContent)
    await expect(new Set(fields)).toEqual(new Set(documented))

    const approve = await canvas.findByRole('button', { name: 'Approve' })
    const result = within(canvas.getByRole('region', { name: 'Your CSS' }))
    await userEvent.type(canvas.getByLabelText('--tl-radius'), '2px')
    await userEvent.type(canvas.getByLabelText('--tl-column'), '4{Backspace}')
    await fireEvent.input(canvas.getByLabelText('--tl-accent, light'), { target: { value: '#9c3517' } })
    await waitFor(() => expect(approve).toHaveStyle({ borderRadius: '2px' }))
    const dark = getComputedStyle(approve).colorScheme === 'dark'
    await expect(approve).toHaveStyle({ backgroundColor: dark ? '#e9eaec' : '#9c3517' })

    // Opening the page must not overwrite the reader's clipboard.
    const write = spyOn(navigator.clipboard, 'writeText').mockResolvedValue()
    try {
      await userEvent.click(result.getByRole('button', { name: 'Copy' }))
      await expect(write).toHaveBeenCalledWith(
        '.tl-root {\n  --tl-radius: 2px;\n  --tl-accent: light-dark(#9c3517, #e9eaec);\n}',
      )
    } finally {
      write.mockRestore()
    }

    await userEvent.click(result.getByRole('button', { name: 'Reset' }))
    await expect(approve).toHaveStyle({ borderRadius: '8px' })
    result.getByRole('button', { name: 'Reset' }).blur()
  },
}
