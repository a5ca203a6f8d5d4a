import * as v from 'valibot'

/** Checks a value from outside. The error names the first field at fault and does not repeat its content. */
export function check<Output>(schema: v.GenericSchema<unknown, Output>, value: unknown): Output {
  const result = v.safeParse(schema, value)
  if (result.success) return result.output
  const [issue] = result.issues
  const field = v.getDotPath(issue)
  const fault = issue.input === undefined ? 'is missing' : `should be ${issue.expected ?? 'valid'}`
  throw new TypeError(`${field ? `"${field}"` : 'The value'} ${fault}.`)
}

// Optional fields are read leniently: a wrong one costs itself, not the record.

export function asText(value: unknown): string | undefined {
  return typeof value === 'string' && value ? value : undefined
}

export function asCount(value: unknown): number | undefined {
  return typeof value === 'number' && value >= 0 && value < Infinity ? value : undefined
}

export function asTime(value: unknown): number | undefined {
  return asCount(typeof value === 'string' ? Date.parse(value) : value)
}

export function asList(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : []
}
