'use client'
import {
  type ChangeEvent,
  type ClipboardEvent,
  type ComponentProps,
  type DragEvent,
  type ReactNode,
  useRef,
  useState,
} from 'react'
import type { AttachmentLimits } from '../../core/session/transport.ts'
import type { Attachment } from '../../core/timeline/timeline.ts'
import type { Wording } from '../labels/useLabels.ts'
import { Button } from '../shared/Button.tsx'
import { Icon } from '../shared/Icon.tsx'

interface Attaching {
  /** Files are being read, so the message is not ready to send. */
  readonly reading: boolean
  readonly button: ReactNode
  /** Why files were left out. */
  readonly refusals: ReactNode
  readonly clearRefusals: () => void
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
  /** While files are being read: the list with them added. Files that are picked meanwhile are added to this. */
  const nextFiles = useRef<Promise<readonly Attachment[]>>(undefined)
  const [reading, setReading] = useState(false)
  const [dropping, setDropping] = useState(false)
  const [refused, setRefused] = useState<readonly string[]>([])
  const clearRefusals = () => setRefused([])
  if (!limits) return { reading, clearRefusals, button: null, refusals: null }
  const { accept, maxBytes, maxFiles } = limits

  function refusalOf({ name, type, size }: File, count: number): string | undefined {
    if (!accept.some((pattern) => matchesType(type, pattern))) return labels.wrongFileType(name)
    if (size > maxBytes) return labels.fileTooLarge(name, labels.format.bytes(maxBytes))
    return count < maxFiles ? undefined : labels.tooManyFiles(labels.format.count(maxFiles))
  }

  async function readAll(picked: readonly File[], before: readonly Attachment[]): Promise<Attachment[]> {
    const all = [...before]
    const reasons = new Set<string>()
    for (const file of picked) {
      const reason = refusalOf(file, all.length)
      const url = reason ? undefined : await readAsUrl(file)
      if (url) all.push({ name: file.name, mediaType: file.type || 'application/octet-stream', url })
      else reasons.add(reason ?? labels.unreadableFile(file.name))
    }
    setRefused([...reasons])
    return all
  }

  async function add(list: FileList | null): Promise<void> {
    const picked = [...(list ?? [])]
    const result = Promise.resolve(nextFiles.current ?? files).then((before) => readAll(picked, before))
    nextFiles.current = result
    setReading(true)
    onChange(await result)
    if (nextFiles.current !== result) return
    nextFiles.current = undefined
    setReading(false)
  }

  function onPick({ target }: ChangeEvent<HTMLInputElement>): void {
    void add(target.files)
    // With its value left in place, the input would not report the same file a second time.
    target.value = ''
  }

  function onDragOver(event: DragEvent): void {
    if (!carriesFiles(event)) return
    event.preventDefault()
    setDropping(true)
  }

  function onDrop(event: DragEvent): void {
    if (!carriesFiles(event)) return
    event.preventDefault()
    setDropping(false)
    void add(event.dataTransfer.files)
  }

  function onPaste(event: ClipboardEvent): void {
    const { files: pasted, types } = event.clipboardData
    // Office programs copy a picture of the text along with the text, and it is the text that the user means.
    const isRichText = types.includes('text/plain') && types.includes('text/html')
    if (pasted.length === 0 || isRichText) return
    event.preventDefault()
    void add(pasted)
  }

  return {
    reading,
    clearRefusals,
    button: (
      <>
        <input ref={picker} type="file" hidden multiple accept={accept.join()} onChange={onPick} />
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
      onDragOver,
      onDragLeave: () => setDropping(false),
      onDrop,
      onPaste,
    },
  }
}

/** `pattern` is a media type, or a prefix with a star, such as `image/*`. */
function matchesType(type: string, pattern: string): boolean {
  return pattern.endsWith('*') ? type.startsWith(pattern.slice(0, pattern.indexOf('*'))) : type === pattern
}

function carriesFiles(event: DragEvent): boolean {
  return event.dataTransfer.types.includes('Files')
}

function readAsUrl(file: File): Promise<string | undefined> {
  return new Promise((resolve) => {
    const reader = new FileReader()
    reader.onloadend = () => resolve(typeof reader.result === 'string' ? reader.result : undefined)
    reader.readAsDataURL(file)
  })
}
