'use client'
import { type Context, createContext, use } from 'react'
import type { Diagnostic, Outcome } from '../core/timeline/timeline.ts'
import type { View } from './state.ts'

/** The inspector's own strings. The conversation in it uses `<Timeline>`'s `labels`. */
export interface InspectorLabels extends Record<keyof typeof words, string> {
  readonly views: Readonly<Record<View, string>>
  readonly outcomes: Readonly<Record<Outcome, string>>
  readonly diagnostics: Readonly<Record<Diagnostic['code'], string>>
  readonly turnNumber: (number: string) => string
  readonly stepNumber: (number: string) => string
  readonly recordNumber: (number: string) => string
  readonly lineNumber: (number: string) => string
  readonly deltaCount: (count: string) => string
  readonly unknownToken: (token: string, suggestion: string | undefined) => string
  readonly linkCopied: (expiry: string) => string
  readonly sinceLastEvent: (duration: string) => string
  readonly idleGap: (duration: string) => string
  readonly quietFor: (duration: string) => string
  readonly unreadLines: (count: string) => string
  readonly tooLarge: (limit: string) => string
  readonly tooManyRecords: (limit: string) => string
  readonly unknownDialect: (known: string) => string
}

const words = {
  inspector: 'Session inspector',
  untitledLog: 'Log',
  unknown: 'Unknown',
  model: 'Model',
  started: 'Started',
  lastEvent: 'Last event',
  turns: 'Turns',
  calls: 'Tool calls',
  failedTurns: 'Failed turns',
  failedCalls: 'Failed calls',
  deniedCalls: 'Denied calls',
  unansweredCalls: 'Unanswered calls',
  nextFailure: 'Next failure',
  noPrompts: 'This log holds no prompts. Most backends leave them out of their streams.',
  sequence: 'Sequence',
  time: 'Time',
  type: 'Type',
  source: 'Source',
  summary: 'Summary',
  filter: 'Types and sources',
  turn: 'Turn',
  tool: 'Tool',
  anyTool: 'Any tool',
  logs: 'Logs',
  eachDelta: 'Each delta',
  follow: 'Follow',
  search: 'Search',
  previousMatch: 'Previous match',
  nextMatch: 'Next match',
  noMatches: 'No matches',
  noRecords: 'No records to show.',
  details: 'Selected record',
  closeDetails: 'Close details',
  rawJson: 'Raw JSON',
  asOfHere: 'Show the conversation as of here',
  name: 'Name',
  duration: 'Duration',
  untimed: 'These records have no times, so they are shown in order.',
  timeTravel: 'Records shown',
  stepBack: 'Step back',
  stepForward: 'Step forward',
  play: 'Play',
  pause: 'Pause',
  latest: 'Latest',
  speed: 'Speed',
  byTurn: 'By turn',
  otherVersions: 'Other versions',
  inOtherVersion: 'In a version that is not shown',
  byModel: 'By model',
  byTool: 'By tool',
  cacheShare: 'Cache share',
  tokens: 'Tokens',
  sessionOnly: 'The service reports cost for the session record alone, not for each turn.',
  failures: 'Failures',
  denials: 'Denied',
  median: 'Median',
  slowest: 'Slowest',
  noUsage: 'This log reports no tokens or cost for its turns.',
  noAnomalies: 'Nothing unusual in this log.',
  unreadLine: 'Unreadable line',
  export: 'Export',
  exportAll: 'All records as JSON Lines',
  exportFiltered: 'Filtered records as JSON Lines',
  exportMarkdown: 'Conversation as Markdown',
  copyArchiveLink: 'Copy archive link',
  cancelTurn: 'Cancel turn',
  suspend: 'Suspend',
  openLog: 'Open a log',
  closeLog: 'Close log',
  dropHint: 'Drop a session log here, or paste one. It stays in this browser.',
  dropOnlyHint: 'Drop a session log here. It stays in this browser.',
  reading: 'Reading the log',
  emptyFile: 'This file holds no records.',
  session: 'Session',
  sessions: 'Sessions',
  openById: 'Open by session id',
  open: 'Open',
  status: 'Status',
  anyStatus: 'Any status',
  anyTime: 'Any time',
  lastHour: 'Last hour',
  lastDay: 'Last day',
  lastWeek: 'Last week',
  pickSession: 'Choose a session to inspect.',
  noSessions: 'No sessions match.',
  user: 'User',
  agent: 'Agent',
} as const

export const defaultInspectorLabels: InspectorLabels = {
  ...words,
  views: {
    conversation: 'Conversation',
    events: 'Events',
    waterfall: 'Waterfall',
    cost: 'Cost and tools',
    anomalies: 'Anomalies',
  },
  outcomes: {
    running: 'Running',
    succeeded: 'Succeeded',
    failed: 'Failed',
    cancelled: 'Cancelled',
    'timed-out': 'Timed out',
    'limit-reached': 'Limit reached',
    suspended: 'Suspended',
    'awaiting-approval': 'Needs approval',
  },
  diagnostics: {
    'malformed-record': 'Malformed record',
    'unknown-record': 'Unknown record',
    'protocol-violation': 'Protocol broken',
    'patch-failed': 'Patch not applied',
    'result-without-call': 'Result with no call',
    'unanswered-call': 'Call never answered',
    'turn-without-ending': 'Turn with no ending',
  },
  turnNumber: (number) => `Turn ${number}`,
  stepNumber: (number) => `Step ${number}`,
  recordNumber: (number) => `Record ${number}`,
  lineNumber: (number) => `Line ${number}`,
  deltaCount: (count) => `${count} deltas`,
  unknownToken: (token, suggestion) =>
    `This log has no type or source “${token}”.${suggestion ? ` Did you mean ${suggestion}?` : ''}`,
  linkCopied: (expiry) => `Link copied. It works for anyone until ${expiry}.`,
  sinceLastEvent: (duration) => `${duration} since the last event`,
  idleGap: (duration) => `${duration} idle`,
  quietFor: (duration) => `Event ${duration} ago`,
  unreadLines: (count) => `Lines that could not be read: ${count}. They are listed under Anomalies.`,
  tooLarge: (limit) => `This file is over the limit of ${limit}.`,
  tooManyRecords: (limit) => `This log is over the limit of ${limit} records.`,
  unknownDialect: (known) => `These records are not from a backend that this page knows (${known}).`,
}

export const InspectorLabelsContext: Context<InspectorLabels> = createContext(defaultInspectorLabels)

export function useInspectorLabels(): InspectorLabels {
  return use(InspectorLabelsContext)
}
