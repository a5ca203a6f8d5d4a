import { randomBytes } from 'node:crypto'

/** An aex envelope or a nah frame. */
export type WireRecord = Readonly<Record<string, unknown>>

export function newId(prefix: string): string {
  return `${prefix}_${randomBytes(8).toString('hex')}`
}

export function now(): string {
  return new Date().toISOString()
}
