import type { Meta, StoryObj } from '@storybook/react-vite'
import { ToolCall } from 'turnline'

export default { title: 'ToolCall', component: ToolCall } satisfies Meta<typeof ToolCall>

export const Failed: StoryObj<typeof ToolCall> = {
  args: {
    call: {
      id: 'turn-1:tool:0',
      kind: 'tool',
      turnId: 'turn-1',
      toolCallId: 'call_1',
      name: 'bash',
      input: { command: 'npm run migrate' },
      output: 'Error: relation "orders" already exists',
      status: 'failed',
      at: 0,
      endedAt: 2400,
    },
  },
}
