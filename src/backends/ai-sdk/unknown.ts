// A later SDK may add fields that its providers need to see again. So a part keeps each field that the kit does not know.
import type { RecordObject } from '../../core/log/record.ts'

/** These are about the chunk or its message, and not about a part. `__proto__` cannot be copied as a field. */
const ENVELOPE = 'type timestamp compact messageId messageMetadata __proto__'

/** Each list has what the chunks are known to carry, and then the part's own fields, which no chunk may overwrite. */
const TEXT = /* @__PURE__ */ namesOf('id delta providerMetadata citations', 'text state')
const STEP = /* @__PURE__ */ namesOf('runningToolResults lateToolCallIds')
const DATA = /* @__PURE__ */ namesOf('id data transient')
const APPROVAL = /* @__PURE__ */ namesOf(
  'toolCallId approvalId approvalDescriptor inputSchemaInput isAutomatic signature approved reason',
  'providerExecuted providerMetadata',
  'id descriptor requestReason',
)
const CALL = /* @__PURE__ */ namesOf(
  'toolCallId toolName dynamic title toolMetadata providerExecuted providerMetadata',
  'input inputTextDelta inputEncoding output errorText preliminary',
  'state approval rawInput callProviderMetadata resultProviderMetadata',
)

/** For a chunk that changes a part. `undefined` if it has none, as nearly every chunk does. */
export function unknownFieldsOf(chunk: RecordObject): RecordObject | undefined {
  const known = knownFieldsOf(String(chunk.type))
  let unknown: Record<string, unknown> | undefined
  for (const field in chunk) {
    if (known.has(field)) continue
    unknown ??= {}
    unknown[field] = chunk[field]
  }
  return unknown
}

function knownFieldsOf(type: string): ReadonlySet<string> {
  if (type.startsWith('text-') || type.startsWith('reasoning-')) return TEXT
  if (type.startsWith('data-')) return DATA
  if (type === 'tool-approval-request' || type === 'tool-approval-response') return APPROVAL
  return type.startsWith('tool-') ? CALL : STEP
}

function namesOf(...lists: string[]): ReadonlySet<string> {
  return new Set([ENVELOPE, ...lists].flatMap((list) => list.split(' ')))
}
