// The steps from a file that the user chose to an attachment.
import type { AttachmentLimits } from '../../core/session/transport.ts'
import type { Attachment } from '../../core/timeline/timeline.ts'
import type { Wording } from '../labels/useLabels.ts'
import { isAccepted, isCommonPicture } from './mediaTypes.ts'

export interface Picked {
  readonly file: File
  /** A browser hands over a folder as a file, with whatever size and type its name and the system suggest. */
  readonly isFolder?: boolean
}

export interface Refused {
  readonly status: 'refused'
  readonly reason: string
}

export type Progress =
  | { readonly status: 'preparing' | 'uploading' }
  | { readonly status: 'ready'; readonly attachment: Attachment }
  | Refused

export function refused(reason: string): Refused {
  return { status: 'refused', reason }
}

/** What is wrong with a file, as far as that shows without reading it. */
export function screen(
  { file, isFolder }: Picked,
  limits: AttachmentLimits,
  labels: Wording,
): Refused | undefined {
  if (isFolder) return refused(labels.folderNotFile(file.name))
  if (!isAccepted(file.type, limits.accept)) return refused(labels.wrongFileType(file.name))
  return file.size === 0 ? refused(labels.emptyFile(file.name)) : undefined
}

/** The file to send, which for a large picture is a smaller copy. */
export async function prepare(
  file: File,
  limits: AttachmentLimits,
  labels: Wording,
): Promise<File | Refused> {
  if (!(await isReadable(file))) return refused(labels.unreadableFile(file.name))
  const fitted = isCommonPicture(file.type) ? await fit(file, limits) : file
  if (!fitted) return refused(labels.damagedPicture(file.name))
  if (fitted.size <= limits.maxBytes) return fitted
  return refused(labels.fileTooLarge(file.name, labels.format.bytes(limits.maxBytes)))
}

/** Uploads the file, or with no `upload`, reads it into a `data:` URL. */
export async function toAttachment(
  file: File,
  { upload }: AttachmentLimits,
  signal: AbortSignal,
  labels: Wording,
): Promise<Progress> {
  const { name, type } = file
  const failure = (cause?: string) =>
    refused(upload ? labels.uploadFailed(name, cause) : labels.unreadableFile(name))
  try {
    const url: unknown = await (upload ? upload(file, { signal }) : readAsUrl(file))
    if (typeof url !== 'string' || url === '') return failure()
    return { status: 'ready', attachment: { name, mediaType: type || 'application/octet-stream', url } }
  } catch (error) {
    return failure(error instanceof Error ? error.message : undefined)
  }
}

/** A file may have been moved or locked since it was chosen. */
async function isReadable(file: File): Promise<boolean> {
  try {
    await file.slice(0, 1).arrayBuffer()
    return true
  } catch {
    return false
  }
}

async function fit(file: File, limits: AttachmentLimits): Promise<File | undefined> {
  // The code may fail to load, as when the user is offline. The picture then goes as it is.
  const pictures = await import('./picture.ts').catch(() => undefined)
  return pictures ? pictures.fitPicture(file, limits) : file
}

function readAsUrl(file: File): Promise<unknown> {
  return new Promise((resolve) => {
    const reader = new FileReader()
    reader.onloadend = () => resolve(reader.result)
    reader.readAsDataURL(file)
  })
}
