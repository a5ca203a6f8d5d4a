import { MAX_DEPTH } from '../../util/limits.ts'

/** What people and other languages write that JSON does not allow. Each is looked for outside strings. */
const MISTAKES: readonly (readonly [pattern: RegExp, cause: string])[] = [
  [/\/[/*]/, 'it has a comment'],
  [/['‘’“”]/, 'text must be in straight double quotes'],
  [/\b(?:NaN|Infinity)\b/, 'NaN and Infinity are not JSON numbers'],
  [/\b(?:True|False|None|undefined)\b/, 'the only bare words in JSON are true, false and null'],
  [/,\s*[}\]]/, 'it has a comma before a closing bracket'],
  [/[{,]\s*\w+\s*:/, 'a key must be in double quotes'],
  [/\u00A0/, 'it has a no-break space in place of a space'],
]

/** Says why `parseJson` gave no object for a text. The message quotes none of it, since a log can contain secrets. */
export function explainInvalidJson(json: string): string {
  if (isJson(json)) {
    const isObject = json.trimStart().startsWith('{')
    return isObject ? `This record is nested over ${MAX_DEPTH} deep.` : 'This is not a JSON object.'
  }
  const outsideStrings = json.replace(/\\./g, '').replace(/"[^"]*"/g, '""')
  const cause = MISTAKES.find(([pattern]) => pattern.test(outsideStrings))?.[1]
  return cause ? `This is not valid JSON: ${cause}.` : 'This is not valid JSON.'
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text)
    return true
  } catch {
    return false
  }
}
