// One of each kind of record, in an order that makes sense.
import { aex } from 'turnline/aex'
import { agUi, toAgUiMessages } from 'turnline/ag-ui'
import { aiSdk, toUIMessages } from 'turnline/ai-sdk'
import { type Dialect, localRecord } from 'turnline/core'
import { nah } from 'turnline/nah'
import * as aexes from '../support/records.ts'

export interface Backend {
  readonly dialect: Dialect
  /** `value` goes wherever the backend carries JSON of the agent's own. */
  readonly session: (value: unknown) => object[]
  readonly toMessages?: (records: readonly unknown[]) => unknown
}

const call = { toolCallId: 'a', toolName: 'edit' }
const usage = { inputTokens: 1, outputTokens: 2, spendUsd: 0.1 }
const error = { code: 'a', message: 'b' }
const files = [{ name: 'a', mediaType: 'image/png', url: 'data:image/png;base64,AA==' }]

export const LOCALS = [
  localRecord('prompt', { text: 'a', messageId: 'a', files, at: 1 }),
  localRecord('prompt', { text: 'b', turn: 2, pendingId: 'a', key: 'a', order: 1 }),
  localRecord('pending', { message: { id: 'a', text: 'a', delivery: 'steer', phase: 'failed', error } }),
  localRecord('discard', { id: 'a' }),
  localRecord('cancel', {}),
  localRecord('broken', { error }),
  localRecord('answer', { approved: false, toolCallId: 'a', reason: 'a' }),
  localRecord('hold', { toolCallId: 'a' }),
  localRecord('resume', {}),
  localRecord('result', { toolCallId: 'a', output: '{}', json: true }),
  localRecord('error', { message: 'a' }),
  localRecord('session', {
    status: 'idle',
    ending: { outcome: 'failed', error },
    report: { models: [{ model: 'a', inputTokens: 1 }], costUsd: 1 },
  }),
  localRecord('rewind', { turnId: 'turn-1', messageId: 'a' }),
  localRecord('run', { runId: 'a' }),
]

export const BACKENDS: Backend[] = [
  {
    dialect: aex,
    session: (value) =>
      aexes.envelopes(
        aexes.started(1),
        aexes.delta('a', 'a'),
        aexes.said('a', 'a'),
        aexes.called('a', 'edit', value),
        aexes.returned('a', value),
        aexes.returned('b', [{ text: 'a' }, value], true),
        aexes.custom('aex.result.decoded', { value }),
        aexes.custom('aex.usage', { input_tokens: 1 }),
        aexes.custom('aex.skill_loaded', { name: 'a' }),
        aexes.custom('aex.file_uploaded', { path: 'a' }),
        aexes.parked(),
        aexes.liveDelta('r', 1, 'a'),
        ...aexes.inRun(
          'r',
          aexes.said('The end'),
          aexes.finished({
            outcome: 'succeeded',
            costUsd: 1,
            providerUsage: [{ model: 'a', inputTokens: 1 }],
          }),
          aexes.errored({ failureClass: 'a', failureMessage: 'b' }),
        ),
      ),
  },
  {
    dialect: nah,
    session: (value) =>
      [
        { type: 'turn-start' },
        { type: 'run-start', stepBudget: 2, tokenBudget: 9 },
        { type: 'step-start', step: 1 },
        { type: 'tool-call', ...call, input: value },
        { type: 'tool-approval-request', ...call, input: value, approvalId: 'a', reason: 'a' },
        { type: 'tool-approval-response', ...call, approved: true },
        { type: 'tool-result', ...call, output: value },
        { type: 'tool-suspended', ...call, toolCallId: 'b', payload: value },
        { type: 'user-message', phase: 'queued', delivery: 'steer', text: 'a' },
        { type: 'user-message', phase: 'delivered', delivery: 'steer', text: 'a' },
        { type: 'compacted', droppedMessages: 1, keptMessages: 1 },
        { type: 'wrap-up', reason: 'max-steps' },
        { type: 'text-delta', text: 'The end' },
        { type: 'step-finish', usage },
        { type: 'finish', reason: 'completed', usage },
        { type: 'error', error },
      ].map((record, seq) => ({ ...record, seq, runId: 'r', at: seq })),
  },
  {
    dialect: agUi,
    toMessages: toAgUiMessages,
    session: (value) => [
      {
        type: 'RUN_STARTED',
        threadId: 't',
        runId: 'r',
        timestamp: 1,
        input: { messages: [{ id: 'u', role: 'user', content: 'a' }] },
      },
      {
        type: 'MESSAGES_SNAPSHOT',
        messages: [
          { id: 'u', role: 'user', content: [{ type: 'image', source: { type: 'url', value: 'a' } }] },
          {
            id: 'b',
            role: 'assistant',
            content: 'a',
            toolCalls: [{ id: 'b', function: { name: 'f', arguments: '{}' } }],
          },
          { id: 'c', role: 'tool', toolCallId: 'b', content: 'a' },
          { id: 'd', role: 'activity', activityType: 'a', content: { value } },
        ],
      },
      { type: 'STEP_STARTED', stepName: 'a' },
      { type: 'REASONING_MESSAGE_CHUNK', messageId: 'a', delta: 'a' },
      { type: 'TEXT_MESSAGE_START', messageId: 'a', role: 'assistant', metadata: { a: 1 } },
      { type: 'TEXT_MESSAGE_CONTENT', messageId: 'a', delta: 'a' },
      { type: 'TEXT_MESSAGE_END', messageId: 'a' },
      { type: 'TOOL_CALL_START', toolCallId: 'a', toolCallName: 'edit', parentMessageId: 'a' },
      { type: 'TOOL_CALL_ARGS', toolCallId: 'a', delta: '{"__proto__":{"polluted":1},"a":[' },
      { type: 'TOOL_CALL_END', toolCallId: 'a' },
      { type: 'SUBAGENT_STARTED', subagentRunId: 'a', name: 'a' },
      { type: 'TOOL_CALL_CHUNK', toolCallId: 'c', toolCallName: 'f', delta: '{}', subagentRunId: 'a' },
      { type: 'SUBAGENT_FINISHED', subagentRunId: 'a', result: value },
      { type: 'TOOL_CALL_RESULT', messageId: 'e', toolCallId: 'a', content: 'a' },
      { type: 'STATE_SNAPSHOT', snapshot: { a: [1], value } },
      { type: 'STATE_DELTA', delta: [{ op: 'add', path: '/b', value }] },
      { type: 'ACTIVITY_SNAPSHOT', messageId: 'f', activityType: 'a', content: { value } },
      {
        type: 'ACTIVITY_DELTA',
        messageId: 'f',
        activityType: 'a',
        patch: [{ op: 'add', path: '/b', value }],
      },
      { type: 'TEXT_MESSAGE_CHUNK', messageId: 'g', delta: 'The end' },
      {
        type: 'RUN_FINISHED',
        threadId: 't',
        runId: 'r',
        result: value,
        usage: [{ model: 'a', ...usage }],
        outcome: {
          type: 'interrupt',
          interrupts: [
            { id: 'a', reason: 'tool_call', toolCallId: 'c', metadata: { value } },
            { id: 'b', reason: 'a', message: 'a', responseSchema: { value } },
          ],
        },
      },
      { type: 'RUN_ERROR', ...error },
    ],
  },
  {
    dialect: aiSdk,
    toMessages: toUIMessages,
    session: (value) => [
      {
        id: 'u',
        role: 'user',
        parts: [
          { type: 'text', text: 'a' },
          { type: 'file', ...files[0] },
        ],
      },
      {
        id: 'b',
        role: 'assistant',
        parts: [
          {
            type: 'tool-f',
            toolCallId: 'b',
            state: 'output-available',
            input: value,
            output: value,
            approval: { id: 'a', approved: true },
          },
          { type: 'data-a', id: 'a', data: value },
        ],
      },
      { type: 'start', messageId: 'a', messageMetadata: { usage } },
      { type: 'start-step' },
      { type: 'reasoning-delta', id: 'a', delta: 'a' },
      { type: 'tool-input-start', ...call },
      { type: 'tool-input-delta', ...call, inputTextDelta: '{"__proto__":{"polluted":1},"a":[' },
      { type: 'tool-input-available', ...call, input: value },
      { type: 'tool-approval-request', ...call, approvalId: 'a' },
      { type: 'tool-output-available', ...call, output: value },
      { type: 'tool-input-error', ...call, toolCallId: 'c', input: value, errorText: 'a' },
      { type: 'tool-output-denied', ...call },
      { type: 'source-url', sourceId: 'a', url: 'https://example.com', title: 'a' },
      { type: 'data-a', id: 'a', data: value },
      { type: 'text-start', id: 'a' },
      { type: 'text-delta', id: 'a', delta: 'The end' },
      { type: 'text-end', id: 'a' },
      { type: 'finish-step' },
      { type: 'finish', finishReason: 'stop', messageMetadata: { usage } },
      { type: 'error', errorText: 'a' },
    ],
  },
]
