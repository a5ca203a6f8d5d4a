export { agUi } from './dialect.ts'
export type { AgUiMessage } from './messageList.ts'
export { toAgUiMessages } from './messages.ts'
export { agUiTransport, type AgUiTransportOptions } from './transport.ts'
