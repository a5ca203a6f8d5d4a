import { type ReactNode, useState } from 'react'
import { createPortal } from 'react-dom'

/** A shadow root, so that `css` reaches no other story and the Storybook's own styles stay out. */
export function Isolated({ css, children }: { css: string; children: ReactNode }) {
  const [root, setRoot] = useState<ShadowRoot>()
  const attach = (host: HTMLElement | null) => {
    if (host) setRoot(host.shadowRoot ?? host.attachShadow({ mode: 'open' }))
  }
  return (
    <div ref={attach} data-testid="isolated" style={{ height: '100%' }}>
      {/* A shadow root cannot register properties. */}
      <style>{css.match(/@property[^}]+}/g)?.join('')}</style>
      {root &&
        createPortal(
          <>
            <style>{css}</style>
            {children}
          </>,
          root,
        )}
    </div>
  )
}
