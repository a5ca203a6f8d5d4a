import { Markdown, type MarkdownProps } from 'turnline'
import { render } from '../support/render.tsx'

export function stream(props: Partial<MarkdownProps> = {}) {
  const view = render(null)
  const show = (text: string, streaming = false) => {
    view.rerender(<Markdown {...props} text={text} streaming={streaming} />)
    return view.find('.tl-markdown')
  }
  /** Streams the chunks and ends the stream, calling `each` after every chunk. */
  function play(chunks: Iterable<string>, each?: (root: HTMLElement, text: string) => void) {
    let text = ''
    for (const chunk of chunks) {
      const root = show((text += chunk), true)
      each?.(root, text)
    }
    return show(text)
  }
  return { ...view, show, play }
}
