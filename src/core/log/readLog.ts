import { createParser } from 'eventsource-parser'
import { isObject } from '../../util/fields.ts'
import { parseJson } from '../../util/json.ts'
import { MAX_DEPTH, MAX_RECORD_LENGTH } from '../../util/limits.ts'
import { scanObject } from './scan.ts'

export interface LogProblem {
  /** From 1. */
  readonly line: number
  readonly message: string
}

export interface LogContents {
  readonly records: unknown[]
  readonly problems: LogProblem[]
}

export interface LogReader extends LogContents {
  /** Takes the text in pieces of any size. `records` and `problems` grow as it goes. */
  push(text: string): void
  end(): LogContents
}

/**
 * Reads JSON Lines, pretty-printed objects, a JSON array, an `{ "events": [...] }` page or a saved SSE
 * stream. What cannot be read is reported by line, and the rest still opens.
 */
export function readLog(text: string): LogContents {
  const reader = createLogReader()
  reader.push(text)
  return reader.end()
}

const SSE_LINE = /^(?:data|event|id|retry)?:/
const ARRAY_START = /\[\s*(?:[{\]]|$)/y
const LIST_JUNK = /[^{\]\n]*/y
const MAX_PROBLEMS = 10_000

export function createLogReader(): LogReader {
  const records: unknown[] = []
  const problems: LogProblem[] = []
  let text = ''
  let at = 0
  let line = 1
  /** Where the current line starts and ends, so that one very long line is searched only once. */
  let lineStart = 0
  let lineEnd = -1
  let inside: 'array' | 'page' | 'page-tail' | undefined
  /** An unfinished value is scanned again only once the text has doubled, which keeps reading linear. */
  let wanted = 0
  /** How much text may yet be searched again after broken records. Reading on earns more, which keeps it linear. */
  let credit = 100_000
  let sawBanner = false
  let sseLine = 0
  const sse = createParser({
    onEvent({ data }) {
      if (data !== '[DONE]' && data) parse(data, sseLine)
    },
  })

  function complain(message: string, where = line): void {
    if (problems.at(-1)?.line === where || problems.length > MAX_PROBLEMS) return
    const isLast = problems.length === MAX_PROBLEMS
    problems.push({ line: where, message: isLast ? 'Further problems are not listed.' : message })
  }

  function parse(json: string, where = line): void {
    if (json.length > MAX_RECORD_LENGTH)
      return complain(`This record is over ${MAX_RECORD_LENGTH / 1e6} million characters long.`, where)
    const value = parseJson(json)
    if (isObject(value)) return accept(value)
    const orDeep = json.length > 2 * MAX_DEPTH ? `, or is nested over ${MAX_DEPTH} deep` : ''
    complain(`This is not a valid JSON object${orDeep}.`, where)
  }

  function accept(value: Record<string, unknown>): void {
    if (!Array.isArray(value.events) || inside) records.push(value)
    else for (const record of value.events) records.push(record)
  }

  function advance(to: number): void {
    while (lineEnd < to) {
      line++
      lineStart = lineEnd + 1
      findLineEnd(lineStart)
    }
    at = to
  }

  function findLineEnd(from: number): void {
    lineEnd = text.indexOf('\n', from)
    if (lineEnd < 0) lineEnd = Infinity
  }

  /** Each of these returns false when it needs more text. */
  function readObject(final: boolean): boolean {
    const tail = inside === 'page-tail'
    if (at === lineStart && lineEnd - at <= MAX_RECORD_LENGTH && !inside) {
      const whole = text[at + 1] === '"' && parseJson(text.slice(at, lineEnd))
      if (isObject(whole)) {
        accept(whole)
        advance(lineEnd + 1)
        return true
      }
    }
    const scan = scanObject(text, at, {
      indent: tail ? 0 : at - lineStart,
      open: tail,
      findPage: !inside,
      final,
    })
    if (!scan) return false
    if (tail) inside = undefined
    else if (scan.found === 'page') inside = 'page'
    else if (scan.found === 'object') parse(text.slice(at, scan.end))
    else complain('This record is cut off.')
    const { end, reach = end } = scan
    credit = Math.max(0, credit + 20 * (end - at) - Math.max(0, reach - end))
    advance(credit ? end : reach)
    return true
  }

  function readOtherLine(final: boolean): boolean {
    if (lineEnd === Infinity && !final) return false
    const end = Math.min(lineEnd, text.length)
    const content = text.slice(at, end).trimEnd()
    if (SSE_LINE.test(content)) {
      if (content.startsWith('data:')) sseLine = line
      sse.feed(`${content}\n`)
    } else if (records.length || content.includes('":')) complain('This line is not a JSON object.')
    else sawBanner = true
    advance(end + 1)
    return true
  }

  function skipInList(): boolean {
    if (text[at] === ']') inside = inside === 'page' ? 'page-tail' : undefined
    else if (text[at] !== ',') {
      complain('This is not a JSON object.')
      LIST_JUNK.lastIndex = at
      at += (LIST_JUNK.exec(text)?.[0].length ?? 1) - 1
    }
    at++
    return true
  }

  function step(final: boolean): boolean {
    const next = text[at] ?? ''
    if (next === '{' || inside === 'page-tail') return readObject(final)
    if (!next.trim()) {
      if (next === '\n' && sseLine && !text.slice(lineStart, at).trim()) sse.feed('\n')
      advance(at + 1)
      return true
    }
    if (inside) return skipInList()
    if (next === ',') return Boolean(++at)
    ARRAY_START.lastIndex = at
    if (!ARRAY_START.test(text)) return readOtherLine(final)
    if (ARRAY_START.lastIndex === text.length && !final) return false
    inside = 'array'
    return Boolean(++at)
  }

  function read(final: boolean): void {
    findLineEnd(at)
    while (at < text.length && step(final));
    text = text.slice(at)
    lineStart -= at
    at = 0
    wanted = text.length * 2
  }

  return {
    records,
    problems,
    push(more) {
      text += more
      if (text.length >= wanted) read(false)
    },
    end() {
      read(true)
      sse.feed('\n')
      if (inside) complain('The list is cut off.')
      if (sawBanner && !records.length && !problems.length) complain('No JSON records were found.', 1)
      return { records, problems }
    },
  }
}
