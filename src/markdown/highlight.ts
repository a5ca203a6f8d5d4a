import { parse } from 'sugar-high/core'
import { lang, languages } from 'sugar-high/lang'
import type { CodeToken, LineHighlighter } from './settings.ts'

const COLOURED = new Set(['keyword', 'string', 'comment', 'class', 'property', 'entity'])
const MULTILINE_QUOTE = /`|"""|'''/
const LONGEST_CONTEXT = 500

/** sugar-high has no state to resume from, so a line inside a long string or comment is read after its opening line. */
export function highlightLanguage(language: string): LineHighlighter | undefined {
  const id = lang(language)
  const config = id !== 'plaintext' && languages.find((known) => known.id === id)?.config
  if (!config) return undefined
  return (line, state) => {
    const context = typeof state === 'string' ? state : ''
    // An extra line, "x", is parsed too: if it comes out as a string or a comment, this line left one open.
    const { lines } = parse(`${context}${line}\nx`, config)
    const own = lines.at(-2)?.tokens ?? []
    const open = lines.at(-1)?.tokens[0]?.type
    const tokens: CodeToken[] = []
    for (const { type, value } of own.filter((token) => token.value)) {
      const kind = COLOURED.has(type) ? type : undefined
      const last = tokens.at(-1)
      if (last && last.kind === kind) tokens[tokens.length - 1] = { kind, text: last.text + value }
      else tokens.push({ kind, text: value })
    }
    const next = context && own.length <= 1 ? context : `${context}${line}\n`
    const carries = open === 'comment' || (open === 'string' && MULTILINE_QUOTE.test(next))
    return { tokens, state: carries && next.length <= LONGEST_CONTEXT ? next : undefined }
  }
}
