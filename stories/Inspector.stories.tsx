import type { Meta, StoryObj } from '@storybook/react-vite'
import { useState } from 'react'
import { expect } from 'storybook/test'
import { Inspector, type InspectorState } from 'turnline/inspector'
import { scenarios } from 'turnline/testing'
import { fullPage } from './moments.ts'

const { codingRun } = scenarios

export default {
  title: 'Inspector/Inspector',
  component: Inspector,
  parameters: fullPage,
  args: { records: codingRun.records, dialects: [codingRun.dialect] },
  render: function Controlled({ state: first, ...args }) {
    const [state, setState] = useState(first)
    return <Inspector {...args} state={state} onStateChange={setState} />
  },
} satisfies Meta<typeof Inspector>

type Story = StoryObj<typeof Inspector>

export const Conversation: Story = {}
export const Events: Story = showing({ view: 'events' })
export const SelectedRecord: Story = showing({
  view: 'events',
  record: codingRun.positionOf('tool-result') - 1,
})
export const Waterfall: Story = showing({ view: 'waterfall' })
export const Cost: Story = showing({ view: 'cost' })
export const Anomalies: Story = {
  args: {
    state: { view: 'anomalies' },
    records: codingRun.records.toSpliced(codingRun.positionOf('tool-call') - 1, 1),
  },
}
export const TimeTravel: Story = showing({ position: codingRun.positionOf('tool-result') })
export const NoLog: Story = { args: { records: undefined } }

export const Searching: Story = {
  async play({ canvas, userEvent }) {
    await userEvent.click(await canvas.findByRole('tab', { name: 'Events' }))
    await userEvent.type(await canvas.findByRole('searchbox', { name: 'Search' }), 'refund')
    await expect(await canvas.findByText('No matches')).toBeVisible()
  },
}

function showing(state: InspectorState): Story {
  return { args: { state } }
}
