/** A field that a record cannot do without. The error does not repeat its content. */
export function needText(record: Readonly<Record<string, unknown>>, field: string): string {
  const value = record[field]
  if (typeof value === 'string') return value
  throw new TypeError(`"${field}" ${value === undefined ? 'is missing' : 'should be text'}.`)
}

export function needOneOf<const Value>(
  record: Readonly<Record<string, unknown>>,
  field: string,
  values: readonly Value[],
): Value {
  const value = values.find((known) => known === record[field])
  if (value !== undefined) return value
  throw new TypeError(`"${field}" should be one of ${values.join(', ')}.`)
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

export function asFields(value: unknown): Readonly<Record<string, unknown>> {
  return isObject(value) ? value : {}
}

/** A tool's output as text: itself, or its JSON. */
export function toText(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '')
}

/** The text of a thrown value: a string, an `Error`, or an error that went through JSON. */
export function messageOf(thrown: unknown): string | undefined {
  const message = isObject(thrown) ? thrown.message : thrown
  return typeof message === 'string' && message ? message : undefined
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}
