interface ScanOptions {
  /** The column at which the object starts. */
  readonly indent: number
  /** The scan starts inside the object. */
  readonly open: boolean
  /** Stop at the start of an `events` list. */
  readonly findPage: boolean
  /** No more text will come. */
  readonly final: boolean
}

interface Scan {
  readonly found: 'object' | 'page' | 'broken'
  /** Where to read on. */
  readonly end: number
  /** How far the search for a broken object's end went. */
  readonly reach?: number
}

const TOKEN = /"events"\s*:\s*\[|["{}[\]]|\n([ \t]*)(?=\{)/g
/** In stretches, since millions of escapes in one match overflow the stack. */
const STRETCH = /[^"\\\n]*(?:\\.[^"\\\n]*){0,1000}/y
const LINE = /\n([ \t]*)(?=[^\s}])/g

/** Finds where a JSON object ends, without parsing it. `undefined` means that more text is needed. */
export function scanObject(text: string, start: number, options: ScanOptions): Scan | undefined {
  let depth = options.open ? 1 : 0
  TOKEN.lastIndex = start
  for (let match; (match = TOKEN.exec(text));) {
    const [token, indent] = match
    const opensList = token.startsWith('"events"')
    const close = token === '"' ? endOfString(text, TOKEN.lastIndex) : -1
    if (opensList && options.findPage && depth === 1) {
      return { found: 'page', end: TOKEN.lastIndex }
    }
    if (text[close] === '"') TOKEN.lastIndex = close + 1
    else if (opensList || token === '{' || token === '[') depth++
    else if (token === '}' || token === ']') depth--
    else if (token === '"' && !options.final && !text.includes('\n', TOKEN.lastIndex)) return undefined
    // A string that never closes, or a line that starts the next record.
    else if (token === '"' || (indent !== undefined && indent.length <= options.indent)) break
    if (depth === 0) return { found: 'object', end: TOKEN.lastIndex }
  }
  const reach = TOKEN.lastIndex || text.length
  LINE.lastIndex = start
  for (let match; (match = LINE.exec(text));) {
    const isNextRecord = (match[1]?.length ?? 0) <= options.indent
    // Text that merely ran out is not broken yet.
    if (isNextRecord && (options.final || TOKEN.lastIndex > 0))
      return { found: 'broken', end: match.index + 1, reach }
  }
  return options.final ? { found: 'broken', end: text.length } : undefined
}

/** The place of the closing quote, or of whatever cuts the string off. */
function endOfString(text: string, start: number): number {
  let at = (STRETCH.lastIndex = start)
  while (STRETCH.test(text) && STRETCH.lastIndex > at) at = STRETCH.lastIndex
  return at
}
