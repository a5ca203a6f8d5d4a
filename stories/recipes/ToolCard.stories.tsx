import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect, waitFor } from 'storybook/test'
import { say, scenario, tools, user } from 'turnline/testing'
import { recipe, seek } from './support.ts'
import { ParcelChat } from './ToolCard.tsx'
import source from './ToolCard.tsx?raw'

const name = 'track_parcel'
const session = scenario(
  user('Where is order 4821?'),
  tools({ name, input: { order: 4821 }, output: { stage: 'Out for delivery', due: 'Today, by 18:00' } }),
  say('It is on the van, and should be with you **today**.'),
  user('And 4822?'),
  tools({ name, input: { order: 4822 }, output: 'The carrier has no such parcel.', isError: true }),
  say('The carrier has not scanned that one yet. Try again tomorrow.'),
)

export default {
  title: 'Recipes/Custom tool card',
  render: () => <ParcelChat sessionId="recipe" />,
  parameters: recipe(session, 'A component in `tools` replaces the whole card of one tool.', source),
} satisfies Meta

export const CustomToolCard: StoryObj = {
  name: 'Custom tool card',
  async play({ canvas, canvasElement }) {
    const card = () => canvas.getByRole('region', { name: 'Order 4821' })
    await seek(canvasElement, session, 'tool-call')
    await waitFor(() => expect(card()).toHaveTextContent('Asking the carrier…'))
    await seek(canvasElement, session)
    await waitFor(() => expect(card()).toHaveTextContent('Out for delivery'))
    await expect(canvas.getByText('The carrier has no such parcel.')).toBeVisible()
  },
}
