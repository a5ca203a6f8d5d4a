'use client'
import { clsx } from 'clsx'
import { type ComponentProps, type ReactElement, type ReactNode, useState } from 'react'
import { useLabels } from '../labels/useLabels.ts'
import { Button } from '../shared/Button.tsx'
import { Icon } from '../shared/Icon.tsx'
import { Terminal } from './Terminal.tsx'

export interface JsonTreeProps extends ComponentProps<'div'> {
  readonly value: unknown
}

const PAGE = 50
/** A longer string is shown as a block of its own. */
const MAX_INLINE_TEXT = 300
/** Branches start unfolded down to this depth, unless they have too many siblings. */
const UNFOLDED_DEPTH = 2
const MAX_UNFOLDED_SIBLINGS = 8

/** JSON as a foldable tree, in a `<div>`. Only what is unfolded is rendered. */
export function JsonTree({ value, className, ...rest }: JsonTreeProps): ReactElement {
  return (
    <div dir="ltr" {...rest} className={clsx('tl-root tl-json', className)}>
      {isBranch(value) ? (
        <Fields value={value} levelsToUnfold={UNFOLDED_DEPTH} />
      ) : (
        <Field value={value} levelsToUnfold={0} />
      )}
    </div>
  )
}

function Fields({ value, levelsToUnfold }: { value: object; levelsToUnfold: number }) {
  const labels = useLabels()
  const [shown, setShown] = useState(PAGE)
  const names = Object.keys(value)
  return (
    <>
      {names.slice(0, shown).map((name) => (
        <Field
          key={name}
          name={name}
          value={Reflect.get(value, name)}
          levelsToUnfold={names.length > MAX_UNFOLDED_SIBLINGS ? 0 : levelsToUnfold}
        />
      ))}
      {names.length > shown && (
        <Button variant="quiet" onClick={() => setShown(shown + PAGE)}>
          {labels.showMore(labels.format.count(Math.min(PAGE, names.length - shown)))}
        </Button>
      )}
    </>
  )
}

function Field({
  name,
  value,
  levelsToUnfold,
}: {
  name?: string
  value: unknown
  levelsToUnfold: number
}): ReactNode {
  const { format } = useLabels()
  const [open, setOpen] = useState(levelsToUnfold > 0)
  const key = name !== undefined && <span className="tl-json-key">{name}: </span>
  if (typeof value === 'string' && (value.length > MAX_INLINE_TEXT || value.includes('\n'))) {
    return (
      <div>
        {key}
        <Terminal className="tl-json-nested" text={value} literal />
      </div>
    )
  }
  if (!isBranch(value)) {
    const text = typeof value === 'string' ? `"${value}"` : JSON.stringify(value)
    return (
      <div>
        {key}
        <span data-token={typeof value === 'string' ? 'string' : 'class'}>{text}</span>
      </div>
    )
  }
  const count = format.count(Object.keys(value).length)
  return (
    <div>
      <button type="button" className="tl-json-toggle" aria-expanded={open} onClick={() => setOpen(!open)}>
        {key}
        {Array.isArray(value) ? `[${count}]` : `{${count}}`}
        <Icon name="chevron" />
      </button>
      {open && (
        <div className="tl-json-nested">
          <Fields value={value} levelsToUnfold={levelsToUnfold - 1} />
        </div>
      )}
    </div>
  )
}

function isBranch(value: unknown): value is object {
  return typeof value === 'object' && value !== null && Object.keys(value).length > 0
}
