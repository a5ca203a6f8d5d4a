import { createParser } from 'eventsource-parser'
import { isObject } from '../../util/fields.ts'
import { parseJson } from '../../util/json.ts'
import { MAX_RECORD_LENGTH } from '../../util/limits.ts'
import { explainInvalidJson } from './invalidJson.ts'
import { type Scan, scanObject } from './scan.ts'
import { TextCursor } from './textCursor.ts'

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
/** A log that was copied from a chat or a README comes inside a Markdown code fence. */
const CODE_FENCE = /^(?:`{3,}|~{3,})[\w-]*$/
/** A `[` that opens a list of records, unlike that of a terminal's `[info]`. */
const ARRAY_START = /\[\s*(?:[{\]]|$)/y
const UP_TO_NEXT_ITEM = /[^{\]\n]*/y
const MAX_PROBLEMS = 10_000
const NO_RECORDS = 'No JSON records were found. A log is JSON Lines, JSON or an SSE stream, saved as UTF-8.'

// After a broken record, the reader goes back to read what the scan for its end ran over. A budget of
// characters, which grows as the reader moves on, keeps a file of broken records from taking quadratic time.
const FIRST_RESCAN_BUDGET = 100_000
const RESCAN_BUDGET_PER_CHARACTER = 20

/** What the reader is inside. `page-events` is a page's `events` list, and `page-end` the fields after it. */
type Container = 'file' | 'array' | 'page-events' | 'page-end'

type Progress = 'moved' | 'needs-text'

export function createLogReader(): LogReader {
  const records: unknown[] = []
  const problems: LogProblem[] = []
  const cursor = new TextCursor()
  let container: Container = 'file'
  let isFinal = false
  /** An unfinished record is scanned again only once the text has doubled, which keeps reading linear. */
  let lengthForNextRead = 0
  let rescanBudget = FIRST_RESCAN_BUDGET
  let hasSkippedText = false
  let lastSseDataLine: number | undefined
  const sse = createParser({
    onEvent({ data }) {
      if (data && data !== '[DONE]') parseRecord(data, lastSseDataLine)
    },
  })

  /** A line gets one problem at most. */
  function report(message: string, line = cursor.line): void {
    if (problems.at(-1)?.line === line || problems.length > MAX_PROBLEMS) return
    const isLast = problems.length === MAX_PROBLEMS
    problems.push({ line, message: isLast ? 'Further problems are not listed.' : message })
  }

  function parseRecord(json: string, line = cursor.line): void {
    if (json.length > MAX_RECORD_LENGTH)
      return report(`This record is over ${MAX_RECORD_LENGTH / 1e6} million characters long.`, line)
    const value = parseJson(json)
    if (isObject(value)) addRecordOrPage(value, line)
    else report(explainInvalidJson(json), line)
  }

  function addRecordOrPage(value: Record<string, unknown>, line: number): void {
    if (container !== 'file' || !Array.isArray(value.events)) {
      records.push(value)
      return
    }
    for (const event of value.events) {
      if (isObject(event)) records.push(event)
      else report('This is not a JSON object.', line)
    }
  }

  /** The fast path for JSON Lines: an object that fills its line is parsed with no scan for its end. */
  function parseWholeLine(): unknown {
    const { text, at, lineStart, lineEnd } = cursor
    const isCandidate = container === 'file' && at === lineStart && text[at + 1] === '"'
    return isCandidate && lineEnd - at <= MAX_RECORD_LENGTH ? parseJson(text.slice(at, lineEnd)) : undefined
  }

  function readObject(): Progress {
    const wholeLine = parseWholeLine()
    if (isObject(wholeLine)) {
      addRecordOrPage(wholeLine, cursor.line)
      cursor.moveTo(cursor.lineEnd + 1)
      return 'moved'
    }
    const { text, at, lineStart } = cursor
    const stopsAtEvents = container === 'file'
    const scan = scanObject(text, at, { indent: at - lineStart, startsInside: false, stopsAtEvents, isFinal })
    if (!scan) return 'needs-text'
    if (scan.found === 'page') container = 'page-events'
    else if (scan.found === 'object') parseRecord(text.slice(at, scan.end))
    else report('This record is cut off.')
    moveAfter(scan)
    return 'moved'
  }

  function skipPageEnd(): Progress {
    const scan = scanObject(cursor.text, cursor.at, {
      indent: 0,
      startsInside: true,
      stopsAtEvents: false,
      isFinal,
    })
    if (!scan) return 'needs-text'
    container = 'file'
    moveAfter(scan)
    return 'moved'
  }

  function moveAfter({ end, searchedTo }: Scan): void {
    const earned = RESCAN_BUDGET_PER_CHARACTER * (end - cursor.at)
    const spent = Math.max(0, searchedTo - end)
    rescanBudget = Math.max(0, rescanBudget + earned - spent)
    cursor.moveTo(rescanBudget > 0 ? end : searchedTo)
  }

  function skipCharacter(): Progress {
    cursor.moveTo(cursor.at + 1)
    return 'moved'
  }

  function skipWhitespace(): Progress {
    const { text, at, lineStart } = cursor
    const endsSseEvent =
      lastSseDataLine !== undefined && text[at] === '\n' && !text.slice(lineStart, at).trim()
    if (endsSseEvent) sse.feed('\n')
    return skipCharacter()
  }

  /** Reads what stands between the objects of a list: a comma, the list's end, or a value that is no record. */
  function readBetweenItems(): Progress {
    const { text, at } = cursor
    if (text[at] === ',') return skipCharacter()
    if (text[at] === ']') {
      container = container === 'page-events' ? 'page-end' : 'file'
      return skipCharacter()
    }
    report('This is not a JSON object.')
    UP_TO_NEXT_ITEM.lastIndex = at
    UP_TO_NEXT_ITEM.test(text)
    cursor.moveTo(UP_TO_NEXT_ITEM.lastIndex)
    return 'moved'
  }

  function readArrayStartOrLine(): Progress {
    ARRAY_START.lastIndex = cursor.at
    if (!ARRAY_START.test(cursor.text)) return readTextLine()
    if (ARRAY_START.lastIndex === cursor.text.length && !isFinal) return 'needs-text'
    container = 'array'
    return skipCharacter()
  }

  /** Reads a line that does not start as JSON. Before the first record, it is taken for a terminal's own output. */
  function readTextLine(): Progress {
    if (cursor.lineEnd === Infinity && !isFinal) return 'needs-text'
    const end = Math.min(cursor.lineEnd, cursor.text.length)
    const content = cursor.text.slice(cursor.at, end).trimEnd()
    const isPreamble = records.length === 0 && !content.includes('":')
    if (SSE_LINE.test(content)) {
      if (content.startsWith('data:')) lastSseDataLine = cursor.line
      sse.feed(`${content}\n`)
    } else if (isPreamble || CODE_FENCE.test(content)) {
      hasSkippedText = true
    } else {
      report('This line is not a JSON object.')
    }
    cursor.moveTo(end + 1)
    return 'moved'
  }

  function readNext(): Progress {
    const character = cursor.text.charAt(cursor.at)
    if (container === 'page-end') return skipPageEnd()
    if (character === '{') return readObject()
    if (!character.trim()) return skipWhitespace()
    if (container !== 'file') return readBetweenItems()
    if (character === ',') return skipCharacter()
    return readArrayStartOrLine()
  }

  function readAvailable(): void {
    cursor.findLineEnd()
    while (cursor.at < cursor.text.length) {
      if (readNext() === 'needs-text') break
    }
    cursor.dropReadText()
    lengthForNextRead = cursor.text.length * 2
  }

  return {
    records,
    problems,
    push(piece) {
      cursor.append(piece)
      if (cursor.text.length >= lengthForNextRead) readAvailable()
    },
    end() {
      isFinal = true
      readAvailable()
      sse.feed('\n')
      if (container !== 'file') report('The list is cut off.')
      if (hasSkippedText && records.length === 0 && problems.length === 0) report(NO_RECORDS, 1)
      return { records, problems }
    },
  }
}
