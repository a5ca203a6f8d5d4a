import type { Meta, StoryObj } from '@storybook/react-vite'
import { Timeline } from 'turnline'
import { answerTo } from './timelines.ts'

export default { title: 'Timeline', component: Timeline } satisfies Meta<typeof Timeline>

export const CodingTurn: StoryObj<typeof Timeline> = {
  args: { timeline: await answerTo('Why is the checkout test flaky?') },
}
