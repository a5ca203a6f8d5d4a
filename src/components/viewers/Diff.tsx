'use client'
import { clsx } from 'clsx'
import { type ComponentProps, type ReactElement, useMemo, useState } from 'react'
import { useLoaded } from '../../markdown/useLoaded.ts'
import { useLabels } from '../labels/useLabels.ts'
import { Button } from '../shared/Button.tsx'

export interface Edit {
  readonly before: string
  readonly after: string
}

export interface DiffProps extends Edit, ComponentProps<'div'> {}

/** A stretch of lines that were added, removed or neither. */
interface Change {
  readonly value: string
  readonly added: boolean
  readonly removed: boolean
}

const FIRST_PAGE = 40
const LATER_PAGES = 400
/** Unchanged lines shown on each side of a change. */
const CONTEXT = 3
/** Texts that differ in more lines than this take too long to compare. */
const MAX_CHANGED_LINES = 400
const loadDiffer = () => import('diff').then(({ diffLines }) => diffLines)

/** The lines that changed between two texts, in a `<div>`. */
export function Diff({ before, after, className, ...rest }: DiffProps): ReactElement {
  const labels = useLabels()
  const [shown, setShown] = useState(FIRST_PAGE)
  const diffLines = useLoaded(loadDiffer)
  const lines = useMemo(() => {
    // Until the differ has loaded, and when it gives up, all of one text replaces all of the other.
    const changes = diffLines?.(before, after, {
      maxEditLength: MAX_CHANGED_LINES,
      ignoreNewlineAtEof: true,
    }) ?? [
      { value: before, removed: true, added: false },
      { value: after, removed: false, added: true },
    ]
    return linesOf(changes)
  }, [before, after, diffLines])
  const more = Math.min(LATER_PAGES, lines.length - shown)
  return (
    <div {...rest} className={clsx('tl-root tl-diff', className)}>
      <pre className="tl-pre" dir="ltr">
        {lines.slice(0, shown).map(({ text, Tag }, index) => (
          <Tag key={index} className="tl-diff-line">{`${text}\n`}</Tag>
        ))}
      </pre>
      {more > 0 && (
        <Button variant="quiet" onClick={() => setShown(shown + more)}>
          {labels.showMore(labels.format.count(more))}
        </Button>
      )}
    </div>
  )
}

/** The lines to show. The middle of a long unchanged stretch becomes one line with an ellipsis. */
function linesOf(changes: readonly Change[]) {
  return changes.flatMap((change, index) => {
    const texts = change.value.replace(/\n$/, '').split('\n')
    const Tag = tagOf(change)
    const keptAtStart = index > 0 ? CONTEXT : 0
    const keptAtEnd = index < changes.length - 1 ? CONTEXT : 0
    const skipped = texts.length - keptAtStart - keptAtEnd
    if (Tag === 'span' && skipped > CONTEXT) texts.splice(keptAtStart, skipped, '⋯')
    return texts.map((text) => ({ text, Tag }))
  })
}

function tagOf({ added, removed }: Change): 'ins' | 'del' | 'span' {
  if (added) return 'ins'
  return removed ? 'del' : 'span'
}
