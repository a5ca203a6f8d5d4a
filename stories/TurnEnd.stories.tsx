import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect, fn } from 'storybook/test'
import { TurnEnd } from 'turnline'
import { type Moment, type Recording, scenarios } from 'turnline/testing'

export default { title: 'Components/TurnEnd', component: TurnEnd, args: { onResend: fn() } } satisfies Meta<
  typeof TurnEnd
>

type Story = StoryObj<typeof TurnEnd>

export const Succeeded: Story = ending(scenarios.firstPrompt)
export const Running: Story = ending(scenarios.firstPrompt, 'run-start')
export const Cancelled: Story = ending(scenarios.cancelled)
export const TimedOut: Story = ending(scenarios.timedOut)
export const LimitReached: Story = ending(scenarios.limitReached)
export const Suspended: Story = ending(scenarios.suspended)

/** A hold that names no call is answered here. */
export const AwaitingApproval: Story = {
  args: { turn: scenarios.approvalDenied.timeline('run-end').turns[0], onRespond: fn() },
}

export const Failed: Story = {
  ...ending(scenarios.failed),
  async play({ canvas, userEvent, args }) {
    await userEvent.click(await canvas.findByRole('button', { name: 'Retry' }))
    await expect(args.onResend).toHaveBeenCalledWith('Try the payments upgrade')
  },
}

function ending(source: Recording, moment?: Moment): Story {
  const { turns, items } = source.timeline(moment)
  return { args: { turn: turns[0], items } }
}
