/** Generated logs in the shape of a coding session: a prompt, then steps of streamed text and tool calls. */

const WORDS = 'the build reads each module once and writes a manifest so that later runs can skip it'.split(
  ' ',
)
const token = (n: number) => `${WORDS[n % WORDS.length]} `
const output = (n: number) =>
  Array.from({ length: 6 }, (_, line) => `src/part${n}.ts:${line}: ${token(n + line)}`).join('\n')

export function aexLog(count: number, tokensPerStep: number): unknown[] {
  const records: unknown[] = []
  let row = 0
  for (let turnSeq = 1; records.length < count; turnSeq++) {
    const runId = `run_${turnSeq}`
    const base = () => ({
      specversion: '1.0',
      subject: 'ses_bench',
      threadId: 'ses_bench',
      runId,
      time: new Date(1.8e12 + records.length * 20).toISOString(),
    })
    const durable = (type: string, data: object) =>
      records.push({
        ...base(),
        id: `ses_bench:${++row * 1024}`,
        source: 'agent',
        type,
        sequence: row * 1024,
        data,
      })
    let liveSequence = 0
    durable('RUN_STARTED', { turnSeq })
    for (let step = 0; step < 3; step++) {
      const messageId = `msg_${turnSeq}_${step}`
      const tokens = Array.from({ length: tokensPerStep || 40 }, (_, n) => token(n + step))
      for (const text of tokensPerStep ? tokens : []) {
        const id = `ses_bench:${runId}:live:${liveSequence}`
        const live = { id, source: 'agent', replayable: false, liveSequence: liveSequence++ }
        records.push({
          ...base(),
          ...live,
          type: 'TEXT_MESSAGE_CONTENT',
          data: { text, messageId, delta: true },
        })
      }
      durable('TEXT_MESSAGE_CONTENT', { text: tokens.join(''), messageId })
      durable('TOOL_CALL_START', {
        id: `call_${row}`,
        name: 'grep',
        arguments: { pattern: token(row), path: 'src' },
      })
      durable('TOOL_CALL_RESULT', { id: `call_${row - 1}`, content: [{ type: 'text', text: output(row) }] })
    }
    const providerUsage = [{ provider: 'anthropic', inputTokens: 900, outputTokens: 120 }]
    durable('RUN_FINISHED', { outcome: 'succeeded', costUsd: 0.004, providerUsage })
  }
  return records.slice(0, count)
}

export function nahLog(count: number, overHttp: boolean): unknown[] {
  const records: unknown[] = []
  for (let run = 1; records.length < count; run++) {
    const add = (event: object) => {
      const frame = {
        seq: records.length + 1,
        sessionId: 'bench',
        runId: `run_${run}`,
        at: 1.8e12 + records.length * 20,
      }
      records.push(overHttp ? { ...event, ...frame } : event)
    }
    add({ type: 'run-start', stepBudget: 32, tokenBudget: 400_000 })
    for (let step = 1; step <= 3; step++) {
      const call = { step, toolCallId: `call_${run}_${step}`, toolName: 'grep' }
      add({ type: 'step-start', step })
      for (let n = 0; n < 100; n++) add({ type: 'text-delta', step, text: token(n + step) })
      add({ type: 'tool-call', ...call, input: { pattern: token(run), path: 'src' } })
      add({ type: 'tool-result', ...call, output: output(run), isError: false })
      add({ type: 'step-finish', step, usage: { inputTokens: 900 * step, outputTokens: 120 * step } })
    }
    add({ type: 'finish', reason: 'completed', text: '', usage: { inputTokens: 2700, outputTokens: 360 } })
  }
  return records.slice(0, count)
}

/** The same session as `nahLog`, with each call's input streamed in pieces. */
function streamedLog(count: number, turn: (run: number) => object[]): unknown[] {
  const records: unknown[] = []
  for (let run = 1; records.length < count; run++)
    for (const record of turn(run)) records.push({ ...record, timestamp: 1.8e12 + records.length * 20 })
  return records.slice(0, count)
}

const steps = (run: number) =>
  [1, 2, 3].map((step) => ({
    id: `${run}_${step}`,
    tokens: Array.from({ length: 100 }, (_, n) => token(n + step)),
    input: { pattern: token(run), path: 'src' },
    pieces: JSON.stringify({ pattern: token(run), path: 'src' }).match(/.{1,6}/g) ?? [],
  }))

export const agUiLog = (count: number) =>
  streamedLog(count, (run) => [
    { type: 'RUN_STARTED', threadId: 'bench', runId: `run_${run}` },
    ...steps(run).flatMap(({ id, tokens, pieces }) => {
      const [messageId, toolCallId] = [`msg_${id}`, `call_${id}`]
      return [
        { type: 'TEXT_MESSAGE_START', messageId, role: 'assistant' },
        ...tokens.map((delta) => ({ type: 'TEXT_MESSAGE_CONTENT', messageId, delta })),
        { type: 'TEXT_MESSAGE_END', messageId },
        { type: 'TOOL_CALL_START', toolCallId, toolCallName: 'grep', parentMessageId: messageId },
        ...pieces.map((delta) => ({ type: 'TOOL_CALL_ARGS', toolCallId, delta })),
        { type: 'TOOL_CALL_END', toolCallId },
        { type: 'TOOL_CALL_RESULT', messageId: `result_${id}`, toolCallId, content: output(run) },
      ]
    }),
    {
      type: 'RUN_FINISHED',
      threadId: 'bench',
      runId: `run_${run}`,
      usage: [{ inputTokens: 2700, outputTokens: 360 }],
    },
  ])

export const aiSdkLog = (count: number) =>
  streamedLog(count, (run) => [
    { type: 'start', messageId: `msg_${run}` },
    ...steps(run).flatMap(({ id, tokens, pieces, input }) => {
      const toolCallId = `call_${id}`
      return [
        { type: 'start-step' },
        { type: 'text-start', id: '0' },
        ...tokens.map((delta) => ({ type: 'text-delta', id: '0', delta })),
        { type: 'text-end', id: '0' },
        { type: 'tool-input-start', toolCallId, toolName: 'grep' },
        ...pieces.map((inputTextDelta) => ({ type: 'tool-input-delta', toolCallId, inputTextDelta })),
        { type: 'tool-input-available', toolCallId, toolName: 'grep', input },
        { type: 'tool-output-available', toolCallId, output: output(run) },
        { type: 'finish-step' },
      ]
    }),
    {
      type: 'finish',
      finishReason: 'stop',
      messageMetadata: { usage: { inputTokens: 2700, outputTokens: 360 } },
    },
  ])
