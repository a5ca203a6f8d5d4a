export { TurnlineError } from '../../net/errors.ts'
export { type AexApi, type AexApiOptions, createApi } from './api.ts'
export {
  type Aex,
  type AexEvents,
  type AexMessages,
  type AexOutputs,
  type AexSession,
  createAex,
  type LinkOptions,
} from './client.ts'
export { aex } from './dialect.ts'
export * from './guards.ts'
export type { WebSocketLike } from './socket.ts'
export { aexTransport, type AexTransportOptions } from './transport.ts'
export type { AexSendOptions, AexTurn, AexTurnResult, AssistantTextEntry } from './turn.ts'
export type {
  AexEventView,
  TextMessageEventView,
  ToolCallResultEventView,
  ToolCallStartEventView,
} from './view.ts'
export type * from './wire.ts'
