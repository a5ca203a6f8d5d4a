import { isObject } from '../../util/fields.ts'
import { stripEscapes } from '../viewers/ansi.ts'

/** The arguments that say most about a call, best first. */
const MAIN_ARGUMENTS = [
  'command',
  'cmd',
  'pattern',
  'query',
  'path',
  'file_path',
  'filePath',
  'file',
  'url',
  'name',
  'description',
]
const MAX_LINE_LENGTH = 200
const MAX_PATH_LENGTH = 64
/** Only this much of each end of a long output is searched for the reason of a failure. */
const SEARCHED_LENGTH = 2000

/** The argument that says most about a call, on one line. */
export function mainArgument(input: unknown): string | undefined {
  const values = isObject(input)
    ? [...MAIN_ARGUMENTS.map((key) => input[key]), ...Object.values(input)]
    : [input]
  const text = values.find((value): value is string => typeof value === 'string' && value !== '')
  return text && oneLine(shortenPath(text))
}

/** Cuts a long path down to its last three parts, which say most. Any other text stays as it is. */
function shortenPath(text: string): string {
  const isLongPath =
    text.length > MAX_PATH_LENGTH && text.length < MAX_LINE_LENGTH && /^[\w./~@-]+$/.test(text)
  return isLongPath ? text.replace(/^.+(?=(?:\/[^/]+){3}$)/, '…') : text
}

export function oneLine(text: string): string {
  return text.trimStart().slice(0, MAX_LINE_LENGTH).replace(/\s+/g, ' ').trim()
}

/** The line of a failed call's output that most likely says why. */
export function failureReason(output: string): string {
  const isLong = output.length > 2 * SEARCHED_LENGTH
  const searched = isLong ? `${output.slice(0, SEARCHED_LENGTH)}\n${output.slice(-SEARCHED_LENGTH)}` : output
  const lines = stripEscapes(searched)
    .split('\n')
    .filter((line) => line.trim())
  const errorMessage = lines.find((line) => /error\b.*:|exception\b.*:|fatal:/i.test(line))
  const mentionOfFailure = lines.find((line) => /error|fail|denied|not found/i.test(line))
  return oneLine(errorMessage ?? mentionOfFailure ?? lines[0] ?? '')
}
