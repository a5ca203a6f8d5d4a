'use client'
import { clsx } from 'clsx'
import { type ComponentProps, type ReactElement, useMemo, useState } from 'react'
import { useLoaded } from '../../markdown/useLoaded.ts'
import { asList, isObject } from '../../util/fields.ts'
import { useLabels } from '../labels/useLabels.ts'
import { Button } from '../shared/Button.tsx'

interface Edit {
  readonly before: string
  readonly after: string
}

export interface DiffProps extends Edit, ComponentProps<'div'> {}

const PAGE = 40
/** Unchanged lines shown on each side of a change. */
const CONTEXT = 3
const loadDiffer = () => import('diff').then(({ diffLines }) => diffLines)

/** The lines that changed between two texts, in a `<div>`. */
export function Diff({ before, after, className, ...rest }: DiffProps): ReactElement {
  const labels = useLabels()
  const [shown, setShown] = useState(PAGE)
  const diffLines = useLoaded(loadDiffer)
  const lines = useMemo(() => {
    // Until the differ has loaded, and for texts too unlike to compare quickly, one replaces the other.
    const changes = diffLines?.(before, after, { maxEditLength: 400, ignoreNewlineAtEof: true }) ?? [
      { value: before, removed: true, added: false },
      { value: after, removed: false, added: true },
    ]
    return changes.flatMap(({ value, added, removed }, index) => {
      const texts = value.replace(/\n$/, '').split('\n')
      const [head, tail] = [index ? CONTEXT : 0, index < changes.length - 1 ? CONTEXT : 0]
      if (!added && !removed && texts.length > head + tail + CONTEXT)
        texts.splice(head, texts.length - head - tail, '⋯')
      return texts.map((text) => ({ text, Tag: added ? 'ins' : removed ? 'del' : 'span' }) as const)
    })
  }, [before, after, diffLines])
  const more = Math.min(PAGE * 10, lines.length - shown)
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

/** Takes pairs such as `old_string` and `new_string` out of a tool's input, alone or in a list of `edits`. */
export function readEdits(input: unknown): { edits: Edit[]; rest: unknown } {
  if (!isObject(input)) return { edits: [], rest: input }
  const listed = asList(input.edits).map(readEdits)
  const whole = listed.length && listed.every(({ rest }) => rest === undefined)
  const oldName = Object.keys(input).find((name) => /^old_?(text|str|string|content)$/i.test(name)) ?? ''
  const newName = oldName.replace('old', 'new')
  const { [oldName]: before, [newName]: after } = input
  const paired = typeof before === 'string' && typeof after === 'string'
  if (!paired && !whole) return { edits: [], rest: input }
  const taken = paired ? [oldName, newName] : ['edits']
  const rest = Object.entries(input).filter(([name]) => !taken.includes(name))
  return {
    edits: paired ? [{ before, after }] : listed.flatMap(({ edits }) => edits),
    rest: rest.length ? Object.fromEntries(rest) : undefined,
  }
}
