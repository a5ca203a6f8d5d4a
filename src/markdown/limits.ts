// Limits that keep a hostile text from freezing the page or overflowing the stack. micromark's time is quadratic in
// nesting, in blocks and in a paragraph's syntax, and the code that walks its tree is recursive.
import type { Nodes } from 'mdast'
import type { Options } from 'mdast-util-from-markdown'

type Extension = NonNullable<Options['extensions']>[number]
type Construct = Extract<NonNullable<Extension['text']>[string], { tokenize: unknown }>
type Tokenizer = ThisParameterType<Construct['tokenize']>

const MAX_DEPTH = 100
/** Each list or quote that a line is in moves its content to the right. */
const MAX_COLUMN = 400
const MAX_LINES = 10_000
/** Places where a list or a quote may open. The later items of a list are not among them. */
const MAX_OPENINGS = 3000
const MAX_UNDERLINES = 1000
const MAX_INLINE_MARKS = 2000

/** The search for bare links is quadratic in a word's length, and most of all in its punctuation. */
export const LONG_WORD: RegExp = /(?<![!-~])[!-~]{4000}|[!-/:-@[-`{-~]{200}/

function refuse(): never {
  throw new RangeError('The Markdown is past a limit.')
}

/** A construct that never matches, but checks a limit wherever the parser tries its own constructs. */
function watch(isPast: (tokenizer: Tokenizer) => boolean): Construct {
  return {
    // Without this, the parser would stop and try its own constructs at places that it otherwise skips.
    previous: () => false,
    tokenize(_effects, _ok, nok) {
      return isPast(this) ? refuse() : nok
    },
  }
}

/** Refuses a text once the parser has tried this construct `most` times in one tokenizer. Each paragraph, heading and cell has one. */
function limit(most: number): Construct {
  const counts = new WeakMap<Tokenizer, number>()
  return watch((tokenizer) => {
    const count = (counts.get(tokenizer) ?? 0) + 1
    counts.set(tokenizer, count)
    return count > most
  })
}

/** A run of stars is one token, but each star in it can pair, so this asks `construct` about each. */
function eachInRun({ tokenize, previous }: Construct): Construct {
  return {
    previous,
    tokenize(effects, ok, nok) {
      return (first) => {
        effects.enter('data')
        const next: typeof nok = (code) => {
          if (code !== first) return nok(code)
          tokenize.call(this, effects, ok, nok)
          effects.consume(code)
          return next
        }
        return next(first)
      }
    },
  }
}

const inlineMarks = limit(MAX_INLINE_MARKS)

function at(characters: string, constructs: Construct[]): Record<number, Construct[]> {
  return Object.fromEntries(Array.from(characters, (character) => [character.charCodeAt(0), constructs]))
}

/** Stops the parser as soon as a text is past a limit. It never sees what is in a code block. */
export const limits: Extension = {
  document: {
    ...at('>-+*0123456789[', [
      watch((tokenizer) => tokenizer.now().column > MAX_COLUMN),
      limit(MAX_OPENINGS),
    ]),
    // Tried once on each line, after its markers.
    null: [limit(MAX_LINES)],
  },
  flow: at('=-', [limit(MAX_UNDERLINES)]),
  text: { ...at('~![]`<&\\', [inlineMarks]), ...at('*_', [eachInRun(inlineMarks)]) },
}

export function checkDepth(node: Nodes, room: number = MAX_DEPTH): void {
  if (!room) refuse()
  if ('children' in node) for (const child of node.children) checkDepth(child, room - 1)
}
