import type { Notice, Outcome, PendingMessage, ToolStatus } from '../core/timeline.ts'

/** Every string that the components show. Numbers arrive already formatted for `locale`. */
export interface Labels {
  /** Formats numbers, money and durations. It is fixed, not the browser's, so that server and client agree. */
  readonly locale: string
  readonly conversation: string
  readonly working: string
  readonly outcome: Readonly<Record<Exclude<Outcome, 'running' | 'succeeded'>, string>>
  /** Explains the codes that come without a message. */
  readonly reasons: Readonly<Record<string, string>>
  readonly notice: Readonly<Record<Notice['type'], string>>
  readonly compacted: (dropped: string, kept: string) => string
  readonly toolStatus: Readonly<Record<ToolStatus, string>>
  readonly unknownTool: string
  readonly input: string
  readonly output: string
  readonly error: string
  readonly noOutput: string
  readonly approve: string
  readonly deny: string
  readonly phase: Readonly<Record<PendingMessage['phase'], string>>
  readonly steering: string
  readonly possiblyDelivered: string
  readonly retry: string
  readonly discard: string
  readonly message: string
  readonly placeholder: string
  readonly send: string
  readonly stop: string
  readonly reconnecting: string
  readonly usage: string
  readonly tokensIn: string
  readonly tokensOut: string
  readonly tokensCached: string
  readonly asReported: string
  readonly platformCost: string
  readonly cost: string
  readonly costPending: string
  readonly costSoFar: (amount: string) => string
  readonly costUnavailable: string
  readonly modelEstimate: string
  readonly includedInCost: string
  readonly steps: string
  readonly tokenBudget: string
  readonly outOf: (used: string, limit: string) => string
}

export const defaultLabels: Labels = {
  locale: 'en-US',
  conversation: 'Conversation',
  working: 'Working',
  outcome: {
    failed: 'This turn failed',
    cancelled: 'Stopped',
    'timed-out': 'This turn timed out',
    'limit-reached': 'A limit was reached',
    suspended: 'Paused',
    'awaiting-approval': 'Waiting for your approval',
  },
  reasons: {
    'max-steps': 'The agent used all of its steps.',
    'max-tokens': 'The agent used all of its tokens.',
    'max-output': 'The answer reached its maximum length.',
    'max-context': 'The conversation no longer fits the model’s context.',
    'no-progress': 'The agent stopped making progress.',
    stream_ended: 'The stream ended before the answer did.',
    session_expired: 'The session expired.',
    session_deleted: 'The session was deleted.',
  },
  notice: {
    compaction: 'Context compacted',
    error: 'A problem occurred, and the turn went on',
    'wrap-up': 'Close to a limit, wrapping up',
    skill: 'Skill loaded',
    file: 'File attached',
    result: 'Result',
    refusal: 'No result was given',
  },
  compacted: (dropped, kept) => `${dropped} messages summarised, ${kept} kept`,
  toolStatus: {
    running: 'Running',
    'awaiting-approval': 'Needs approval',
    succeeded: 'Succeeded',
    failed: 'Failed',
    interrupted: 'Interrupted',
  },
  unknownTool: 'Unknown tool',
  input: 'Input',
  output: 'Output',
  error: 'Error',
  noOutput: 'No output',
  approve: 'Approve',
  deny: 'Deny',
  phase: { sending: 'Sending', queued: 'Queued', undelivered: 'Not delivered', failed: 'Could not be sent' },
  steering: 'Steering',
  possiblyDelivered: 'It may have been delivered.',
  retry: 'Retry',
  discard: 'Discard',
  message: 'Message',
  placeholder: 'Send a message',
  send: 'Send',
  stop: 'Stop',
  reconnecting: 'Reconnecting…',
  usage: 'Usage and cost',
  tokensIn: 'In',
  tokensOut: 'Out',
  tokensCached: 'Cached',
  asReported: 'As last reported by the service',
  platformCost: 'Platform',
  cost: 'Cost',
  costPending: 'Pending',
  costSoFar: (amount) => `${amount} so far`,
  costUnavailable: 'Unavailable',
  modelEstimate: 'Model (estimate)',
  includedInCost: 'The cost may already include this',
  steps: 'Steps',
  tokenBudget: 'Token budget',
  outOf: (used, limit) => `${used} of ${limit}`,
}
