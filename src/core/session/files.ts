// The files of drafts and unsent messages. Each goes to IndexedDB once, and Web Storage has only a reference to it.
import { isDataUrl } from '../../util/dataUrl.ts'
import { createEmitter } from '../../util/emitter.ts'
import { randomId } from '../../util/id.ts'
import type { Attachment } from '../timeline/timeline.ts'
import type { Database } from './database.ts'

type Files = readonly Attachment[] | undefined

export interface KnownFile {
  /** Stands in the place of the file's `url`. */
  readonly reference: string
  status: 'writing' | 'kept' | 'refused'
}

export interface FileStore {
  /** The files that this page has in memory, by their `data:` URLs. */
  readonly known: Map<string, KnownFile>
  /** Puts a reference in the place of each `data:` URL, and stores the files that are new. */
  readonly pack: (files: Files) => Files
  /** The reverse. A file that cannot be read keeps its reference. */
  readonly unpack: (files: Files) => Promise<Files>
  /** A write has ended. Returns a function that stops listening. */
  readonly onWritten: (listener: () => void) => () => void
}

/** Each reference begins with this, and goes on with the time at which it was made. */
export const REFERENCE = 'turnline-file:'

export function isPacked({ url }: Attachment): boolean {
  return url?.startsWith(REFERENCE) === true
}

/** With no database, files stay as they are. */
export function createFileStore(database: Database | undefined, backend: string): FileStore {
  const known = new Map<string, KnownFile>()
  const written = createEmitter<[]>()

  async function write(url: string, file: KnownFile): Promise<void> {
    known.set(url, file)
    try {
      await database?.write({ put: [{ key: ['file', backend, file.reference], value: url }] })
      file.status = 'kept'
    } catch {
      file.status = 'refused'
    }
    written.emit()
  }

  function pack(file: Attachment): Attachment {
    const { url } = file
    if (!database || !isDataUrl(url)) return file
    if (!known.has(url))
      void write(url, { reference: `${REFERENCE}${Date.now()}-${randomId()}`, status: 'writing' })
    return { ...file, url: known.get(url)?.reference }
  }

  async function unpack(file: Attachment): Promise<Attachment> {
    const { url: reference = '' } = file
    if (!isPacked(file)) return file
    for (const [url, other] of known) if (other.reference === reference) return { ...file, url }
    const rows = await database?.read(['file', backend, reference]).catch(() => [])
    const url = rows?.[0]?.value
    if (typeof url !== 'string') return file
    known.set(url, { reference, status: 'kept' })
    return { ...file, url }
  }

  return {
    known,
    onWritten: written.on,
    pack: (files) => files?.map(pack),
    unpack: async (files) => files && Promise.all(files.map(unpack)),
  }
}
