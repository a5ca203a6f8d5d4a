import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect } from 'storybook/test'
import { TurnlineProvider } from 'turnline'
import type { Transport } from 'turnline/core'
import { Console } from 'turnline/inspector'
import { play, scenarios } from 'turnline/testing'
import { fullPage, itemsOf } from './moments.ts'

const NAMES = ['codingRun', 'failed', 'suspended', 'report'] as const

/** One session for each scenario, under its name. */
const transport: Transport = {
  dialect: scenarios.codingRun.dialect,
  connect: (link) =>
    play(
      scenarios[NAMES.find((name) => name === link.sessionId) ?? 'firstPrompt'],
      Infinity,
    ).transport.connect(link),
  list: async () => ({
    sessions: NAMES.map((id) => {
      const [prompt] = itemsOf('user', scenarios[id])
      return {
        id,
        title: prompt?.text,
        status: id === 'suspended' ? id : 'idle',
        failed: id === 'failed',
        model: 'scripted',
        createdAt: prompt?.at,
        updatedAt: prompt?.at,
      }
    }),
  }),
}

export default {
  title: 'Inspector/Console',
  component: Console,
  parameters: fullPage,
  decorators: (Story) => (
    <TurnlineProvider transport={transport} storage={false}>
      <Story />
    </TurnlineProvider>
  ),
} satisfies Meta<typeof Console>

type Story = StoryObj<typeof Console>

export const Sessions: Story = {}

export const OpenSession: Story = {
  async play({ canvas, userEvent }) {
    await userEvent.click(await canvas.findByText('Try the payments upgrade'))
    await expect(await canvas.findByText('The model provider is overloaded.')).toBeVisible()
  },
}
