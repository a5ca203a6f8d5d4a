'use client'
import { type FocusEvent, type KeyboardEvent, type ReactElement, useRef } from 'react'
import { Button } from '../components/shared/Button.tsx'

interface MenuProps {
  readonly label: string
  readonly choices: readonly { readonly label: string; readonly onPick: () => void }[]
}

/** A button that opens a list of commands, in a `<details>`. It closes on a pick, on Escape and when the focus leaves. */
export function Menu({ label, choices }: MenuProps): ReactElement {
  const menu = useRef<HTMLDetailsElement>(null)

  function close(): void {
    menu.current?.removeAttribute('open')
    menu.current?.querySelector('summary')?.focus()
  }

  function onKeyDown({ key }: KeyboardEvent): void {
    if (key === 'Escape') close()
  }

  function onBlur({ currentTarget, relatedTarget }: FocusEvent): void {
    if (relatedTarget && !currentTarget.contains(relatedTarget)) currentTarget.removeAttribute('open')
  }

  return (
    <details ref={menu} className="tl-menu" onKeyDown={onKeyDown} onBlur={onBlur}>
      <summary className="tl-button">{label}</summary>
      <div>
        {choices.map((choice) => (
          <Button
            key={choice.label}
            variant="quiet"
            onClick={() => {
              close()
              choice.onPick()
            }}
          >
            {choice.label}
          </Button>
        ))}
      </div>
    </details>
  )
}
