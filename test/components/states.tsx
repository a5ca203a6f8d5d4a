import type { ComponentProps, ReactElement } from 'react'
import * as kit from 'turnline'
import { buildTimeline, localRecord, type PendingMessage, type ToolItem } from 'turnline/core'
import {
  cancel,
  compact,
  fail,
  limit,
  notice,
  play,
  result,
  say,
  scenario,
  suspend,
  tools,
  user,
} from 'turnline/testing'

const MARKDOWN = `## Heading

Text with **bold**, \`code\`, a [link](https://example.com), a note[^1] and ![a chart](https://pix.invalid/a.png).

- [x] Done
- [ ] Open, with https://example.com/${'long/'.repeat(20)}

> A quote

| Name | Count |
|---|--:|
| A | 1 |

\`\`\`ts
const total = cart.items.reduce((sum, item) => sum + item.price * 2, 0) // "${'wide '.repeat(12)}"
\`\`\`

مرحبا بالعالم

[^1]: The note`

const ANSI = [31, 32, 33, 34, 35, 36, 90, 2, 1].map((code) => `\u001b[${code}mword\u001b[0m`).join(' ')
const pending = (phase: PendingMessage['phase']): PendingMessage => ({
  id: phase,
  text: `A message that is ${phase}`,
  delivery: 'follow-up',
  phase,
  error: phase === 'failed' ? { message: 'Not today' } : undefined,
})
const act = () => {}

const bash = { name: 'bash', input: { command: 'ls' } }
export const everything = scenario(
  user('Show me everything'),
  say(MARKDOWN),
  tools({
    name: 'edit',
    input: { path: 'a.ts', old_string: 'a\nb', new_string: 'a\nc' },
    output: { ok: true, list: [1, { b: null }] },
  }),
  tools({ ...bash, output: `${ANSI}\n`.repeat(20), isError: true }),
  compact(),
  notice({ type: 'wrap-up' }),
  limit('steps'),
  [user('Stop this'), tools({ ...bash, duration: Infinity }), cancel()],
  [user('Pause'), suspend()],
  [user('Ask me'), tools({ ...bash, name: 'deploy', needsApproval: 'Staging is shared' })],
)
export const records = [
  ...everything.records,
  ...(['sending', 'queued', 'undelivered', 'failed'] as const).map((phase) =>
    localRecord('pending', { message: pending(phase) }),
  ),
]

export const timeline = buildTimeline(records, everything.dialect)
const asides = scenario(
  user('Sum it up'),
  result({ total: 3 }),
  notice({ type: 'refusal', reason: 'uncertain' }),
  notice({ type: 'error', message: 'Retrying' }),
  notice({ type: 'skill', name: 'pdf' }),
  limit('time'),
  [user('Again'), fail('The provider is overloaded.')],
  user('Once more'),
).timeline(({ turns }) => turns.length === 3)
const calls = timeline.items.filter((item): item is ToolItem => item.kind === 'tool')
const said = { id: 'x', turnId: 't', text: 'Some words', streaming: false }
const { transport } = play(scenario())

type Extra = Pick<ComponentProps<'div'>, 'className' | 'id'> & { ref?: never }

/** Every public component, in as many of its states as fit. */
export const parts: Record<string, (extra: Extra) => ReactElement> = {
  Approval: (extra) => <kit.Approval onRespond={act} {...extra} />,
  Banner: (extra) => (
    <>
      <kit.Banner connection="reconnecting" {...extra} />
      <kit.Banner
        connection="failed"
        error={{ message: 'Your trial has ended.' }}
        onReconnect={act}
        onNewChat={act}
      />
      <kit.Banner connection="live" status="suspended" onResume={act} />
      <kit.Banner connection="live" status="expired" onNewChat={act} />
    </>
  ),
  Chat: (extra) => (
    <kit.TurnlineProvider transport={transport}>
      <kit.Chat suggestions={['One', 'Two']} {...extra} />
    </kit.TurnlineProvider>
  ),
  Composer: (extra) => (
    <kit.Composer
      value="A draft"
      onSend={act}
      onStop={act}
      canSteer
      note={{ text: kit.defaultLabels.editingMessage, onCancel: act }}
      {...extra}
    />
  ),
  CopyButton: (extra) => <kit.CopyButton getText={() => ''} {...(extra as object)} />,
  CostFooter: (extra) => (
    <kit.CostFooter timeline={timeline} prices={() => ({ input: 3, output: 15 })} {...extra} />
  ),
  Diff: (extra) => <kit.Diff before="a" after="b" {...extra} />,
  EmptyState: (extra) => <kit.EmptyState suggestions={['One']} {...extra} />,
  Files: (extra) => (
    <kit.Files files={[{ id: '1', name: `${'long-'.repeat(20)}.csv`, url: '/f', bytes: 2e6 }]} {...extra} />
  ),
  JsonTree: (extra) => <kit.JsonTree value={{ list: Array(60).fill(1), text: 'a\nb' }} {...extra} />,
  Markdown: (extra) => <kit.Markdown text={MARKDOWN} {...extra} />,
  Notice: (extra) => (
    <kit.Notice item={{ ...said, kind: 'notice', notice: { type: 'file', name: 'a.csv' } }} {...extra} />
  ),
  PendingChip: (extra) => (
    <kit.PendingChip message={pending('failed')} onRetry={act} onEdit={act} onDiscard={act} {...extra} />
  ),
  Reasoning: (extra) => <kit.Reasoning item={{ ...said, kind: 'reasoning' }} {...extra} />,
  SessionList: (extra) => (
    <kit.SessionList
      sessions={(['running', 'idle', 'awaiting-approval', 'suspended', 'expired'] as const).map((status) => ({
        id: status,
        status,
        title: `A chat that is ${status}`,
        createdAt: 0,
      }))}
      selectedId="awaiting-approval"
      onDelete={act}
      onLoadMore={act}
      error={{ code: 'network' }}
      {...extra}
    />
  ),
  Terminal: (extra) => <kit.Terminal text={`${ANSI}\n`.repeat(600)} {...extra} />,
  TextMessage: (extra) => <kit.TextMessage item={{ ...said, kind: 'text', truncated: true }} {...extra} />,
  Timeline: (extra) => (
    <>
      <kit.Timeline
        timeline={timeline}
        onRespond={act}
        onRetry={act}
        onEdit={act}
        onDiscard={act}
        {...extra}
      />
      <kit.Timeline timeline={asides} aria-label="Asides" />
    </>
  ),
  ToolCall: (extra) => <kit.ToolCall call={{ ...calls[0]!, status: 'running' }} {...extra} />,
  ToolRun: (extra) => <kit.ToolRun calls={calls} {...extra} />,
  TurnEnd: (extra) => (
    <kit.TurnEnd turn={{ id: 't', number: 1, outcome: 'awaiting-approval' }} onRespond={act} {...extra} />
  ),
  UserMessage: (extra) => <kit.UserMessage item={{ ...said, kind: 'user' }} {...extra} />,
  Versions: (extra) => (
    <kit.Versions
      turn={{ id: 't', versions: { index: 0, count: 3 } }}
      onShowVersion={act}
      onDeleteVersion={act}
      {...extra}
    />
  ),
}
