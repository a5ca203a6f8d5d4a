import type { Meta, StoryObj } from '@storybook/react-vite'
import { Notice } from 'turnline'
import type { NoticeItem } from 'turnline/core'
import { notice, scenario, user } from 'turnline/testing'
import { files } from './files.ts'
import { itemsOf } from './moments.ts'

const showing = (aside: NoticeItem['notice']) => ({
  args: { item: itemsOf('notice', scenario(user('Go on'), notice(aside)))[0] },
})

export default { title: 'Components/Notice', component: Notice } satisfies Meta<typeof Notice>

type Story = StoryObj<typeof Notice>

export const Compaction: Story = showing({ type: 'compaction', dropped: 14, kept: 4 })
export const Problem: Story = showing({
  type: 'error',
  message: 'The model was slow to answer, and was asked again.',
})
export const WrapUp: Story = showing({ type: 'wrap-up' })
export const HistoryCut: Story = showing({ type: 'history-cut' })
export const Skill: Story = showing({ type: 'skill', name: 'pdf' })
export const File: Story = showing({ type: 'file', name: 'orders.csv' })
export const Result: Story = showing({ type: 'result', value: { total: 412, weekBefore: 268 } })
export const Refusal: Story = showing({ type: 'refusal', detail: 'The logs do not cover that week.' })
export const Source: Story = showing({
  type: 'source',
  title: 'Refund policy',
  url: 'https://shop.example.com/refunds',
})
export const Picture: Story = showing({ type: 'file', ...files[0] })
export const Data: Story = showing({ type: 'data', name: 'stock', value: { product: 'Teapot', left: 3 } })
export const Subagent: Story = showing({
  type: 'subagent',
  name: 'Researcher',
  description: 'Compares delivery prices',
})
