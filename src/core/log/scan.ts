interface ScanOptions {
  /** The column at which the object starts. A later line that is indented no further starts the next record. */
  readonly indent: number
  /** The scan starts after the object's opening brace. */
  readonly startsInside: boolean
  /** Stop at the start of the object's own `events` list. */
  readonly stopsAtEvents: boolean
  /** No more text will come. */
  readonly isFinal: boolean
}

export interface Scan {
  /** A whole object, the start of a page's `events` list, or an object that never closes. */
  readonly found: 'object' | 'page' | 'broken'
  /** Where to read on. */
  readonly end: number
  /** How far the scan looked. For a broken object, this can be well past `end`. */
  readonly searchedTo: number
}

/** The start of an `events` list, a quote, a bracket, or the indent of a line that starts with `{`. */
const TOKEN = /"events"\s*:\s*\[|["{}[\]]|\n([ \t]*)(?=\{)/g
/** Part of a string, with at most 1,000 escapes: millions of them in one match would overflow the stack. */
const STRING_PART = /[^"\\\n]*(?:\\.[^"\\\n]*){0,1000}/y
/** The indent of a line that is not blank and does not close an object. */
const LINE_INDENT = /\n([ \t]*)(?=[^\s}])/g

/** Finds where a JSON object ends, without parsing it. `undefined` means that more text is needed. */
export function scanObject(text: string, start: number, options: ScanOptions): Scan | undefined {
  let depth = options.startsInside ? 1 : 0
  let at = start
  while (true) {
    TOKEN.lastIndex = at
    const match = TOKEN.exec(text)
    // An object that is still open at the end of the text is broken only if no more text will come.
    if (!match) return options.isFinal ? skipBroken(text, start, text.length, options) : undefined
    const [token, indent] = match
    at = TOKEN.lastIndex

    if (token === '"') {
      const end = endOfString(text, at)
      if (text[end] !== '"') {
        const mayCloseLater = !options.isFinal && !text.includes('\n', at)
        return mayCloseLater ? undefined : skipBroken(text, start, at, options)
      }
      at = end + 1
    } else if (indent !== undefined) {
      if (indent.length <= options.indent) return skipBroken(text, start, at, options)
    } else if (token === '}' || token === ']') {
      depth--
    } else {
      const opensEvents = token.startsWith('"events"') && depth === 1
      if (opensEvents && options.stopsAtEvents) return { found: 'page', end: at, searchedTo: at }
      depth++
    }
    if (depth === 0) return { found: 'object', end: at, searchedTo: at }
  }
}

/** Skips to the line where the record after a broken one starts, if that line has arrived. */
function skipBroken(text: string, start: number, searchedTo: number, options: ScanOptions): Scan | undefined {
  LINE_INDENT.lastIndex = start
  for (let match = LINE_INDENT.exec(text); match; match = LINE_INDENT.exec(text)) {
    const [, indent = ''] = match
    if (indent.length <= options.indent) return { found: 'broken', end: match.index + 1, searchedTo }
  }
  return options.isFinal ? { found: 'broken', end: text.length, searchedTo: text.length } : undefined
}

/** The index of a string's closing quote, or of the line end that cuts the string off. */
function endOfString(text: string, start: number): number {
  let at = start
  STRING_PART.lastIndex = start
  while (STRING_PART.test(text) && STRING_PART.lastIndex > at) at = STRING_PART.lastIndex
  return at
}
