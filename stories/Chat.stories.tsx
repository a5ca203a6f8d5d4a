import type { Meta, StoryObj } from '@storybook/react-vite'
import { Chat, TurnlineProvider } from 'turnline'
import { nahRunTransport } from 'turnline/nah'
import { startNahRun } from 'turnline/testing'

const transport = nahRunTransport({ start: ({ prompt }) => startNahRun({ prompt }) })

export default {
  title: 'Chat',
  component: Chat,
  parameters: { layout: 'fullscreen' },
  decorators: (Story) => (
    <TurnlineProvider transport={transport}>
      <Story />
    </TurnlineProvider>
  ),
} satisfies Meta<typeof Chat>

export const ScriptedAgent: StoryObj<typeof Chat> = {
  args: {
    style: { height: '100dvh' },
    suggestions: ['Why is the checkout test flaky?', 'Compare our three caching options'],
  },
}
