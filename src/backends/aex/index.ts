export { TurnlineError } from '../../net/errors.ts'
export { type AexApi, type AexApiOptions, createApi } from './client/api.ts'
export {
  type Aex,
  type AexEvents,
  type AexMessages,
  type AexOutputs,
  type AexSession,
  createAex,
  type LinkOptions,
} from './client/client.ts'
export { aex } from './dialect/dialect.ts'
export * from './client/guards.ts'
export type { WebSocketLike } from './client/socket.ts'
export { aexTransport, type AexTransportOptions } from './transport.ts'
export type { AexTurnResult, AssistantTextEntry } from './client/result.ts'
export type { AexSendOptions, AexTurn } from './client/turn.ts'
export type {
  AexEventView,
  TextMessageEventView,
  ToolCallResultEventView,
  ToolCallStartEventView,
} from './client/view.ts'
export type * from './wire.ts'
