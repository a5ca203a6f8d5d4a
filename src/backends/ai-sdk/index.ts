export { aiSdk } from './dialect.ts'
export { toUIMessages, type UIMessage } from './messages.ts'
export { aiSdkTransport, type AiSdkTransportOptions } from './transport.ts'
export type { ReadUsage } from './usage.ts'
