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
  /** Shows Stop. Pass it while a turn is open, or a message is on its way. */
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
  /** Without them, the composer keeps its own files. */
  readonly files?: readonly Attachment[]
  readonly onFilesChange?: (files: readonly Attachment[]) => void
  /** A line above the text that says what sending will do. `onCancel` adds a button to it, and Escape calls it too. */
  readonly note?: { readonly text: string; readonly onCancel?: () => void }
  readonly inputRef?: Ref<HTMLTextAreaElement>
  readonly labels?: LabelOverrides
}

/** This much text already fills the box to its greatest height, so no more is copied to size it. */
const MAX_SIZING_LENGTH = 3000

/**
 * The message box, in a `<div>`. It grows with its text. Children go in its toolbar.
 * Give it the session's id as its `key`, so that a file which is still on its way cannot land in the next session.
 */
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
    note,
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
  const choiceName = useId()
  const noteId = useId()
  const text = value ?? ownText
  const [ownFiles, setOwnFiles] = useState<readonly Attachment[]>([])
  const files = givenFiles ?? ownFiles
  const attaching = useAttaching(attachments, files, changeFiles, labels)
  const sendable = !blocked && !attaching.busy && (text.trim() !== '' || files.length > 0)

  function changeFiles(next: readonly Attachment[]): void {
    if (!givenFiles) setOwnFiles(next)
    onFilesChange?.(next)
  }

  function changeText(next: string): void {
    if (value === undefined) setOwnText(next)
    onValueChange?.(next)
  }

  function send(): void {
    input.current?.focus()
    if (!sendable) return
    onSend(text, { delivery: canSteer ? delivery : 'follow-up', ...(files.length > 0 && { files }) })
    changeText('')
    if (files.length) changeFiles([])
    attaching.clearRefusals()
  }

  // The buttons of these three disappear when they are pressed, so each first moves the focus to the text.

  function stop(): void {
    input.current?.focus()
    if (!stopping) onStop?.()
  }

  function removeFile(index: number): void {
    input.current?.focus()
    attaching.remove(index)
  }

  function cancelNote(): void {
    input.current?.focus()
    note?.onCancel?.()
  }

  function onBoxKeyDown(event: KeyboardEvent<HTMLDivElement>): void {
    rest.onKeyDown?.(event)
    if (event.key === 'Escape' && note?.onCancel && !isComposing(event)) cancelNote()
  }

  function onTextKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.shiftKey || isComposing(event)) return
    // A touch keyboard has no Shift+Enter, so its Enter is the line break.
    if (isTouchScreen() && !event.metaKey && !event.ctrlKey) return
    event.preventDefault()
    send()
  }

  return (
    <div
      {...attaching.handlers}
      {...rest}
      className={clsx('tl-root tl-composer', className)}
      onKeyDown={onBoxKeyDown}
    >
      {note && (
        <div className="tl-composer-note">
          <span id={noteId}>{note.text}</span>
          {note.onCancel && (
            <Button variant="quiet" onClick={cancelNote}>
              {labels.cancel}
            </Button>
          )}
        </div>
      )}
      {attaching.shown.length > 0 && (
        <Files files={attaching.shown} labels={overrides} onRemove={removeFile} />
      )}
      {attaching.refusals}
      <div className="tl-composer-field">
        <textarea
          ref={input}
          rows={1}
          dir="auto"
          aria-label={labels.message}
          aria-describedby={note && noteId}
          placeholder={labels.placeholder}
          value={text}
          onChange={(event) => changeText(event.target.value)}
          onKeyDown={onTextKeyDown}
        />
        {/* A hidden copy of the text gives the box its height, in every browser and with no measuring. */}
        <div aria-hidden data-text={`${text.slice(0, MAX_SIZING_LENGTH)} `} />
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
                  name={choiceName}
                  checked={option === delivery}
                  onChange={() => setDelivery(option)}
                />
                {labels.delivery[option]}
              </label>
            ))}
          </div>
        )}
        {/* The status fills the gap, so that nothing moves when it comes and goes. */}
        <span className="tl-composer-gap" aria-live="polite">
          {attaching.status}
        </span>
        {onStop && (
          <Button
            icon="stop"
            label={stopping ? labels.stopping : labels.stop}
            aria-disabled={stopping}
            onClick={stop}
          />
        )}
        <Button icon="send" variant="primary" label={labels.send} aria-disabled={!sendable} onClick={send} />
      </div>
    </div>
  )
}

/** Whether a key belongs to an input method, such as the Enter that confirms a Japanese word. */
function isComposing(event: KeyboardEvent): boolean {
  // Safari ends the composition before that Enter arrives, and only the key code 229 shows what it is.
  return event.nativeEvent.isComposing || event.keyCode === 229
}
