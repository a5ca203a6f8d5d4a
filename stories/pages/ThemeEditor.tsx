import { useState } from 'react'
import { Chat, CopyButton } from 'turnline'
import { Field } from './Field.tsx'
import { groups } from './variables.ts'
import './pages.css'

export function ThemeEditor() {
  const [values, setValues] = useState<Record<string, string>>({})
  const changed = Object.entries(values).filter(([, value]) => value.trim())
  const rule = (selector: string) =>
    `${selector} {\n${changed.map(([name, value]) => `  ${name}: ${value.trim()};\n`).join('')}}`
  // Not `:root`: a bundler that rewrites `light-dark()` would settle each colour there, outside any `.dark`.
  const css = rule('.tl-root')
  return (
    <div className="theme">
      {/* The controls keep the default look, so that no edit can make them unreadable. */}
      <style>{rule('.theme-preview, .theme-swatch')}</style>
      <div className="tl-root theme-preview">
        <Chat sessionId="theme" />
      </div>
      <div className="tl-root theme-panel">
        <div className="theme-fields">
          {Object.entries(groups).map(([title, variables]) => (
            <fieldset key={title}>
              <legend>{title}</legend>
              {variables.map((variable) => (
                <Field
                  key={variable.name}
                  {...variable}
                  value={values[variable.name]}
                  onChange={(value) => setValues({ ...values, [variable.name]: value })}
                />
              ))}
            </fieldset>
          ))}
        </div>
        <section className="theme-result" aria-label="Your CSS">
          <header>
            <b>Your CSS</b>
            <button className="tl-button" data-variant="quiet" onClick={() => setValues({})}>
              Reset
            </button>
            <CopyButton key={css} getText={() => css} />
          </header>
          <pre className="tl-pre" dir="ltr" tabIndex={0}>
            {changed.length ? css : '/* What you change appears here. */'}
          </pre>
        </section>
      </div>
    </div>
  )
}
