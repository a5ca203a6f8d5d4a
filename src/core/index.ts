export { TurnlineError } from './errors.ts'
export type { HttpOptions } from './http.ts'
export type { RetryOptions } from './retry.ts'
