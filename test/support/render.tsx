import type { ReactNode } from 'react'
import { flushSync } from 'react-dom'
import { createRoot } from 'react-dom/client'
import 'turnline/styles.css'
import { onTestFinished } from 'vitest'

/** Renders into a 600px-high box, on React's real scheduler. */
export function render(node: ReactNode) {
  const container = document.body.appendChild(document.createElement('div'))
  container.style.height = '600px'
  const root = createRoot(container)
  const rerender = (next: ReactNode) => flushSync(() => root.render(next))
  onTestFinished(() => {
    root.unmount()
    container.remove()
    sessionStorage.clear()
    localStorage.clear()
  })
  rerender(node)
  const find = (selector: string) => container.querySelector<HTMLElement>(selector)!
  const texts = (selector: string) =>
    [...container.querySelectorAll(selector)].map((found) => found.textContent)
  return { container, rerender, find, texts, text: () => container.textContent }
}

export async function frames(count = 2) {
  for (let left = count; left > 0; left--) await new Promise(requestAnimationFrame)
}
