import '../../../src/styles.css'
import './page.css'
import { flushSync } from 'react-dom'
import { createRoot, hydrateRoot } from 'react-dom/client'
import { App, type Scene } from './App.tsx'

declare global {
  interface Window {
    show(scene: Scene): void
    trustedTypes: { createPolicy(name: string, rules: { createHTML(text: string): string | null }): unknown }
  }
}

// The one allowance that docs/security.md asks for.
window.trustedTypes.createPolicy('default', {
  createHTML: (text) => (/^&[a-z\d]+;$/i.test(text) ? text : null),
})

const element = document.getElementById('root')!
const { scene } = element.dataset
const root = scene
  ? hydrateRoot(element, <App {...JSON.parse(decodeURIComponent(scene))} />)
  : createRoot(element)

window.show = (next) => flushSync(() => root.render(<App {...next} />))
