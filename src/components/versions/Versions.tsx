'use client'
import { clsx } from 'clsx'
import { type ComponentProps, type KeyboardEvent, type ReactElement, useId, useRef, useState } from 'react'
import type { Turn } from '../../core/timeline/timeline.ts'
import { type LabelOverrides, useLabels, type Wording } from '../labels/useLabels.ts'
import { Button } from '../shared/Button.tsx'

export interface VersionActions {
  /** Enables the arrows. It gets the turn that is shown, and the index of the version to show in its place. */
  readonly onShowVersion?: (turnId: string, index: number) => unknown
  /** Shows a delete button. It is called once the user has confirmed. */
  readonly onDeleteVersion?: (turnId: string) => unknown
}

export interface VersionsProps extends ComponentProps<'div'>, VersionActions {
  readonly turn: Pick<Turn, 'id' | 'versions'>
  readonly labels?: LabelOverrides
}

/** A turn's place among its versions, with arrows to the others, in a `<div>`. It renders nothing for a lone version. */
export function Versions({
  turn,
  onShowVersion,
  onDeleteVersion,
  labels: overrides,
  className,
  ...rest
}: VersionsProps): ReactElement | null {
  const labels = useLabels(overrides)
  const deleteButton = useRef<HTMLButtonElement>(null)
  // The confirmation belongs to one turn, so that it can never delete a version that took that turn's place.
  const [confirmingId, setConfirmingId] = useState<string>()
  if (confirmingId !== undefined && confirmingId !== turn.id) setConfirmingId(undefined)
  if (!turn.versions) return null

  const { index, count } = turn.versions
  const { format } = labels
  const confirming = confirmingId === turn.id && onDeleteVersion !== undefined

  function arrow(direction: 'previous' | 'next'): ReactElement {
    const target = direction === 'previous' ? index - 1 : index + 1
    const enabled = onShowVersion !== undefined && target >= 0 && target < count
    // A button with `disabled` would lose the focus when the user reaches the first or the last version.
    return (
      <Button
        icon="chevron"
        label={direction === 'previous' ? labels.previousVersion : labels.nextVersion}
        data-direction={direction}
        aria-disabled={!enabled}
        onClick={enabled ? () => onShowVersion(turn.id, target) : undefined}
      />
    )
  }

  function closeConfirmation(): void {
    setConfirmingId(undefined)
    deleteButton.current?.focus({ preventScroll: true })
  }

  function confirmDelete(): void {
    closeConfirmation()
    onDeleteVersion?.(turn.id)
  }

  return (
    <div
      role="group"
      aria-label={describeVersion(turn, labels)}
      {...rest}
      className={clsx('tl-root tl-versions', className)}
    >
      <div className="tl-versions-bar">
        {onDeleteVersion && (
          <Button
            ref={deleteButton}
            icon="trash"
            label={labels.deleteVersion}
            aria-expanded={confirming}
            onClick={() => setConfirmingId(confirming ? undefined : turn.id)}
          />
        )}
        {arrow('previous')}
        {/* The counter takes the width of its longest text, so that the arrows do not move. */}
        <span
          className="tl-versions-counter"
          data-widest={labels.versionCounter(format.count(count), format.count(count))}
        >
          {labels.versionCounter(format.count(index + 1), format.count(count))}
        </span>
        {arrow('next')}
      </div>
      {confirming && <Confirmation labels={labels} onDelete={confirmDelete} onKeep={closeConfirmation} />}
    </div>
  )
}

/** A turn's place among its versions, in words: "Version 2 of 3". */
export function describeVersion({ versions }: Pick<Turn, 'versions'>, labels: Wording): string {
  const { index, count } = versions ?? { index: 0, count: 1 }
  return labels.version(labels.format.count(index + 1), labels.format.count(count))
}

interface ConfirmationProps {
  readonly labels: Wording
  readonly onDelete: () => void
  readonly onKeep: () => void
}

function Confirmation({ labels, onDelete, onKeep }: ConfirmationProps): ReactElement {
  const warningId = useId()

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Escape') onKeep()
  }

  return (
    <div role="group" aria-labelledby={warningId} className="tl-versions-confirm" onKeyDown={onKeyDown}>
      <span id={warningId}>{labels.confirmDeleteVersion}</span>
      <div className="tl-buttons">
        <Button data-danger onClick={onDelete}>
          {labels.delete}
        </Button>
        <Button autoFocus onClick={onKeep}>
          {labels.keep}
        </Button>
      </div>
    </div>
  )
}
