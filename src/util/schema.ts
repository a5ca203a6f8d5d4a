// Checking JSON with valibot. Records that come once per token are read with `fields.ts`, which is faster.
import * as v from 'valibot'

// An optional field that is wrong is read as missing, so that it does not cost the rest of its record.

export const optionalText: v.SchemaWithFallback<
  v.GenericSchema<unknown, string | undefined>,
  undefined
> = v.fallback(v.optional(v.pipe(v.string(), v.nonEmpty())), undefined)

export const optionalCount: v.SchemaWithFallback<
  v.GenericSchema<unknown, number | undefined>,
  undefined
> = v.fallback(v.optional(v.pipe(v.number(), v.finite(), v.minValue(0))), undefined)

/** Throws an error that names the first wrong field. It does not repeat the content, which may be a secret. */
export function parseFields<Output>(schema: v.GenericSchema<unknown, Output>, value: unknown): Output {
  const result = v.safeParse(schema, value, { abortEarly: true })
  if (result.success) return result.output
  const [issue] = result.issues
  const fault = issue.input === undefined ? 'is missing' : `should be ${issue.expected}`
  throw new TypeError(`"${v.getDotPath(issue)}" ${fault}.`)
}
