'use client'
import { memo, type NamedExoticComponent, type RefObject, useEffect, useRef, useState } from 'react'
import type { Timeline } from '../../core/timeline/timeline.ts'
import { useLabels } from '../labels/useLabels.ts'
import { describeChange } from './announcements.ts'
import { findRowElement } from './rows.ts'

interface AnnouncerProps {
  readonly timeline: Timeline
  /** The session's history is still loading, and must not be read out when it arrives. */
  readonly loading: boolean
  /** The element that holds the timeline's rows. */
  readonly rows: RefObject<HTMLElement | null>
}

/** An announcement is removed once a screen reader has had time to take it, or it would be a second copy of the reply. */
const ANNOUNCEMENT_MS = 5000

/** A live region that reads out each finished reply, approval request and change of version. It skips tokens and history. */
export const Announcer: NamedExoticComponent<AnnouncerProps> = memo(function Announcer(
  props: AnnouncerProps,
) {
  const { timeline, loading, rows } = props
  const labels = useLabels()
  const [announcement, setAnnouncement] = useState<{ text: string; serial: number }>()
  const previous = useRef({ timeline, loading })

  useEffect(() => {
    const before = previous.current
    previous.current = { timeline, loading }
    if (before.loading) return
    const text = describeChange(
      before.timeline,
      timeline,
      labels,
      (itemId) => findRowElement(rows.current, itemId)?.innerText,
    )
    if (text) setAnnouncement((last) => ({ text, serial: (last?.serial ?? 0) + 1 }))
  }, [timeline, loading, labels, rows])

  useEffect(() => {
    if (!announcement) return undefined
    const timer = setTimeout(() => setAnnouncement(undefined), ANNOUNCEMENT_MS)
    return () => clearTimeout(timer)
  }, [announcement])

  // Each announcement gets a new element, so that the same words twice are heard twice.
  return (
    <div className="tl-hidden tl-announcer" aria-live="polite">
      {announcement && <div key={announcement.serial}>{announcement.text}</div>}
    </div>
  )
}, differOnlyInItems)

/** A token changes only the items, and is never announced, so it need not render the announcer. */
function differOnlyInItems(last: AnnouncerProps, next: AnnouncerProps): boolean {
  return (
    last.loading === next.loading &&
    last.timeline.turns === next.timeline.turns &&
    last.timeline.pending === next.timeline.pending
  )
}
