export type { Dialect, Emit } from './timeline/dialect.ts'
export type { RecordObject } from './log/record.ts'
export { TurnlineError } from '../net/errors.ts'
export type { Ending, SessionSnapshot, TurnlineEvent } from './timeline/events.ts'
export { buildTimeline, createFold, type Fold } from './timeline/fold.ts'
export { type HttpOptions, request } from '../net/http.ts'
export { loadRecords } from './session/load.ts'
export { reduceParts } from './timeline/reducer/parts.ts'
export type { DraftStorage } from './session/drafts.ts'
export { type LocalFacts, localRecord } from './timeline/local.ts'
export type { SendOptions } from './session/outbox.ts'
export { createLogReader, type LogContents, type LogProblem, type LogReader, readLog } from './log/readLog.ts'
export type { BrowserTool, Conversation, RunOptions } from '../backends/runs/options.ts'
export { createReplay, type Mark, type Replay } from './timeline/replay.ts'
export type { RetryOptions } from '../net/retry.ts'
export {
  type ConnectionState,
  createSessionStore,
  type SessionState,
  type SessionStore,
} from './session/store.ts'
export { createSessions, type Sessions, type SessionsOptions } from './session/registry.ts'
export { readSse } from '../net/sse.ts'
export type * from './timeline/timeline.ts'
export { isOpen, isPaused } from './timeline/timeline.ts'
export type * from './session/transport.ts'
