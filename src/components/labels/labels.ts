import type {
  Delivery,
  Notice,
  Outcome,
  PendingMessage,
  SessionStatus,
  ToolStatus,
} from '../../core/timeline/timeline.ts'
import { defaultMarkdownLabels, type MarkdownLabels } from '../../markdown/settings.ts'

/** Every string that the components show. Numbers arrive already formatted for `locale`. */
export interface Labels {
  /** Formats numbers, money and durations. It is fixed, not the browser's, so that server and client agree. */
  readonly locale: string
  readonly markdown: MarkdownLabels
  readonly conversation: string
  readonly working: string
  readonly jumpToLatest: string
  readonly unshown: string
  readonly you: string
  readonly copyReply: string
  readonly regenerate: string
  readonly editPrompt: string
  /** Above the box in which a prompt is edited. */
  readonly editKeepsVersion: string
  /** Above the composer, while it holds an edit of an earlier prompt. */
  readonly editingMessage: string
  readonly cancel: string
  /** A turn's place among its versions, as a screen reader says it. */
  readonly version: (number: string, count: string) => string
  /** The same place, as it is shown between the arrows. */
  readonly versionCounter: (number: string, count: string) => string
  readonly previousVersion: string
  readonly nextVersion: string
  readonly deleteVersion: string
  readonly confirmDeleteVersion: string
  readonly thinking: string
  readonly thought: (duration: string | undefined) => string
  readonly truncated: string
  /** Where a message that is streaming lacks text, as after a lost connection. */
  readonly gap: string
  readonly download: (name: string) => string
  readonly downloadFailed: string
  readonly outcome: Readonly<Record<Exclude<Outcome, 'running' | 'succeeded'>, string>>
  /** Words for error codes. They take the place of the error's own message. */
  readonly reasons: Readonly<Record<string, string>>
  readonly notice: Readonly<Record<Notice['type'], string>>
  readonly compacted: (dropped: string, kept: string) => string
  readonly toolStatus: Readonly<Record<ToolStatus, string>>
  readonly unknownTool: string
  readonly toolCalls: (count: string) => string
  readonly withStatus: (count: string, status: string) => string
  readonly input: string
  readonly output: string
  readonly error: string
  readonly noOutput: string
  readonly showAll: string
  readonly showLess: string
  readonly showMore: (count: string) => string
  readonly approve: string
  readonly deny: string
  readonly answer: string
  readonly decline: string
  /** Opens a text field, for a question that takes words as well as a yes or a no. Any words count as a yes. */
  readonly approveWithAnswer: string
  /** Labels that field. It must warn that a refusal written there does not refuse. */
  readonly approvingAnswer: string
  /** Closes that field. */
  readonly back: string
  /** Heads a question that has no words of its own and asks for data. */
  readonly answerNeeded: string
  /** With `denied`, the answer to a call that still waits, as it does until the turn's other calls are answered. */
  readonly approved: string
  readonly denied: string
  readonly approvalRequest: (tools: string) => string
  /** Said to screen readers when a turn ends in which calls were denied. */
  readonly callsDenied: (tools: string) => string
  readonly filesTooLarge: string
  readonly dropFiles: string
  readonly saveFailed: string
  readonly unsavedInTab: string
  readonly unsavedButKept: string
  readonly unsavedAndUnkept: string
  /** The browser's storage is full or blocked. `text` stands for drafts and unsent messages, and `files` for theirs. */
  readonly cannotKeep: Readonly<Record<'conversation' | 'text' | 'files' | 'all', string>>
  /** Marks a session in the list. */
  readonly hasUnsent: string
  readonly phase: Readonly<Record<PendingMessage['phase'], string>>
  readonly steering: string
  readonly possiblyDelivered: string
  readonly retry: string
  readonly discard: string
  readonly edit: string
  readonly message: string
  readonly placeholder: string
  readonly attach: string
  readonly removeFile: (name: string) => string
  readonly wrongFileType: (name: string) => string
  readonly fileTooLarge: (name: string, limit: string) => string
  readonly tooManyFiles: (limit: string) => string
  readonly unreadableFile: (name: string) => string
  readonly emptyFile: (name: string) => string
  readonly folderNotFile: (name: string) => string
  readonly damagedPicture: (name: string) => string
  readonly preparingFiles: string
  readonly uploadingFiles: string
  /** `cause` is the message of the error that `upload` threw. */
  readonly uploadFailed: (name: string, cause: string | undefined) => string
  readonly send: string
  readonly stop: string
  readonly stopping: string
  readonly deliveryChoice: string
  readonly delivery: Readonly<Record<Delivery, string>>
  readonly greeting: string
  readonly reconnecting: string
  readonly connecting: string
  readonly offline: string
  readonly missingSession: string
  readonly sessionEnded: Readonly<Record<'suspended' | 'expired' | 'deleted', string>>
  readonly resume: string
  readonly newChat: string
  readonly sessions: string
  readonly sessionStatus: Readonly<Record<SessionStatus, string>>
  readonly statusUnknown: string
  readonly untitled: string
  readonly noSessions: string
  readonly loadMore: string
  readonly deleteSession: (title: string) => string
  readonly confirmDelete: string
  readonly delete: string
  readonly keep: string
  readonly usage: string
  readonly tokensIn: string
  readonly tokensOut: string
  readonly tokensCached: string
  readonly asReported: string
  readonly scope: string
  readonly lastReportOnly: string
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
  markdown: defaultMarkdownLabels,
  conversation: 'Conversation',
  working: 'Working',
  jumpToLatest: 'Jump to latest',
  unshown: 'This could not be shown.',
  you: 'You said',
  copyReply: 'Copy reply as Markdown',
  regenerate: 'Regenerate',
  editPrompt: 'Edit this message',
  editKeepsVersion: 'Sending starts a new version and keeps this one',
  editingMessage: 'Editing a message: sending starts a new version',
  cancel: 'Cancel',
  version: (number, count) => `Version ${number} of ${count}`,
  versionCounter: (number, count) => `${number} / ${count}`,
  previousVersion: 'Previous version',
  nextVersion: 'Next version',
  deleteVersion: 'Delete this version',
  confirmDeleteVersion: 'This erases this version and the turns that followed it.',
  thinking: 'Thinking',
  thought: (duration) => (duration ? `Thought for ${duration}` : 'Reasoning'),
  truncated: 'The service cut this message short.',
  gap: 'Some text may be missing here',
  download: (name) => `Download ${name}`,
  downloadFailed: 'Could not be downloaded',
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
    'content-filter': 'The answer was stopped by a content filter.',
    stream_ended: 'The stream ended before the answer did.',
    history_cut: 'The server no longer has the end of this turn.',
    network: 'The server could not be reached.',
    stale_hold: 'This approval is no longer waiting. Your answer was not used.',
    session_expired: 'The session expired.',
    session_deleted: 'The session was deleted.',
  },
  notice: {
    compaction: 'Context compacted',
    error: 'A problem occurred, and the turn went on',
    'wrap-up': 'Close to a limit, wrapping up',
    'history-cut': 'The server no longer has what came before this',
    skill: 'Skill loaded',
    file: 'File',
    source: 'Source',
    data: 'Data',
    subagent: 'Sub-agent',
    result: 'Result',
    refusal: 'No result was given',
  },
  compacted: (dropped, kept) => `${dropped} messages summarised, ${kept} kept`,
  toolStatus: {
    running: 'Running',
    'awaiting-approval': 'Needs approval',
    succeeded: 'Succeeded',
    failed: 'Failed',
    denied: 'Denied',
    interrupted: 'Interrupted',
  },
  unknownTool: 'Unknown tool',
  toolCalls: (count) => `${count} tool calls`,
  withStatus: (count, status) => `${count} ${status.toLowerCase()}`,
  input: 'Input',
  output: 'Output',
  error: 'Error',
  noOutput: 'No output',
  showAll: 'Show all',
  showLess: 'Show less',
  showMore: (count) => `Show ${count} more`,
  approve: 'Approve',
  deny: 'Deny',
  answer: 'Answer',
  decline: 'Decline',
  approveWithAnswer: 'Approve with an answer',
  approvingAnswer: 'The agent goes ahead with any answer, even “no”. To refuse, choose Deny.',
  back: 'Back',
  answerNeeded: 'Waiting for your answer',
  approved: 'Approved',
  denied: 'Denied',
  approvalRequest: (tools) => (tools ? `Approval needed for ${tools}` : 'Approval needed'),
  callsDenied: (tools) => `Denied: ${tools}`,
  filesTooLarge: 'To get under the server’s size limit, remove earlier files. This cannot be undone.',
  dropFiles: 'Remove earlier files',
  saveFailed: 'Saving failed',
  unsavedInTab: 'Not saved yet. Closing this tab loses it.',
  unsavedButKept: 'Not saved yet. This browser keeps it.',
  unsavedAndUnkept: 'Not saved yet. A reload loses it.',
  cannotKeep: {
    conversation: 'Cannot store this chat. A reload may lose it.',
    text: 'Cannot store unsent text. A reload loses it.',
    files: 'Cannot store unsent files. A reload loses them.',
    all: 'Cannot store anything. A reload loses work.',
  },
  hasUnsent: 'Message not sent',
  phase: { sending: 'Sending', queued: 'Queued', undelivered: 'Not sent', failed: 'Not sent' },
  steering: 'Steering at the next step',
  possiblyDelivered: 'It may have been delivered.',
  retry: 'Retry',
  discard: 'Discard',
  edit: 'Edit',
  message: 'Message',
  placeholder: 'Send a message',
  attach: 'Attach files',
  removeFile: (name) => `Remove ${name}`,
  wrongFileType: (name) => `${name} is not a kind of file that can be sent here.`,
  fileTooLarge: (name, limit) => `${name} is over the limit of ${limit}.`,
  tooManyFiles: (limit) => `A message can carry ${limit} files at most.`,
  unreadableFile: (name) => `${name} could not be read.`,
  emptyFile: (name) => `${name} is empty.`,
  folderNotFile: (name) => `${name} is a folder. Attach the files in it instead.`,
  damagedPicture: (name) => `${name} could not be opened as a picture. It may be damaged.`,
  preparingFiles: 'Preparing…',
  uploadingFiles: 'Uploading…',
  uploadFailed: (name, cause) => `${name} could not be uploaded${cause ? `: ${cause}` : '.'}`,
  send: 'Send',
  stop: 'Stop',
  stopping: 'Stopping',
  deliveryChoice: 'When to deliver',
  delivery: { steer: 'Steer now', 'follow-up': 'Send afterwards' },
  greeting: 'What can I help with?',
  reconnecting: 'Reconnecting…',
  connecting: 'Loading the conversation',
  offline: 'You are offline.',
  missingSession: 'This conversation could not be found.',
  sessionEnded: {
    suspended: 'This session is suspended.',
    expired: 'This session has expired.',
    deleted: 'This session was deleted.',
  },
  resume: 'Resume',
  newChat: 'New chat',
  sessions: 'Chats',
  sessionStatus: {
    running: 'Running',
    idle: 'Idle',
    'awaiting-approval': 'Needs approval',
    suspended: 'Suspended',
    expired: 'Expired',
    deleted: 'Deleted',
  },
  statusUnknown: 'Status unknown',
  untitled: 'Untitled chat',
  noSessions: 'No chats yet',
  loadMore: 'Load more',
  deleteSession: (title) => `Delete ${title}`,
  confirmDelete: 'Delete this chat?',
  delete: 'Delete',
  keep: 'Keep',
  usage: 'Usage and cost',
  tokensIn: 'In',
  tokensOut: 'Out',
  tokensCached: 'Cached',
  asReported: 'As last reported by the service',
  scope: 'Scope',
  lastReportOnly: 'Last report only',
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
