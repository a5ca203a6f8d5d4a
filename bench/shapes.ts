// Times awkward inputs at size n and 10n. Linear work grows about 10 times, and quadratic work 100 times.
// Usage: tsx bench/shapes.ts [pattern of names]
import { agUi, toAgUiMessages } from 'turnline/ag-ui'
import { aex } from 'turnline/aex'
import { aiSdk, toUIMessages } from 'turnline/ai-sdk'
import { buildTimeline, createLogReader, type Dialect, readLog } from 'turnline/core'
import { nah } from 'turnline/nah'
import { failureReason } from '../src/components/tool/toolSummary.ts'
import { createDocument } from '../src/markdown/document.ts'
import { createPipeline } from '../src/markdown/pipeline.ts'
import { called, delta, envelope, envelopes, returned, said, started } from '../test/support/records.ts'
import { round } from './report.ts'

const only = new RegExp(process.argv[2] ?? '')
const times = <T>(n: number, make: (index: number) => T | T[]) =>
  Array.from({ length: n }, (_, index) => make(index)).flat() as T[]

/** `prepare` builds the input, and returns the work to time. */
function measure(name: string, n: number, prepare: (n: number) => () => unknown) {
  if (!only.test(name)) return
  const time = (size: number) => {
    const work = prepare(size)
    // CPU time, so that a busy machine does not count.
    const start = process.cpuUsage()
    work()
    const { user, system } = process.cpuUsage(start)
    return (user + system) / 1000
  }
  const small = Math.min(time(n), time(n))
  const large = time(10 * n)
  const verdict = large > 25 * small && large > 100 ? 'superlinear' : ''
  console.log(`| ${[name, n, round(small), round(large), round(large / small), verdict].join(' | ')} |`)
}

/** Each is a start, a unit that is repeated to the size, and perhaps a second such unit. */
type Shape = readonly [string, string, string?]
const runsOf = (...units: string[]) => units.map((unit): Shape => ['', unit])
const nameOf = (shape: Shape) => JSON.stringify(shape).replaceAll('|', '\\|')
const textOf = ([start, unit, closer]: Shape, n: number) =>
  start + unit.repeat(n / unit.length) + (closer ? `a${closer.repeat(n / unit.length)}` : '')

console.log('| Shape | n | ms at n | ms at 10n | Growth | |\n| --- | --- | --- | --- | --- | --- |')

const LOGS: Shape[] = [
  ...runsOf(
    '[',
    '{',
    '"',
    ' ',
    '\n',
    '1',
    '{}',
    '{\n',
    ',{\n',
    '[{\n',
    '{"a":',
    '{"a":1}\n',
    'data:1\n',
    '[ \n',
  ),
  ['{"a":"', '\\"'],
  ['{"a":"', 'x'],
  ['{"a"', ' '],
  ['{\n', ' '],
  ['[', '{"a":1},'],
  ['[{}', 'x{\n'],
  ['{"events":[', '{},'],
  ['{"a":', '[', ']'],
]
for (const shape of LOGS) {
  measure(`log whole ${nameOf(shape)}`, 10_000, (n) => readLog.bind(null, textOf(shape, n)))
  measure(`log pieces ${nameOf(shape)}`, 10_000, (n) => {
    const text = textOf(shape, n)
    return () => {
      const reader = createLogReader()
      for (let at = 0; at < text.length; at += 50) reader.push(text.slice(at, at + 50))
      reader.end()
    }
  })
}

const local = (kind: string, fact: object) => ({ type: `turnline.${kind}`, v: 1, ...fact })
const pending = (id: number) =>
  local('pending', { message: { id: `p${id}`, text: 'x', delivery: 'steer', phase: 'sending' } })
const begun = { type: 'RUN_STARTED', threadId: 't', runId: 'r' }
const agCall = (id: number) => ({ type: 'TOOL_CALL_START', toolCallId: `c${id}`, toolCallName: 'f' })
const agText = (id: number) => ({ type: 'TEXT_MESSAGE_CHUNK', messageId: `m${id}`, delta: 'x' })
const sdkCall = (id: number) => ({
  type: 'tool-input-available',
  toolCallId: `c${id}`,
  toolName: 'f',
  input: {},
})
const nahCall = (id: number) => ({ type: 'tool-call', toolCallId: `c${id}`, toolName: 'f' })
const nahResult = (id: number) => ({ type: 'tool-result', toolCallId: `c${id}`, output: 'x' })
const queued = (id: number) => ({ type: 'user-message', phase: 'queued', delivery: 'steer', text: `${id}` })
const aexLog = (payloads: Parameters<typeof envelopes>) => payloads.map((one, at) => envelope(at + 1, one))

const version = (turnId: string, parentTurnId: string | null) =>
  local('prompt', { text: 'x', turnId, parentTurnId })

const SESSIONS: [string, Dialect, (n: number) => unknown[]][] = [
  ['calls', aex, (n) => aexLog([...times(n, (i) => called(`c${i}`)), ...times(n, (i) => returned(`c${i}`))])],
  ['late records', aex, (n) => aexLog(times(n, (i) => said('x', `m${i}`))).reverse()],
  ['duplicates', aex, (n) => times(n, () => envelopes(started(), said('x')))],
  ['drafts', aex, (n) => aexLog([...times(n, (i) => delta('x', `m${i}`)), said('x', 'm0')])],
  [
    'models',
    aex,
    (n) =>
      aexLog(
        times(n, (i) => ({
          type: 'RUN_FINISHED',
          runId: `r${i}`,
          data: { providerUsage: [{ model: `m${i}`, inputTokens: 1 }] },
        })),
      ),
  ],
  ['prompts', nah, (n) => times(n, () => local('prompt', { text: 'x' }))],
  [
    'late prompts',
    nah,
    (n) => [
      ...times<object>(n, () => [{ type: 'run-start' }, { type: 'text-delta', text: 'x' }]),
      ...times(n, (i) => local('prompt', { text: 'x', turn: n - i })),
    ],
  ],
  ['pending messages', nah, (n) => times(n, pending)],
  ['queued messages', nah, (n) => [...times(n, queued), { type: 'finish' }]],
  ['run heads', nah, (n) => times(n, (i) => [local('run', { runId: `r${i}` }), nahCall(i)])],
  ['one run head again', nah, (n) => times(n, (i) => [local('run', { runId: 'r' }), nahCall(i)])],
  [
    'old run heads again',
    nah,
    (n) => times(2 * n, (i) => [local('run', { runId: `r${i % n}` }), nahCall(i)]),
  ],
  ['late results', nah, (n) => [...times(n, nahCall), { type: 'finish' }, ...times(n, nahResult)]],
  ['lone results', nah, (n) => times(n, nahResult)],
  ['holds, one for each 10', nah, (n) => times(n / 10, (i) => [nahCall(i), local('hold', {})])],
  [
    'rewinds to no turn',
    nah,
    (n) => times(n, () => [local('prompt', { text: 'x' }), local('rewind', { turnId: 'x' })]),
  ],
  ['versions of one turn', nah, (n) => times(n / 10, (i) => [version(`t${i}`, null), nahCall(i)])],
  [
    'a regenerate of each turn',
    nah,
    (n) => times(n / 10, (i) => [version(`a${i}`, `b${i - 1}`), nahCall(i), version(`b${i}`, `b${i - 1}`)]),
  ],
  [
    'switches of version',
    nah,
    (n) => [
      version('t0', null),
      version('t1', null),
      ...times(n, (i) => local('show', { leafId: `t${i % 2}` })),
    ],
  ],
  ['calls', agUi, (n) => [begun, ...times(n, agCall)]],
  ['messages', agUi, (n) => [begun, ...times(n, agText)]],
  [
    'arguments',
    agUi,
    (n) => [begun, agCall(0), ...times(n, () => ({ ...agCall(0), type: 'TOOL_CALL_ARGS', delta: '[1,' }))],
  ],
  [
    'patches',
    agUi,
    (n) => [
      begun,
      ...times(n, (i) => ({ type: 'STATE_DELTA', delta: [{ op: 'add', path: '/a', value: i }] })),
    ],
  ],
  [
    'one snapshot',
    agUi,
    (n) => [
      begun,
      {
        type: 'MESSAGES_SNAPSHOT',
        messages: times(n, (i) => ({ id: `m${i}`, role: i % 2 ? 'assistant' : 'user', content: 'x' })),
      },
    ],
  ],
  [
    'sub-agents',
    agUi,
    (n) => [
      begun,
      ...times(n, (i) => ({
        type: 'SUBAGENT_STARTED',
        subagentRunId: `s${i}`,
        name: 's',
        parentSubagentRunId: `s${i - 1}`,
      })),
    ],
  ],
  ['calls', aiSdk, (n) => times(n, sdkCall)],
  ['open parts', aiSdk, (n) => times(n, (i) => ({ type: 'text-delta', id: `t${i}`, delta: 'x' }))],
  ['data parts', aiSdk, (n) => times(n, (i) => ({ type: 'data-x', id: `d${i}`, data: i }))],
  [
    'saved messages',
    aiSdk,
    (n) =>
      times(n, (i) => ({
        id: `m${i}`,
        role: i % 2 ? 'assistant' : 'user',
        parts: [{ type: 'text', text: 'x' }],
      })),
  ],
]
for (const [name, dialect, make] of SESSIONS) {
  measure(`fold ${dialect.name} ${name}`, 1000, (n) => buildTimeline.bind(null, make(n), dialect))
  const toMessages = dialect === agUi ? toAgUiMessages : dialect === aiSdk && toUIMessages
  if (toMessages) measure(`messages ${dialect.name} ${name}`, 1000, (n) => toMessages.bind(null, make(n)))
}

measure('summary errors', 400, (n) => failureReason.bind(null, 'error '.repeat(n / 6)))

const TEXTS: Shape[] = [
  ...runsOf(
    '[',
    ']',
    '![',
    '[a](',
    '[a]',
    '[^',
    '"',
    '*',
    '*a ',
    'a* ',
    '*a_ ',
    '**a** ',
    '_',
    '~~a ',
    '`',
    '`a``',
  ),
  ...runsOf('<', '<a ', '&', '\\', '>', '> ', '- ', '1. ', '|', ' ', '1', 'a', 'a ', 'a.', 'a@', 'www.', '#'),
  ...runsOf('\n', 'a\n', 'a\n\n', '> a\n', '- a\n', '# a\n', 'a\n=\n', '[a]: b\n', '> a\n\n', '- a\n\nb\n\n'),
  ['a', ' ', 'a'],
  ['a', '*', 'a'],
  ['a ', '<!--'],
  ['@ ', 'a.'],
  ['> a\n', 'b\n'],
  ['http://a.b/', ')'],
  ['http://a.b/', '.', 'a'],
  ['```\n', 'a\n'],
  ['```\n', '-'],
  ['```\n', '[]'],
  ['|a|\n|-|\n', '|b|\n'],
  ['|a|\n|-|\n', '|b'],
  ['', '[', ']'],
  ['', '*', '*'],
  ['', '*a ', ' a*'],
]
const pipeline = createPipeline({ idPrefix: '', footnotes: '', backToReference: '' })

for (const shape of TEXTS) {
  measure(`markdown whole ${nameOf(shape)}`, 5000, (n) => {
    const text = textOf(shape, n)
    return () => createDocument(pipeline)(text, false)
  })
  measure(`markdown streamed ${nameOf(shape)}`, 1000, (n) => {
    const text = textOf(shape, n)
    return () => {
      const read = createDocument(pipeline)
      for (let end = 100; end < text.length; end += 100) read(text.slice(0, end), true)
      read(text, false)
    }
  })
}
