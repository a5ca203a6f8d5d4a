import { isObject } from '../core/errors.ts'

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
  return text && oneLine(text)
}

export function oneLine(text: string): string {
  return text.trimStart().slice(0, LONGEST).replace(/\s+/g, ' ').trim()
}
