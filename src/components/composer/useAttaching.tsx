'use client'
import {
  type ChangeEvent,
  type ClipboardEvent,
  type ComponentProps,
  type DragEvent,
  type ReactNode,
  use,
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
} from 'react'
import type { AttachmentLimits } from '../../core/session/transport.ts'
import type { Attachment } from '../../core/timeline/timeline.ts'
import type { Wording } from '../labels/useLabels.ts'
import type { FilesProps } from '../message/Files.tsx'
import { Button } from '../shared/Button.tsx'
import { Icon } from '../shared/Icon.tsx'
import type { Picked } from './prepare.ts'
import { type Incoming, IntakeContext, isBusy, useIntake } from './useIntake.ts'

/** Most files are ready sooner than this, and a spinner for them would only flicker. */
const SPINNER_DELAY_MS = 150

interface Attaching {
  /** Files are being prepared or uploaded, so the message is not ready to send. */
  readonly busy: boolean
  /** What the message waits for, in words. */
  readonly status?: string
  /** The attached files, and then those that are on their way. */
  readonly shown: FilesProps['files']
  /** Takes an index into `shown`. */
  readonly remove: (index: number) => void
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
  const [dropping, setDropping] = useState(false)
  const ownIntake = useIntake()
  const intake = use(IntakeContext) ?? ownIntake
  const waiting = intake.incoming.filter(({ progress }) => progress.status !== 'refused')
  const refused = intake.incoming.filter(({ progress }) => progress.status === 'refused')
  const busy = waiting.length > 0
  const isSlow = useHasLasted(busy, SPINNER_DELAY_MS)
  const freeSlots = Math.max(0, (limits?.maxFiles ?? 0) - files.length)
  const onTheirWay = isSlow || limits?.upload ? waiting.slice(0, freeSlots) : []
  const shown = [...files, ...onTheirWay.map(toChip)]

  // Files are attached in the order in which they were chosen, so one that is ready waits for those before it.
  useLayoutEffect(() => {
    const firstBusy = waiting.findIndex(({ progress }) => isBusy(progress))
    const ready = firstBusy < 0 ? waiting : waiting.slice(0, firstBusy)
    if (ready.length === 0) return
    intake.forget(ready)
    onChange([...files, ...ready.map(toChip)])
  })

  function remove(index: number): void {
    const incoming = onTheirWay[index - files.length]
    if (incoming) intake.forget([incoming])
    else onChange(files.toSpliced(index, 1))
  }

  function clearRefusals(): void {
    if (refused.length > 0) intake.forget(refused)
  }

  if (!limits) return { busy, shown, remove, clearRefusals, button: null, refusals: null }

  const add = (picked: readonly Picked[]): void => {
    clearRefusals()
    void intake.add(picked, freeSlots - waiting.length, limits, labels)
  }

  function onPick({ target }: ChangeEvent<HTMLInputElement>): void {
    add([...(target.files ?? [])].map((file) => ({ file })))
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
    add(filesIn(event.dataTransfer))
  }

  function onPaste(event: ClipboardEvent): void {
    const { files: pasted, types } = event.clipboardData
    // Office programs copy a picture of the text along with the text, and it is the text that the user means.
    const isRichText = types.includes('text/plain') && types.includes('text/html')
    if (pasted.length === 0 || isRichText) return
    event.preventDefault()
    add(filesIn(event.clipboardData))
  }

  const reasons = new Set(refused.flatMap(({ progress }) => ('reason' in progress ? progress.reason : [])))
  return {
    busy,
    status: statusOf(onTheirWay, labels),
    shown,
    remove,
    clearRefusals,
    button: (
      <>
        <input ref={picker} type="file" hidden multiple accept={limits.accept.join()} onChange={onPick} />
        <Button icon="attach" variant="quiet" label={labels.attach} onClick={() => picker.current?.click()} />
      </>
    ),
    refusals: refused.length > 0 && (
      <div className="tl-composer-refusals" role="alert">
        {[...reasons].map((reason) => (
          <div key={reason} className="tl-note">
            <Icon name="warning" />
            {reason}
          </div>
        ))}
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

function toChip({ name, progress }: Incoming): FilesProps['files'][number] {
  return progress.status === 'ready' ? progress.attachment : { name, busy: true }
}

function statusOf(files: readonly Incoming[], labels: Wording): string | undefined {
  if (files.some(({ progress }) => progress.status === 'uploading')) return labels.uploadingFiles
  return files.length > 0 ? labels.preparingFiles : undefined
}

/** Whether `active` has been true for this long. */
function useHasLasted(active: boolean, ms: number): boolean {
  const [lasted, setLasted] = useState(false)
  useEffect(() => {
    if (!active) return undefined
    const timer = setTimeout(() => setLasted(true), ms)
    return () => {
      clearTimeout(timer)
      setLasted(false)
    }
  }, [active, ms])
  return active && lasted
}

function carriesFiles(event: DragEvent): boolean {
  return event.dataTransfer.types.includes('Files')
}

function filesIn({ items }: DataTransfer): Picked[] {
  return [...items].flatMap((item) => {
    const file = item.getAsFile()
    return file ? { file, isFolder: item.webkitGetAsEntry()?.isDirectory } : []
  })
}
