export { createAexHandler } from './handler.ts'
export type { Action, AexHandlerOptions, Caller, ListedSession, Verdict } from './options.ts'
