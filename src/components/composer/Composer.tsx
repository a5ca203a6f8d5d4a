'use client'
import { clsx } from 'clsx'
import {
  type ComponentProps,
  type KeyboardEvent,
  type ReactElement,
  type Ref,
  useId,
  useImperativeHandle,
  useRef,
  useState,
} from 'react'
import type { AttachmentLimits } from '../../core/session/transport.ts'
import type { Attachment, Delivery } from '../../core/timeline/timeline.ts'
import { type LabelOverrides, useLabels } from '../labels/useLabels.ts'
import { Files } from '../message/Files.tsx'
import { Button } from '../shared/Button.tsx'
import { isTouchScreen } from '../shared/layout.ts'
import { useAttaching } from './useAttaching.tsx'

export interface ComposerProps extends Omit<ComponentProps<'div'>, 'defaultValue'> {
  readonly onSend: (
    text: string,
    options: { readonly delivery: Delivery; readonly files?: readonly Attachment[] },
  ) => void
  /** Shows Stop. Pass it while a turn is open. */
  readonly onStop?: () => unknown
  readonly stopping?: boolean
  /** Offers the choice between steering now and following up. Pass it while a turn that can be steered runs. */
  readonly canSteer?: boolean
  /** The text can still be written, but not sent. */
  readonly blocked?: boolean
  /** Without it, the composer keeps its own text. */
  readonly value?: string
  readonly onValueChange?: (text: string) => void
  /** Lets the user pick, paste and drop files, within these limits. */
  readonly attachments?: AttachmentLimits
  /** Without them, the composer keeps its own. */
  readonly files?: readonly Attachment[]
  readonly onFilesChange?: (files: readonly Attachment[]) => void
  readonly inputRef?: Ref<HTMLTextAreaElement>
  readonly labels?: LabelOverrides
}

/** The message box, in a `<div>`. It grows with its text. Children go in its toolbar. */
export function Composer(props: ComposerProps): ReactElement {
  const {
    onSend,
    onStop,
    stopping,
    canSteer,
    blocked,
    value,
    onValueChange,
    attachments,
    files: givenFiles,
    onFilesChange,
    inputRef,
    labels: overrides,
    className,
    children,
    ...rest
  } = props
  const labels = useLabels(overrides)
  const [ownText, setOwnText] = useState('')
  const [delivery, setDelivery] = useState<Delivery>('steer')
  const input = useRef<HTMLTextAreaElement>(null)
  useImperativeHandle(inputRef, () => input.current as HTMLTextAreaElement, [])
  const group = useId()
  const text = value ?? ownText
  const [ownFiles, setOwnFiles] = useState<readonly Attachment[]>([])
  const files = givenFiles ?? ownFiles
  const attaching = useAttaching(attachments, files, changeFiles, labels)
  const sendable = !blocked && !attaching.reading && (text.trim() !== '' || files.length > 0)

  function changeFiles(next: readonly Attachment[]): void {
    if (!givenFiles) setOwnFiles(next)
    onFilesChange?.(next)
  }

  function change(next: string): void {
    if (value === undefined) setOwnText(next)
    onValueChange?.(next)
  }

  function send(): void {
    input.current?.focus()
    if (!sendable) return
    onSend(text, { delivery: canSteer ? delivery : 'follow-up', ...(files.length > 0 && { files }) })
    change('')
    if (files.length) changeFiles([])
    attaching.dismiss()
  }

  function onKeyDown(event: KeyboardEvent): void {
    // Safari ends a composition before the Enter that confirms it, and only the key code tells.
    const composing = event.nativeEvent.isComposing || event.keyCode === 229
    if (event.key !== 'Enter' || event.shiftKey || composing) return
    // A touch keyboard has no Shift+Enter, so its Enter is the line break.
    if (isTouchScreen() && !event.metaKey && !event.ctrlKey) return
    event.preventDefault()
    send()
  }

  return (
    <div {...attaching.handlers} {...rest} className={clsx('tl-root tl-composer', className)}>
      {files.length > 0 && (
        <Files
          files={files}
          labels={overrides}
          onRemove={(index) => (changeFiles(files.toSpliced(index, 1)), input.current?.focus())}
        />
      )}
      {attaching.refusals}
      <div className="tl-composer-field">
        <textarea
          ref={input}
          rows={1}
          dir="auto"
          aria-label={labels.message}
          placeholder={labels.placeholder}
          value={text}
          onChange={(event) => change(event.target.value)}
          onKeyDown={onKeyDown}
        />
        {/* An unseen copy gives the box its height, in every browser and with no measuring. */}
        <div aria-hidden data-text={`${text.slice(0, 3000)} `} />
      </div>
      <div className="tl-composer-bar">
        {attaching.button}
        {children}
        {canSteer && (
          <div role="radiogroup" aria-label={labels.deliveryChoice} className="tl-choice">
            {(['steer', 'follow-up'] as const).map((option) => (
              <label key={option}>
                <input
                  type="radio"
                  name={group}
                  checked={option === delivery}
                  onChange={() => setDelivery(option)}
                />
                {labels.delivery[option]}
              </label>
            ))}
          </div>
        )}
        <span className="tl-composer-gap" />
        {onStop && (
          <Button
            icon="stop"
            label={stopping ? labels.stopping : labels.stop}
            aria-disabled={stopping}
            onClick={() => (input.current?.focus(), stopping || onStop())}
          />
        )}
        <Button icon="send" variant="primary" label={labels.send} aria-disabled={!sendable} onClick={send} />
      </div>
    </div>
  )
}
