import { useId, useLayoutEffect, useRef } from 'react'
import type { Variable } from './variables.ts'

const SCHEMES = ['light', 'dark'] as const

/** One variable: any CSS value as text, and for a colour, a picker for each scheme. */
export function Field({
  name,
  hint = 'default',
  color,
  value = '',
  onChange,
}: Variable & { value?: string; onChange: (value: string) => void }) {
  const id = useId()
  const row = useRef<HTMLDivElement>(null)
  const pickers = () => [...(row.current?.querySelectorAll<HTMLInputElement>('[type=color]') ?? [])]
  // A default can follow another variable, so only the browser knows it. A picker takes no alpha.
  useLayoutEffect(() => {
    for (const picker of pickers()) picker.value = hexOf(picker).slice(0, 7)
  })
  function pick(picked: HTMLInputElement) {
    const both = pickers().map((picker) => (picker === picked ? picker.value : hexOf(picker)))
    onChange(`light-dark(${both.join(', ')})`)
  }
  return (
    <div ref={row} className="theme-field">
      <label htmlFor={id}>{name}</label>
      {color &&
        SCHEMES.map((scheme) => (
          <span key={scheme} className="tl-root theme-swatch" data-scheme={scheme}>
            <input
              type="color"
              aria-label={`${name}, ${scheme}`}
              title={`In ${scheme} mode`}
              style={{ backgroundColor: color }}
              onInput={(event) => pick(event.currentTarget)}
            />
          </span>
        ))}
      <input
        id={id}
        className="tl-input"
        placeholder={hint}
        spellCheck={false}
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
    </div>
  )
}

/** Mixing gives one notation, whichever the colour was written in. */
function hexOf(picker: HTMLElement): string {
  const style = getComputedStyle(picker)
  picker.style.color = `color-mix(in srgb, ${style.backgroundColor}, ${style.backgroundColor})`
  const channels = style.color.match(/-?[\d.]+(e-\d+)?/g) ?? []
  const bytes = Uint8ClampedArray.from(channels, (channel) => Number(channel) * 255)
  return `#${Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('')}`
}
