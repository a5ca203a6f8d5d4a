// It is loaded on demand, together with its library.
import Anser from 'anser'
import type { ReactNode } from 'react'
import { dropOverwritten, ESCAPE } from './ansi.ts'

const COLOUR_SEQUENCES = new RegExp(`${ESCAPE}\\[[\\d;]*m`, 'g')
/** How far before a stretch of text to look for the colours that are still on. */
const COLOUR_LOOKBACK = 1000

/** A stretch of a program's output, in the colours that a terminal would give it. */
export function renderColours(text: string, from: number, to: number): ReactNode {
  const visible = dropOverwritten(text.slice(from, to))
  const earlierColours = text.slice(Math.max(0, from - COLOUR_LOOKBACK), from).match(COLOUR_SEQUENCES) ?? []
  const parts = Anser.ansiToJson(earlierColours.join('') + visible, { use_classes: true, remove_empty: true })
  return parts.map(({ content, fg, bg, decorations }, index) => {
    // Text on a coloured background becomes bold text in that colour, since no fixed background suits both themes.
    const hue = /red|green|yellow|blue|magenta|cyan|bright-black/.exec(`${bg} ${fg}`)?.[0]
    const styles = [hue, ...decorations, bg && 'bold'].filter(Boolean).join(' ')
    if (!styles) return content
    return (
      <span key={index} data-ansi={styles}>
        {content}
      </span>
    )
  })
}
