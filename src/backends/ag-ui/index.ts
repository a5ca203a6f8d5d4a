export { agUi } from './dialect.ts'
export type { AgUiMessage } from './messageList.ts'
export { messagesOf as toAgUiMessages } from './messages.ts'
export { agUiTransport, type AgUiTransportOptions } from './transport.ts'
