import type { Meta, StoryObj } from '@storybook/react-vite'
import { CostFooter } from 'turnline'
import { answerTo } from './timelines.ts'

export default { title: 'CostFooter', component: CostFooter } satisfies Meta<typeof CostFooter>

export const WithEstimate: StoryObj<typeof CostFooter> = {
  args: {
    timeline: await answerTo('Compare our three caching options'),
    prices: () => ({ input: 3, cachedInput: 0.3, output: 15 }),
  },
}
