import type { Meta, StoryObj } from '@storybook/react-vite'
import { Markdown } from 'turnline'
import { type Moment, type Recording, scenarios } from 'turnline/testing'
import { itemsOf, wrote } from './moments.ts'

const textOf = (source: Recording, moment?: Moment) => itemsOf('text', source, moment).at(-1)?.text

export default { title: 'Components/Markdown', component: Markdown } satisfies Meta<typeof Markdown>

type Story = StoryObj<typeof Markdown>

export const Answer: Story = { args: { text: textOf(scenarios.comparison) } }
export const HardCases: Story = { args: { text: textOf(scenarios.hardMarkdown) } }
export const MidTable: Story = { args: { text: textOf(scenarios.timedOut), streaming: true } }
export const MidCode: Story = {
  args: { text: textOf(scenarios.comparison, wrote('redis.del')), streaming: true },
}
export const Unhighlighted: Story = { args: { text: textOf(scenarios.approvalGiven), highlighter: false } }
