/** A record that is a JSON object. The log also keeps those that are not, to report them. */
export type RecordObject = Readonly<Record<string, unknown>>

/** A local record is one that the kit wrote, as opposed to a backend. Its `type` starts with this. */
export const LOCAL_PREFIX = 'turnline.'

export function isLocal(record: RecordObject): boolean {
  return record.v !== undefined && typeof record.type === 'string' && record.type.startsWith(LOCAL_PREFIX)
}

/** What the log needs to know of one backend's records. */
export interface RecordFormat {
  /** Records that share a key are one record. Without a key, a record is never a duplicate. */
  key?(record: RecordObject): string | number | undefined
  /** The record's place in the session. Without one, it stays where it arrived. */
  order?(record: RecordObject): number | undefined
  /**
   * For a backend whose records can hold whole messages, such as a saved history. If this record holds the prompt
   * with this id, it gives records that tell only what came before that prompt. Otherwise it gives `undefined`.
   */
  before?(record: RecordObject, messageId: string): readonly unknown[] | undefined
}

// Backends number their records with whole numbers, so a local record goes between two of them with a fraction.

/** The order of a local record that heads the backend's record of this order, as a prompt heads its run. */
export function orderBefore(order: number): number {
  return order - 0.5
}

/** The order of a local record that trails the backend's record of this order, ahead of the next prompt. */
export function orderAfter(order: number): number {
  return order + 0.25
}
