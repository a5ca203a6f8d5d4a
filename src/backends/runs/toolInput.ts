import { parse } from 'partial-json'

/** The text of a call's input, as far as it has come. */
export interface InputText {
  text: string
  parsedLength: number
}

/**
 * Adds a piece. Says whether it is time to parse again, which is for each piece of a short input and each
 * 3% of a long one, so that all the parsing together stays linear.
 */
export function growInput(input: InputText, piece: string): boolean {
  input.text += piece
  const { length } = input.text
  const due = length < 256 || length > input.parsedLength * 1.03
  if (due) input.parsedLength = length
  return due
}

/** As much of a JSON value as has arrived. */
export function parsePartial(text: string): unknown {
  try {
    return parse(text)
  } catch {
    return undefined
  }
}
