'use client'
import { clsx } from 'clsx'
import { type ComponentProps, type ReactElement, type ReactNode, useRef } from 'react'
import { flushSync } from 'react-dom'
import type { UserItem } from '../../core/timeline/timeline.ts'
import { Composer } from '../composer/Composer.tsx'
import { type LabelOverrides, useLabels } from '../labels/useLabels.ts'
import { Button } from '../shared/Button.tsx'
import { Files } from './Files.tsx'
import { useEdit } from './useEdit.ts'

export interface UserMessageProps extends ComponentProps<'div'> {
  readonly item: UserItem
  /** Shows a button that opens the prompt for editing. It gets the prompt and the text for its new version. */
  readonly onReplace?: (prompt: UserItem, text: string) => void
  readonly labels?: LabelOverrides
}

/** The user's words as they typed them, in a `<div>` with a soft bubble. */
export function UserMessage({
  item,
  onReplace,
  labels: overrides,
  className,
  ...rest
}: UserMessageProps): ReactElement {
  const labels = useLabels(overrides)
  const [draft, setDraft] = useEdit(item.id)
  const input = useRef<HTMLTextAreaElement>(null)
  const button = useRef<HTMLButtonElement>(null)

  // Each renders at once, because the element that takes the focus does not exist before that.

  function open(): void {
    const { text, messageId } = item
    flushSync(() => setDraft(() => ({ text, original: { text, messageId } })))
    input.current?.focus()
    input.current?.setSelectionRange(text.length, text.length)
  }

  function close(): void {
    flushSync(() => setDraft(() => undefined))
    button.current?.focus()
  }

  function send(text: string, { files }: Pick<UserItem, 'files'>): void {
    setDraft(() => undefined)
    onReplace?.({ ...item, files }, text)
  }

  return (
    <div
      role="group"
      aria-label={labels.you}
      {...rest}
      className={clsx('tl-root tl-user', className)}
      data-delivery={item.delivery}
    >
      {draft ? (
        <Composer
          labels={{ ...overrides, message: labels.editPrompt }}
          inputRef={input}
          value={draft.text}
          files={draft.files ?? item.files ?? []}
          onValueChange={(text) => setDraft((last) => last && { ...last, text })}
          onFilesChange={(files) => setDraft((last) => last && { ...last, files })}
          blocked={!onReplace}
          note={{ text: labels.editKeepsVersion, onCancel: close }}
          onSend={send}
        />
      ) : (
        <Bubble {...item} labels={overrides}>
          {onReplace && item.messageId !== undefined && (
            <Button ref={button} icon="edit" label={labels.editPrompt} onClick={open} />
          )}
        </Bubble>
      )}
    </div>
  )
}

/** A message's files and words, with any children beside the words. */
export function Bubble({
  text,
  files,
  labels,
  children,
}: Pick<UserItem, 'text' | 'files'> & {
  readonly labels?: LabelOverrides
  readonly children?: ReactNode
}): ReactElement {
  return (
    <>
      {files && <Files files={files} labels={labels} />}
      <div className="tl-said">
        {children}
        {text && (
          <div className="tl-bubble" dir="auto">
            {text}
          </div>
        )}
      </div>
    </>
  )
}
