'use client'
import { memo, type NamedExoticComponent, type RefObject, useEffect, useRef, useState } from 'react'
import { isOpen, type Timeline, undecidedCalls } from '../../core/timeline/timeline.ts'
import { describeFailure, useLabels } from '../labels/useLabels.ts'
import { replyOf } from '../turn/TurnEnd.tsx'

interface AnnouncerProps {
  readonly timeline: Timeline
  /** The history has yet to come. */
  readonly loading: boolean
  readonly rows: RefObject<HTMLElement | null>
}

/** Long enough for a screen reader to take it up, after which it would only be a second copy on the page. */
const LINGER_MS = 5000

/** Tells a screen reader of each reply once it is finished, and of each approval request. History is not news. */
export const Announcer: NamedExoticComponent<AnnouncerProps> = memo(
  function Announcer({ timeline, loading, rows }: AnnouncerProps) {
    const labels = useLabels()
    const [news, setNews] = useState<{ text: string; serial: number }>()
    const seen = useRef({ ...timeline, loading })

    useEffect(() => {
      const { turns, pending, loading: wasLoading } = seen.current
      seen.current = { ...timeline, loading }
      // Turns that come in a batch were not watched as they happened.
      const isHistory =
        wasLoading || timeline.turns.length > turns.length + 1 || (!turns.length && !pending.length)
      if (isHistory) return
      const from = Math.max(0, turns.length - 1)
      const texts = timeline.turns.slice(from).flatMap(({ id, outcome, error }, offset) => {
        const before = turns[from + offset]?.outcome ?? 'running'
        if (outcome === before || outcome === 'running' || (!isOpen(before) && !isOpen(outcome))) return []
        if (outcome === 'awaiting-approval')
          return labels.approvalRequest(
            undecidedCalls(timeline)
              .map((call) => call.name)
              .join(', '),
          )
        const reply = isOpen(outcome)
          ? []
          : timeline.items.filter((item) => item.turnId === id && item.kind === 'text' && !item.parentId)
        // Read from the page where it is there, since the Markdown has become words.
        const words = reply.map(
          (item) =>
            rows.current?.querySelector<HTMLElement>(`[data-row="${item.id}"]`)?.innerText ?? replyOf([item]),
        )
        const ending =
          outcome === 'succeeded'
            ? []
            : [labels.outcome[outcome], (error && describeFailure(error, labels)) ?? '']
        return [...words, ...ending]
      })
      if (texts.length)
        setNews((last) => ({ text: texts.join('\n').trim(), serial: (last?.serial ?? 0) + 1 }))
    }, [timeline, loading, labels, rows])

    useEffect(() => {
      const timer = news && setTimeout(() => setNews(undefined), LINGER_MS)
      return () => clearTimeout(timer)
    }, [news])

    // A new element each time, so that the same words twice are heard twice.
    return (
      <div className="tl-hidden tl-announcer" aria-live="polite">
        {news && <div key={news.serial}>{news.text}</div>}
      </div>
    )
  },
  (last, next) =>
    last.loading === next.loading &&
    last.timeline.turns === next.timeline.turns &&
    last.timeline.pending === next.timeline.pending,
)
