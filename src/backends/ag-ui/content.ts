import type { RecordObject } from '../../core/log/record.ts'
import type { Attachment } from '../../core/timeline/timeline.ts'
import { asFields, asList, asText, isObject } from '../../util/fields.ts'
import { parseJson } from '../../util/json.ts'
import { REMOVED_FILE } from '../runs/files.ts'

const PART_TYPES = new Set<unknown>(['text', 'image', 'audio', 'video', 'document'])

/** Content as AG-UI 1.0 has it: an older `binary` part becomes a file, and a part of an unknown type is dropped. */
export function currentContent(content: unknown): unknown {
  if (!Array.isArray(content)) return content
  return content
    .filter(isObject)
    .map((part) => (part.type === 'binary' ? fromBinary(part) : part))
    .filter(({ type }) => PART_TYPES.has(type))
}

function fromBinary({ mimeType, data, url, id, filename }: RecordObject): RecordObject {
  const metadata = filename == null ? {} : { metadata: { filename } }
  const part = (type: string, value: unknown) => ({
    type: partTypeOf(asText(mimeType)),
    source: { type, value, mimeType },
    ...metadata,
  })
  if (asText(data)) return part('data', data)
  return asText(url) ? part('url', url) : part('file', asText(id) ?? '')
}

function partTypeOf(mimeType = ''): string {
  return /^(image|audio|video)(?=\/)/.exec(mimeType)?.[0] ?? 'document'
}

/** A message's or a result's content, which is text or a list of parts. */
export function readContent(content: unknown): { text: string; files?: Attachment[] } {
  if (typeof content === 'string') return { text: content }
  const parts = asList(currentContent(content)).filter(isObject)
  const files = parts.filter(({ type }) => type !== 'text').map(toAttachment)
  const text = parts.flatMap((part) => (part.type === 'text' && asText(part.text)) || []).join('\n\n')
  return { text, files: files.length ? files : undefined }
}

function toAttachment({ source, metadata }: RecordObject): Attachment {
  const { type, value, mimeType } = asFields(source)
  const { filename, title } = asFields(metadata)
  const mediaType = asText(mimeType)
  const name = asText(filename ?? title)
  if (type === 'data') return { name, mediaType, url: `data:${mediaType};base64,${asText(value) ?? ''}` }
  return { name, mediaType, url: type === 'url' ? asText(value) : undefined }
}

export function toContent(text: string, files: readonly Attachment[] | undefined): unknown {
  if (!files) return text
  const parts = files.map(({ name, mediaType: mimeType, url = '' }) => {
    const head = /^data:[^,]*;base64,/.exec(url)?.[0]
    return {
      type: partTypeOf(mimeType),
      source: { type: head ? 'data' : 'url', value: url.slice(head?.length), mimeType },
      metadata: { filename: name },
    }
  })
  return text ? [{ type: 'text', text }, ...parts] : parts
}

/** A snapshot holds the user's messages, and so does the input that a run may begin by repeating. */
export function eventWithoutFiles(event: RecordObject): RecordObject | undefined {
  const input = event.type === 'RUN_STARTED' ? withoutFilesInMessages(asFields(event.input)) : undefined
  if (input) return { ...event, input }
  return event.type === 'MESSAGES_SNAPSHOT' ? withoutFilesInMessages(event) : undefined
}

function withoutFilesInMessages(holder: RecordObject): RecordObject | undefined {
  const given = asList(holder.messages)
  const messages = given.map(messageWithoutFiles)
  return messages.some((message, index) => message !== given[index]) ? { ...holder, messages } : undefined
}

function messageWithoutFiles(message: unknown): unknown {
  if (!isObject(message) || message.role !== 'user') return message
  const parts = asList(currentContent(message.content))
  const left = parts.filter((part) => asFields(asFields(part).source).type !== 'data')
  if (left.length === parts.length) return message
  return { ...message, content: left.length ? left : REMOVED_FILE }
}

/** A result has no error flag. Mastra, like many tools, reports a failure as an object with an `error` and nothing else. */
export function isErrorReport(output: string): boolean {
  if (!/^\s*\{\s*"error"\s*:/.test(output)) return false
  const { error, ...rest } = asFields(parseJson(output))
  return typeof error === 'string' && error !== '' && !Object.keys(rest).length
}

/** Arguments that are not JSON are shown as they came. */
export function readArguments(text: string): unknown {
  return text.trim() ? (parseJson(text) ?? text) : {}
}

/** Names a file in a tool's result, so that a snapshot does not add it again. */
export function filePart(messageId: string, index: number): string {
  return `file ${index} of ${messageId}`
}

/** Stands in a request for a result that never came. If a server sends it back in a snapshot, it still counts as no result. */
export const NO_RESULT = 'The call has no result: it was interrupted or denied.'
