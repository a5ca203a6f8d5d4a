import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect, fireEvent, waitFor } from 'storybook/test'
import { Chat, type ChatProps } from 'turnline'
import { aex } from 'turnline/aex'
import { agUi } from 'turnline/ag-ui'
import { aiSdk } from 'turnline/ai-sdk'
import { nah } from 'turnline/nah'
import { type PlayerArgs, playerArgTypes } from 'turnline/player'
import { recording, say, scenario, scenarios, user } from 'turnline/testing'
import { played, wrote } from './moments.ts'

type OwnWords = { prompt: string; reply: string }

export default {
  title: 'Components/Chat',
  component: Chat,
  args: { sessionId: 'story' },
  argTypes: playerArgTypes,
  // Records reach React a frame after mounting, and axe must not check the page before that.
  async play({ canvas }) {
    await expect(await canvas.findByRole('region', { name: 'Conversation', busy: false })).toBeVisible()
  },
} satisfies Meta<ChatProps & PlayerArgs>

type Story = StoryObj<ChatProps & PlayerArgs>

export const CodingRun: Story = played(scenarios.codingRun)
export const RunningTool: Story = played(scenarios.codingRun, 'tool-call')
export const Working: Story = played(scenarios.firstPrompt, 'run-start')
export const FirstPrompt: Story = played(scenarios.firstPrompt)
export const Comparison: Story = played(scenarios.comparison)
export const MidTable: Story = played(scenarios.comparison, wrote('| 94%'))
export const CodeSearch: Story = played(scenarios.codeSearch)
export const ParallelTools: Story = played(scenarios.parallelTools)
export const ParallelToolsRunning: Story = played(scenarios.parallelTools, 'tool-result')
export const ToolFailure: Story = played(scenarios.toolFailure)
export const Reasoning: Story = played(scenarios.reasoning)
export const Report: Story = played(scenarios.report)
export const AwaitingApproval: Story = played(scenarios.approvalGiven, 'run-end')
export const ApprovalDenied: Story = played(scenarios.approvalDenied)
export const SteerQueued: Story = played(scenarios.steerDelivered, 'message-queued')
export const SteerDelivered: Story = played(scenarios.steerDelivered)
export const SteerUndelivered: Story = played(scenarios.steerUndelivered)
export const Compacted: Story = played(scenarios.compaction, 'notice')
export const Compaction: Story = played(scenarios.compaction)
export const Failed: Story = played(scenarios.failed)
export const Cancelled: Story = played(scenarios.cancelled)
export const Interrupted: Story = played(scenarios.interrupted)
export const TimedOut: Story = played(scenarios.timedOut)
export const LimitReached: Story = played(scenarios.limitReached)
export const Suspended: Story = played(scenarios.suspended)
export const CostPending: Story = played(scenarios.costPending)
export const CostSettled: Story = played(scenarios.costSettled)
export const CostUnavailable: Story = played(scenarios.costUnavailable)
export const Reconnecting: Story = played(scenarios.reconnect, 'connection')
export const Reconnected: Story = played(scenarios.reconnect)
export const HardMarkdown: Story = played(scenarios.hardMarkdown)
export const RightToLeft: Story = { ...played(scenarios.rightToLeft), globals: { direction: 'rtl' } }
export const Cjk: Story = { ...played(scenarios.cjk), name: 'CJK' }
export const TenThousandItems: Story = { ...played(scenarios.tenThousandItems), tags: ['!autodocs'] }
export const ApprovalGiven: Story = played(scenarios.approvalGiven)

export const HugeOutput: Story = {
  ...played(scenarios.hugeOutput),
  tags: ['!autodocs'],
  args: { open: 'turn-1_tool_0' },
}

export const Empty: Story = {
  ...played(scenarios.comparison),
  args: {
    position: 0,
    suggestions: ['Compare our three caching options', 'Why is the checkout test flaky?'],
  },
}

/** The buttons work: they move the scenario on. */
export const Approving: Story = {
  ...AwaitingApproval,
  async play({ canvas, userEvent }) {
    // After a reload, the link already stands past the approval.
    await fireEvent.change(canvas.getByRole('slider'), { target: { value: AwaitingApproval.args?.position } })
    await userEvent.click(await canvas.findByRole('button', { name: 'Approve' }))
    await expect(await canvas.findByRole('button', { name: 'Stop' })).toBeVisible()
    await waitFor(() => expect(canvas.queryByRole('button', { name: 'Approve' })).toBeNull())
  },
}

const child = { subagentRunId: 'researcher' }
const calls = (toolCallId: string, input: object, more?: object) => ({
  type: 'TOOL_CALL_CHUNK',
  toolCallId,
  toolCallName: toolCallId,
  delta: JSON.stringify(input),
  ...more,
})
const gets = (toolCallId: string, content: string, more?: object) => ({
  type: 'TOOL_CALL_RESULT',
  messageId: toolCallId,
  toolCallId,
  content,
  ...more,
})

/** Only AG-UI has sub-agents, so this one is a recording. */
export const SubAgent: Story = played(
  recording(
    [
      {
        type: 'RUN_STARTED',
        threadId: 't',
        runId: 'r',
        input: { messages: [{ id: 'asked', role: 'user', content: 'Which courier is cheapest?' }] },
      },
      calls('delegate', { description: 'Compare parcel prices' }),
      { type: 'SUBAGENT_STARTED', name: 'Researcher', parentToolCallId: 'delegate', ...child },
      calls('search', { query: 'parcel rates, 2 kg' }, child),
      gets('search', 'Post $6.10, express $9.40', child),
      {
        type: 'TEXT_MESSAGE_CHUNK',
        messageId: 'found',
        delta: 'The post charges $6.10, and express $9.40.',
        ...child,
      },
      { type: 'SUBAGENT_FINISHED', ...child },
      gets('delegate', 'The post'),
      { type: 'TEXT_MESSAGE_CHUNK', messageId: 'reply', delta: '**The post**, by $3.30 a parcel.' },
      { type: 'RUN_FINISHED', threadId: 't', runId: 'r' },
    ],
    agUi,
  ),
)

/** Write a prompt and a Markdown reply under Controls, then press Play. */
export const YourOwnWords: StoryObj<OwnWords> = {
  args: { prompt: 'What is in my cart?', reply: 'Two things:\n\n- A **teapot**, $24\n- A glass cup, $6' },
  argTypes: { prompt: { control: 'text' }, reply: { control: 'text' } },
  parameters: {
    layout: 'fullscreen',
    controls: { include: ['prompt', 'reply', ...Object.keys(playerArgTypes)] },
    scenario: ({ prompt, reply }: OwnWords) => scenario(user(prompt), say(reply)),
  },
  render: () => <Chat sessionId="story" />,
  async play({ canvas, args }) {
    await expect(await canvas.findByText(args.prompt)).toBeVisible()
  },
}

/** Drop any backend's log on the story, and it plays. */
export const DroppedLog: Story = {
  parameters: { layout: 'fullscreen', dialects: [aex, nah, agUi, aiSdk] },
  async play({ canvas }) {
    await expect(canvas.getByRole('button', { name: 'Open a log' })).toBeVisible()
  },
}
