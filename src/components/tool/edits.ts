import { asList, isObject } from '../../util/fields.ts'
import type { Edit } from '../viewers/Diff.tsx'

interface EditsAndRest {
  readonly edits: readonly Edit[]
  /** What is left of the input, or `undefined` if the edits were all of it. */
  readonly rest: unknown
}

/** Takes pairs such as `old_string` and `new_string` out of a tool's input, alone or in a list of `edits`. */
export function readEdits(input: unknown): EditsAndRest {
  if (!isObject(input)) return { edits: [], rest: input }

  const oldName = Object.keys(input).find((name) => /^old_?(text|str|string|content)$/i.test(name)) ?? ''
  const newName = oldName.replace('old', 'new')
  const { [oldName]: before, [newName]: after } = input
  if (typeof before === 'string' && typeof after === 'string') {
    return { edits: [{ before, after }], rest: without(input, [oldName, newName]) }
  }

  // A list is shown as diffs only if they say all of it, so that nothing in the input is hidden.
  const listed = asList(input.edits).map(readEdits)
  if (listed.length === 0 || listed.some(({ rest }) => rest !== undefined)) return { edits: [], rest: input }
  return { edits: listed.flatMap(({ edits }) => edits), rest: without(input, ['edits']) }
}

function without(input: object, names: readonly string[]): object | undefined {
  const entries = Object.entries(input).filter(([name]) => !names.includes(name))
  return entries.length > 0 ? Object.fromEntries(entries) : undefined
}
