/** In characters. A prompt with five attachments of 5 MB is about 34 million. */
export const MAX_RECORD_LENGTH = 50_000_000
/** Far below the depth at which `JSON.stringify`, `structuredClone` or `equal` runs out of stack. */
export const MAX_DEPTH = 200

export function isTooDeep(value: unknown, room: number = MAX_DEPTH): boolean {
  if (typeof value !== 'object' || !value) return false
  if (room === 0) return true
  for (const inner of Object.values(value)) if (isTooDeep(inner, room - 1)) return true
  return false
}

export function unlessTooDeep(value: unknown): unknown {
  return isTooDeep(value) ? undefined : value
}
