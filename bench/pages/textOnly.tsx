import { type ReactNode, useSyncExternalStore } from 'react'
import { createRoot } from 'react-dom/client'
import { enter, follow } from './harness.ts'

/** A text that React sees change once a frame. */
export function createAnswer() {
  let text = ''
  let shown = { text, streaming: false }
  let listener = () => {}
  let frame = 0
  const show = (streaming: boolean) => {
    cancelAnimationFrame(frame)
    frame = 0
    shown = { text, streaming }
    listener()
  }
  const subscribe = (next: () => void) => ((listener = next), () => {})
  return {
    useAnswer: () => useSyncExternalStore(subscribe, () => shown),
    begin: () => show(true),
    push(token: string) {
      text += token
      frame ||= requestAnimationFrame(() => show(true))
    },
    end: () => show(false),
  }
}

/** Enters a Markdown renderer that has no chat around it. */
export function enterRenderer(render: (text: string, streaming: boolean) => ReactNode) {
  const { useAnswer, ...controls } = createAnswer()
  function Answer() {
    const { text, streaming } = useAnswer()
    return render(text, streaming)
  }
  enter({
    ...controls,
    prepare: () => (root) =>
      createRoot(root).render(
        <div className="scroller" ref={follow}>
          <div className="column">
            <Answer />
          </div>
        </div>,
      ),
  })
}
