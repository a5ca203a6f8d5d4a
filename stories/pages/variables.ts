export interface Variable {
  readonly name: string
  /** What the field shows while it is unchanged. */
  readonly hint?: string
  /** For a colour: CSS that gives its present value inside a `.tl-root`. */
  readonly color?: string
}

const color = (name: string, fallback = name): Variable => ({
  name: `--tl-${name}`,
  color: `var(--tl-${name}, var(--_${fallback}))`,
})

export const groups: Readonly<Record<string, readonly Variable[]>> = {
  'Type and shape': [
    { name: '--tl-font', hint: 'inherit' },
    { name: '--tl-font-mono', hint: 'ui-monospace' },
    { name: '--tl-font-size', hint: '0.9375rem' },
    { name: '--tl-column', hint: '46rem' },
    { name: '--tl-radius', hint: '8px' },
  ],
  Text: [color('text'), color('muted'), color('link')],
  Fills: ['background', 'surface', 'bubble', 'border', 'accent', 'on-accent'].map((name) => color(name)),
  Status: [color('success'), color('warning'), color('danger')],
  Code: [
    color('code-keyword', 'purple'),
    color('code-string', 'success'),
    color('code-class', 'link'),
    color('code-property', 'teal'),
    color('code-comment', 'muted'),
  ],
}
