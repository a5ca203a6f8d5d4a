// A file that is attached with no `upload` travels inside every later request and save, until a host refuses their size.
import { localKindOf, readFiles } from '../../core/timeline/local.ts'
import type { Attachment } from '../../core/timeline/timeline.ts'
import { isObject } from '../../util/fields.ts'
import type { RunProtocol } from './protocol.ts'

/** The record without the content of the user's files. It is the same object if it holds none. */
export function withoutFiles(protocol: RunProtocol<unknown>, record: unknown): unknown {
  if (!isObject(record)) return record
  const kind = localKindOf(record)
  if (!kind) return protocol.withoutFiles?.(record) ?? record
  const files = kind === 'prompt' ? readFiles(record.files) : undefined
  if (!files?.some(({ url }) => isInline(url))) return record
  // The names stay, so that the reader still sees what was attached.
  const named = files.map((file) => (isInline(file.url) ? { ...file, url: undefined } : file))
  return { ...record, files: named, message: undefined }
}

export function holdsFiles(protocol: RunProtocol<unknown>, records: readonly unknown[]): boolean {
  return records.some((record) => withoutFiles(protocol, record) !== record)
}

export function isInline(url: unknown): boolean {
  return typeof url === 'string' && url.startsWith('data:')
}

/** What a model gets of a prompt. A file with no URL is left out, and no model takes a message that is then empty. */
export function sendablePartsOf(
  text: string,
  files: readonly Attachment[] = [],
): { text: string; files?: Attachment[] } {
  const left = files.filter(({ url }) => url !== undefined)
  if (left.length) return { text, files: left }
  return { text: text || (files.length ? REMOVED_FILE : '') }
}

/** Stands for a message that had only files, once those have gone. */
export const REMOVED_FILE = '(A file was attached here.)'
