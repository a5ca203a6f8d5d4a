// A session's output files. Each link costs a request.
import type { OutputFile, Transport } from '../../core/session/transport.ts'
import { asTime } from '../../util/fields.ts'
import type { AexApi } from './client/api.ts'
import type { AexOutput } from './wire.ts'

const MOST_FILES = 100

export function createFileLister(api: AexApi): NonNullable<Transport['files']> {
  function describe(sessionId: string, { id, filename = id, sizeBytes, createdAt }: AexOutput): OutputFile {
    const link = async () => (await api.outputLink(sessionId, id)).url
    return { id, name: filename, bytes: sizeBytes, createdAt: asTime(createdAt), link }
  }

  async function withUrl(sessionId: string, file: OutputFile, signal: AbortSignal): Promise<OutputFile> {
    const link = await api.outputLink(sessionId, file.id, { signal }).catch(() => undefined)
    return { ...file, url: link?.url }
  }

  return async (sessionId, signal, { links = 'ready' } = {}) => {
    const outputs = await api.outputs(sessionId, { signal })
    const files = outputs.slice(-MOST_FILES).map((output) => describe(sessionId, output))
    if (links === 'on-demand') return files
    return Promise.all(files.map((file) => withUrl(sessionId, file, signal)))
  }
}
