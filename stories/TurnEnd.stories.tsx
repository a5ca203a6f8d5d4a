import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect, fn } from 'storybook/test'
import { TurnEnd } from 'turnline'
import type { Question } from 'turnline/core'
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

export const Regenerating: Story = {
  args: { ...Succeeded.args, onReplace: fn() },
  async play({ canvas, userEvent, args }) {
    await userEvent.click(canvas.getByRole('button', { name: 'Regenerate' }))
    await expect(args.onReplace).toHaveBeenCalledWith(args.items?.[0], 'How long do refunds take?')
  },
}

const schema = {
  properties: {
    postcode: { type: 'string', title: 'Postcode' },
    speed: { enum: ['Standard', 'Express'], title: 'Delivery' },
    gift: { type: 'boolean', title: 'Wrap it as a gift' },
  },
}

export const Questions: Story = {
  args: {
    onRespond: fn(),
    turn: {
      id: 'turn-1',
      number: 1,
      outcome: 'awaiting-approval',
      questions: [
        { id: 'where', message: 'Where should the replacement go?', schema },
        { id: 'refund', message: 'Refund the $7 delivery charge too?' },
      ],
    },
  },
}

/** The agent sent more than words, and did not say what kind of answer it wants. */
export const QuestionWithDetails: Story = asking({
  id: 'transfer',
  message: 'Send this transfer?',
  details: { to: 'Northwind Supplies', amount: 1250, currency: 'EUR' },
  acceptsText: true,
})

export const QuestionWithoutWords: Story = asking({
  id: 'delete',
  details: { action: 'delete_branch', args: { name: 'release/2.4', force: true } },
})

export const WritingAnAnswer: Story = {
  ...asking({ id: 'city', message: 'Which city should it go to?', acceptsText: true }),
  async play({ canvas, userEvent, args }) {
    await userEvent.click(canvas.getByRole('button', { name: 'Approve with an answer' }))
    await userEvent.keyboard('Oslo{Enter}')
    await expect(args.onRespond).toHaveBeenCalledWith({ toolCallId: 'city', data: 'Oslo' })
  },
}

function asking(question: Question): Story {
  const turn = { id: 'turn-1', number: 1, outcome: 'awaiting-approval', questions: [question] } as const
  return { args: { onRespond: fn(), turn } }
}

function ending(source: Recording, moment?: Moment): Story {
  const { turns, items } = source.timeline(moment)
  return { args: { turn: turns[0], items } }
}
