import { isObject } from '../../util/fields.ts'

const TELLING = [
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
const LONGEST = 200

/** The argument that says most about a call, on one line. */
export function tellingArgument(input: unknown): string | undefined {
  const values = isObject(input) ? [...TELLING.map((key) => input[key]), ...Object.values(input)] : [input]
  const text = values.find((value): value is string => typeof value === 'string' && value !== '')
  // Of a long path, the end says most.
  return (
    text &&
    oneLine(
      text.length > 64 && text.length < LONGEST && /^[\w./~@-]+$/.test(text)
        ? text.replace(/^.+(?=(?:\/[^/]+){3}$)/, '…')
        : text,
    )
  )
}

export function oneLine(text: string): string {
  return text.trimStart().slice(0, LONGEST).replace(/\s+/g, ' ').trim()
}

// oxlint-disable-next-line no-control-regex -- Terminal escapes are what it is for.
export const ESCAPES: RegExp = /\u001b\[[\d;?]*[a-z]/gi

/** The line of a failed call's output that most likely says why. */
export function failureReason(output: string): string {
  const ends = output.length > 4000 ? `${output.slice(0, 2000)}\n${output.slice(-2000)}` : output
  const lines = ends
    .replace(ESCAPES, '')
    .split('\n')
    .filter((line) => line.trim())
  const telling = [/error\b.*:|exception\b.*:|fatal:/i, /error|fail|denied|not found/i]
  return oneLine(telling.map((sign) => lines.find((line) => sign.test(line))).find(Boolean) ?? lines[0] ?? '')
}
