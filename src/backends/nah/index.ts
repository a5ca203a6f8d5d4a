export { nah } from './dialect/dialect.ts'
export { type NahRun, nahRunTransport, type NahRunTransportOptions } from './runTransport.ts'
export { nahTransport, type NahTransportOptions } from './transport.ts'
