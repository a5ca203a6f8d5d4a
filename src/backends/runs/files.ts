// A file that is attached with no `upload` travels inside every later request and save, until a host refuses their size.
import { localKindOf, readFiles } from '../../core/timeline/local.ts'
import { isDataUrl } from '../../util/dataUrl.ts'
import { isObject } from '../../util/fields.ts'
import type { Engine, RunProtocol } from './protocol.ts'

/** Stands for a message that had only files, once those have gone. No model takes an empty one. */
export const REMOVED_FILE = '(A file was attached here.)'

/** The record without the user's files. It is the same object if it holds none. */
export function withoutFiles(protocol: RunProtocol<unknown>, record: unknown): unknown {
  if (!isObject(record)) return record
  const kind = localKindOf(record)
  if (!kind) return protocol.withoutFiles?.(record) ?? record
  const files = kind === 'prompt' ? readFiles(record.files) : undefined
  if (!files?.some(({ url }) => isDataUrl(url))) return record
  const left = files.filter(({ url }) => !isDataUrl(url))
  if (left.length) return { ...record, files: left, message: undefined }
  return { ...record, text: record.text || REMOVED_FILE, files: undefined, message: undefined }
}

export function holdsFiles(protocol: RunProtocol<unknown>, records: readonly unknown[]): boolean {
  return records.some((record) => withoutFiles(protocol, record) !== record)
}

/** Call it when the server has refused a request or a save for its size. */
export function offerToDropFiles({ link, protocol }: Engine): void {
  if (holdsFiles(protocol, link.records())) link.report({ hasTooManyFiles: true })
}
