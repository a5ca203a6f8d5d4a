import type { Meta, StoryObj } from '@storybook/react-vite'
import { Chat } from 'turnline'
import { playerArgTypes } from 'turnline/player'
import { scenarios } from 'turnline/testing'

export default {
  title: 'Chat',
  component: Chat,
  argTypes: playerArgTypes,
  args: { sessionId: 'story' },
  parameters: { layout: 'fullscreen' },
} satisfies Meta

export const CodingRun: StoryObj = { parameters: { scenario: scenarios.codingRun } }
