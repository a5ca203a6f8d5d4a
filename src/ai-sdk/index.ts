export { aiSdk, type ReadUsage } from './dialect.ts'
export { messagesOf as toUIMessages, type UIMessage } from './messages.ts'
export { aiSdkTransport, type AiSdkTransportOptions } from './transport.ts'
