import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect, waitFor, within } from 'storybook/test'
import { scenarios } from 'turnline/testing'
import { AllStates as Page } from './AllStates.tsx'

export default {
  title: 'Pages/All states',
  tags: ['!autodocs'],
  render: () => <Page />,
  parameters: { layout: 'fullscreen' },
} satisfies Meta

export const AllStates: StoryObj = {
  name: 'All states',
  async play({ canvasElement }) {
    const tile = (name: string) => canvasElement.querySelector<HTMLElement>(`article[aria-label="${name}"]`)!
    for (const name of Object.keys(scenarios).filter((name) => name !== 'tenThousandItems'))
      await waitFor(() => expect(tile(name).querySelector('.tl-row'), name).not.toBeNull())
    await expect(tile('Streaming').querySelector('[data-streaming] table')).toBeVisible()
    await expect(tile('Reconnecting').querySelector('[data-connection="reconnecting"]')).toBeVisible()
    await expect(within(tile('Awaiting approval')).getByRole('button', { name: 'Approve' })).toBeVisible()
  },
}
