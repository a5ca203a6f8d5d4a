import { MAX_DEPTH, unlessTooDeep } from './limits.ts'

/** `undefined` for what is not JSON, or is nested too deeply. */
export function parseJson(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text)
    // A token's record is too short to need the walk.
    return text.length > 2 * MAX_DEPTH ? unlessTooDeep(value) : value
  } catch {
    return undefined
  }
}
