import type { Meta, StoryObj } from '@storybook/react-vite'
import { TextMessage } from 'turnline'
import { scenarios } from 'turnline/testing'
import { itemsOf, wrote } from './moments.ts'

const [item] = itemsOf('text', scenarios.firstPrompt)

export default { title: 'Components/TextMessage', component: TextMessage } satisfies Meta<typeof TextMessage>

type Story = StoryObj<typeof TextMessage>

export const Finished: Story = { args: { item } }
export const Streaming: Story = { args: { item: itemsOf('text', scenarios.firstPrompt, wrote('3 to 5'))[0] } }
export const Truncated: Story = { args: { item: item && { ...item, truncated: true } } }
