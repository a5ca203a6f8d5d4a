// The `turnline/core` entry: all that needs neither React nor a particular backend.

// Logs and timelines
export { createLogReader, type LogContents, type LogProblem, type LogReader, readLog } from './log/readLog.ts'
export type { RecordFormat, RecordObject } from './log/record.ts'
export { shownRecords } from './log/versions.ts'
export type { Dialect, Emit, TimelineSoFar } from './timeline/dialect.ts'
export type { Ending, TurnlineEvent } from './timeline/events.ts'
export { buildTimeline, createFold, type Fold } from './timeline/fold.ts'
export { type LocalFacts, localRecord, readLocal, type SessionSnapshot } from './timeline/local.ts'
export { createReplay, type Mark, type Replay } from './timeline/replay.ts'
export type * from './timeline/timeline.ts'
export { isOpen, isPaused, workStartOf } from './timeline/timeline.ts'

// Sessions
export { loadRecords } from './session/load.ts'
export type { NewChat } from './session/newChats.ts'
export type { SendOptions } from './session/outbox.ts'
export { createSessions, type SessionRef, type Sessions } from './session/registry.ts'
export type { SessionsOptions } from './session/place.ts'
export { createSessionStore, type SessionStore } from './session/session.ts'
export type { DraftExtras } from './session/entry.ts'
export type { DraftStorage } from './session/storage.ts'
export type { ConnectionState, SessionState } from './session/store.ts'
export type * from './session/transport.ts'

// For a backend of one's own
export type { BrowserTool, Conversation, RunOptions } from '../backends/runs/options.ts'
export { type PlainMessage, plainProtocol } from '../backends/runs/plain.ts'
export type { Run, RunProtocol } from '../backends/runs/protocol.ts'
export { runTransport } from '../backends/runs/transport.ts'
export { TurnlineError } from '../net/errors.ts'
export { type Framing, namedSse, ndjson, readSse, sse } from '../net/framing.ts'
export { type HttpOptions, request } from '../net/http.ts'
export type { RetryOptions } from '../net/retry.ts'
