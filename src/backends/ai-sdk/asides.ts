// An aside is any part but a text or a call. It reads the same as a chunk and in a saved message.
import type { RecordObject } from '../../core/log/record.ts'
import type { Emit } from '../../core/timeline/dialect.ts'
import type { Attachment, Notice } from '../../core/timeline/timeline.ts'
import { asFields, asList, asText, isObject, needText } from '../../util/fields.ts'

export function isAside(type: string): boolean {
  return /^(source-(url|document)|(reasoning-)?file|custom|steering-message)$|^data-/.test(type)
}

/** `reply` tells one message's parts from another's. A part that is no aside emits nothing. */
export function emitAside(part: RecordObject, emit: Emit, reply: number, at?: number): void {
  const type = needText(part, 'type')
  if (type === 'steering-message')
    return emit({ type: 'message-delivered', ...saidIn(asList(part.parts)), delivery: 'steer', at })
  const notice = noticeOf(type, part)
  if (!notice) return
  if (notice.type === 'source') return emitSource(notice, emit, reply, at)
  const isData = type.startsWith('data-')
  const name = isData && part.id !== undefined ? `${reply} ${type} ${needText(part, 'id')}` : undefined
  if (!(isData && part.transient)) emit({ type: 'notice', notice, part: name, at })
}

/** Shows the sources that a text cites. */
export function emitCitations({ citations }: RecordObject, emit: Emit, reply: number): void {
  for (const citation of asList(citations)) {
    const { url, title, filename } = asFields(asFields(citation).source)
    const notice = { type: 'source', url: asText(url), title: asText(title) ?? asText(filename) } as const
    if (notice.url ?? notice.title) emitSource(notice, emit, reply)
  }
}

/** The text and files of a message from the user. */
export function saidIn(list: readonly unknown[]): { text: string; files?: Attachment[] } {
  const parts = list.filter(isObject)
  const text = parts.flatMap((part) => (part.type === 'text' && asText(part.text)) || []).join('\n\n')
  const files = parts
    .filter((part) => part.type === 'file')
    .map(({ filename, mediaType, url }) => ({
      name: asText(filename),
      mediaType: asText(mediaType),
      url: asText(url),
    }))
  return { text, files: files.length ? files : undefined }
}

/** A source may come as a part and again in each citation. Its name makes it show once in a reply. */
function emitSource(notice: Notice & { type: 'source' }, emit: Emit, reply: number, at?: number): void {
  emit({ type: 'notice', notice, part: `${reply} source ${JSON.stringify([notice.url, notice.title])}`, at })
}

function noticeOf(type: string, part: RecordObject): Notice | undefined {
  switch (type) {
    case 'source-url':
      return { type: 'source', url: needText(part, 'url'), title: asText(part.title) }
    case 'source-document':
      return { type: 'source', title: asText(part.title) ?? asText(part.filename) }
    case 'file':
    case 'reasoning-file':
      return {
        type: 'file',
        name: asText(part.filename),
        mediaType: asText(part.mediaType),
        url: needText(part, 'url'),
      }
    case 'custom':
      return { type: 'data', name: needText(part, 'kind'), value: part.providerMetadata }
    default:
      return type.startsWith('data-')
        ? { type: 'data', name: type.slice('data-'.length), value: part.data }
        : undefined
  }
}
