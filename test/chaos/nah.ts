import { nahTransport } from 'turnline/nah'
import type { Backend, Truth } from './backend.ts'

export const nah: Backend = {
  keepsPrompts: false,
  logsCutOffAsStop: true,
  // It has no sockets, and an idle tab has no stream on which to hear of another's turn.
  without: /both tabs|pongs|overtake|tickets|sockets/,
  open: async () => 'chaos',
  transport: ({ url }, { fetch }) =>
    nahTransport({ url: `${url}/nah`, fetch, retry: { baseDelayMs: 10, maxDelayMs: 100 }, silenceMs: 2500 }),
  idOf: ({ seq }) => seq,
  read,
}

const OUTCOMES: Record<string, string> = {
  completed: 'succeeded',
  aborted: 'cancelled',
  error: 'failed',
  'max-steps': 'limit-reached',
}

function read({ journal, prompts }: Truth) {
  const lines: string[] = []
  const outcomes: string[] = []
  const last = (type: string, id: unknown) =>
    journal.findLast((it) => it.type === type && it.toolCallId === id)
  const calls = new Set<unknown>()
  journal.forEach(({ type, resumed, text, toolCallId: id, input, reason }, index) => {
    if (type === 'turn-start') {
      if (resumed) outcomes.splice(-1, 1, 'running')
      else {
        // nah takes a prompt in place of an answer, and a tab that has yet to read of the hold may send one.
        if (outcomes.at(-1) === 'awaiting-approval') outcomes.splice(-1, 1, 'cancelled')
        lines.push(`user ${prompts[outcomes.push('running') - 1]}`)
      }
    } else if (type === 'text-delta') {
      lines.push(`${journal[index - 1]?.type === type ? lines.pop() : 'text '}${String(text)}`)
    } else if (type === 'finish') outcomes.splice(-1, 1, OUTCOMES[String(reason)] ?? String(reason))
    else if (id !== undefined && !calls.has(id)) {
      calls.add(id)
      const result = last('tool-result', id)
      const ended = result?.isError ? 'failed' : result ? 'succeeded' : 'interrupted'
      const status = last('tool-approval-response', id)?.approved === false ? 'denied' : ended
      lines.push(`tool ${id as string} ${JSON.stringify(input)} ${status} ${String(result?.output)}`)
    }
  })
  return { lines, outcomes }
}
