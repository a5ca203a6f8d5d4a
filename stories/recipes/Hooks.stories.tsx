import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect, waitFor } from 'storybook/test'
import { approve, createGate, say, scenario, tools, user } from 'turnline/testing'
import { Console } from './Hooks.tsx'
import source from './Hooks.tsx?raw'
import { recipe, seek } from './support.ts'

const midSentence = createGate()
const session = scenario(
  user('Deploy to staging'),
  say('Staging is shared,', midSentence, ' so this needs your approval.'),
  tools({ name: 'deploy', input: { target: 'staging' }, output: 'Healthy', needsApproval: true }),
  approve(),
  say('It is live, and all three instances are healthy.'),
)

export default {
  title: 'Recipes/Hooks alone',
  render: () => <Console sessionId="recipe" />,
  parameters: recipe(session, 'A whole UI of your own, made from three hooks.', source),
} satisfies Meta

export const HooksAlone: StoryObj = {
  name: 'Hooks alone',
  async play({ canvas, canvasElement, userEvent }) {
    const shows = (text: RegExp) => waitFor(() => expect(canvas.getByRole('log')).toHaveTextContent(text))
    await seek(canvasElement, session, 0)
    await shows(/^\[ready]$/)
    await userEvent.type(canvas.getByRole('textbox'), 'Deploy to staging{Enter}')
    await shows(/^> Deploy to staging\[running]$/)
    await expect(canvas.getByRole('textbox')).toHaveValue('')

    await seek(canvasElement, session, midSentence)
    await shows(/Staging is shared,\[running]$/)
    await seek(canvasElement, session, 'run-end')
    await userEvent.click(await canvas.findByRole('button', { name: 'Approve' }))
    await shows(/deploy \[running]/)
    await seek(canvasElement, session)
    await shows(/deploy \[succeeded].*healthy\.\[succeeded]$/)
  },
}
