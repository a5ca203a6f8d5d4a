export type RecordObject = Readonly<Record<string, unknown>>

const PREFIX = 'turnline.'

export function isLocal(record: RecordObject): boolean {
  return record.v !== undefined && typeof record.type === 'string' && record.type.startsWith(PREFIX)
}
