export const ESCAPE = '\u001b'
const ESCAPE_SEQUENCES = new RegExp(`${ESCAPE}\\[[\\d;?]*[a-z]`, 'gi')
const MAX_SEQUENCE_LENGTH = 24

export function stripEscapes(text: string): string {
  return text.replace(ESCAPE_SEQUENCES, '')
}

/** The nearest place to `at` where cutting the text splits neither an escape sequence nor a surrogate pair. */
export function safeCut(text: string, at: number): number {
  const from = Math.max(0, at - MAX_SEQUENCE_LENGTH)
  const before = text.slice(from, at)
  const escape = before.lastIndexOf(ESCAPE)
  const inSequence = escape >= 0 && at < text.length && /^\[?[\d;]*$/.test(before.slice(escape + 1))
  if (inSequence) return from + escape
  const inSurrogatePair = (text.codePointAt(at - 1) ?? 0) > 0xffff
  return inSurrogatePair ? at + 1 : at
}

/** Writes out control characters and changes of direction, which could otherwise hide or reorder part of a text. */
export function spellOutControls(text: string): string {
  return text.replace(
    /(?![\t\n]|\r\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (control) => `\\u{${control.charCodeAt(0).toString(16)}}`,
  )
}

/** A progress bar redraws its line after a carriage return, and only its last state is left on a screen. */
export function dropOverwritten(text: string): string {
  return text
    .split(/(?<!\r)\r*\n/)
    .map((line) => line.slice(line.trimEnd().lastIndexOf('\r') + 1))
    .join('\n')
}
