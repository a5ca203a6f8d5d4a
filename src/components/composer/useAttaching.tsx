'use client'
import { type ComponentProps, type DragEvent, type ReactNode, useRef, useState } from 'react'
import type { AttachmentLimits } from '../../core/session/transport.ts'
import type { Attachment } from '../../core/timeline/timeline.ts'
import type { Wording } from '../labels/useLabels.ts'
import { Button } from '../shared/Button.tsx'
import { Icon } from '../shared/Icon.tsx'

interface Attaching {
  readonly reading: boolean
  readonly button: ReactNode
  /** Why files were left out. */
  readonly refusals: ReactNode
  readonly dismiss: () => void
  /** For the element that takes pastes and drops. */
  readonly handlers?: ComponentProps<'div'> & { readonly 'data-dropping'?: true }
}

/** Picking, pasting and dropping files. With no `limits`, none of it is on offer. */
export function useAttaching(
  limits: AttachmentLimits | undefined,
  files: readonly Attachment[],
  onChange: (files: readonly Attachment[]) => void,
  labels: Wording,
): Attaching {
  const picker = useRef<HTMLInputElement>(null)
  /** The list as it will be, while files are being read. */
  const coming = useRef<Promise<readonly Attachment[]>>(undefined)
  const [reading, setReading] = useState(false)
  const [dropping, setDropping] = useState(false)
  const [refused, setRefused] = useState<readonly string[]>([])
  const dismiss = () => setRefused([])
  if (!limits) return { reading, dismiss, button: null, refusals: null }
  const { accept, maxBytes, maxFiles } = limits

  function objection({ name, type, size }: File, count: number): string | undefined {
    if (
      !accept.some((wanted) =>
        wanted.endsWith('*') ? type.startsWith(wanted.split('*')[0] ?? '') : type === wanted,
      )
    )
      return labels.wrongFileType(name)
    if (size > maxBytes) return labels.fileTooLarge(name, labels.format.bytes(maxBytes))
    return count < maxFiles ? undefined : labels.tooManyFiles(labels.format.count(maxFiles))
  }

  async function readAll(picked: readonly File[], before: readonly Attachment[]): Promise<Attachment[]> {
    const all = [...before]
    const reasons = new Set<string>()
    for (const file of picked) {
      const reason = objection(file, all.length)
      const url = reason ? undefined : await readAsUrl(file)
      if (url) all.push({ name: file.name, mediaType: file.type || 'application/octet-stream', url })
      else reasons.add(reason ?? labels.unreadableFile(file.name))
    }
    setRefused([...reasons])
    return all
  }

  async function add(list: FileList | null): Promise<void> {
    const picked = [...(list ?? [])]
    const own = Promise.resolve(coming.current ?? files).then((before) => readAll(picked, before))
    coming.current = own
    setReading(true)
    onChange(await own)
    if (coming.current !== own) return
    coming.current = undefined
    setReading(false)
  }

  const hasFiles = (event: DragEvent) => event.dataTransfer.types.includes('Files')
  return {
    reading,
    dismiss,
    button: (
      <>
        <input
          ref={picker}
          type="file"
          hidden
          multiple
          accept={accept.join()}
          onChange={({ target }) => (void add(target.files), (target.value = ''))}
        />
        <Button icon="attach" variant="quiet" label={labels.attach} onClick={() => picker.current?.click()} />
      </>
    ),
    refusals: refused.length > 0 && (
      <div className="tl-note" role="alert">
        <Icon name="warning" />
        {refused.join(' ')}
      </div>
    ),
    handlers: {
      'data-dropping': dropping || undefined,
      onDragOver: (event) => hasFiles(event) && (event.preventDefault(), setDropping(true)),
      onDragLeave: () => setDropping(false),
      onDrop: (event) =>
        hasFiles(event) && (event.preventDefault(), setDropping(false), void add(event.dataTransfer.files)),
      onPaste(event) {
        const { files: pasted, types } = event.clipboardData
        // Office programs put a picture of the text beside the text itself.
        if (!pasted.length || (types.includes('text/plain') && types.includes('text/html'))) return
        event.preventDefault()
        void add(pasted)
      },
    },
  }
}

function readAsUrl(file: File): Promise<string | undefined> {
  return new Promise((resolve) => {
    const reader = new FileReader()
    reader.onloadend = () => resolve(typeof reader.result === 'string' ? reader.result : undefined)
    reader.readAsDataURL(file)
  })
}
