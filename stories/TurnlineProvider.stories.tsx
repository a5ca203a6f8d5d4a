import type { Meta, StoryObj } from '@storybook/react-vite'
import { Chat, TurnlineProvider } from 'turnline'
import { nahRunTransport } from 'turnline/nah'
import { startNahRun } from 'turnline/testing'
import { fullPage } from './moments.ts'

export default {
  title: 'Components/TurnlineProvider',
  component: TurnlineProvider,
  parameters: fullPage,
} satisfies Meta<typeof TurnlineProvider>

type Story = StoryObj<typeof TurnlineProvider>

/** The scripted agent runs in the page, and answers in real time. */
export const LiveAgent: Story = {
  args: { transport: nahRunTransport({ start: ({ prompt }) => startNahRun({ prompt }) }), storage: false },
  render: (args) => (
    <TurnlineProvider {...args}>
      <Chat suggestions={['Why is the checkout test flaky?', 'Deploy this to staging']} />
    </TurnlineProvider>
  ),
}
