import type { Root as Hast, RootContent } from 'hast'
import type { Nodes } from 'mdast'
import { type Extend, findExtension } from './extend.ts'
import { createMark, fill, type Hole, MARK_START, solve } from './holes.ts'
import { type Pipeline, rawBlock } from './pipeline.ts'
import { repair } from './repair.ts'
import { countFinished, type Cut, findCut } from './splitter.ts'

/** Gives the tree of a growing text. Finished nodes keep their identity from one call to the next. */
export type ReadDocument = (text: string, streaming: boolean) => Hast

interface Elision extends Hole {
  readonly standIn: string
  /** The source that was cut, kept where the cut may have to be undone. */
  readonly original?: string
}

/** Each cut costs a parse, so a long backlog is worked off over several frames. */
const CUTS_PER_READ = 3
/** Up to this much text may be shown without a parse, which bounds the cost of the parse that catches up. */
const MOST_UNPARSED = 1000
/** A longer working source is parsed again only for each 5% that it grows, so that all the parsing stays linear. */
const LONG_SOURCE = 20_000

/** Gives the reader of one growing text. A text that is past one of the parser's limits is shown as plain text. */
export function createDocument(pipeline: Pipeline): ReadDocument {
  let read = createReader(pipeline)
  let refused: string | undefined
  return (text, streaming) => {
    try {
      if (refused === undefined || !text.startsWith(refused)) return read(text, streaming)
    } catch (error) {
      if (!(error instanceof RangeError)) throw error
      refused = text
      read = createReader(pipeline)
    }
    return { type: 'root', children: [rawBlock(text)] }
  }
}

/**
 * Keeps a short working source: the text with each finished stretch swapped for a one-line stand-in. Only that
 * is parsed. The stretch's nodes are kept, and put back where the stand-in renders.
 */
function createReader(pipeline: Pipeline): ReadDocument {
  const holes = new Map<string, Elision>()
  let seen = ''
  let source = ''
  /** The nodes of the blocks before `source`. */
  let finished: RootContent[] = []
  let marks = 0
  let hasDefinitions = false
  let risky = false
  /** After a cut that changed the output and was refused, the source must grow to this length before the next try. */
  let retryAt = 0
  /** The last parsed tree, if text can be added to it as it is, and the length of the text that it shows. */
  let tip: { readonly extend: Extend; readonly root: Hast; readonly length: number } | undefined
  /** The last parsed tree, while the source is long, and the length at which the next parse is due. */
  let held: { readonly root: Hast; readonly until: number } | undefined

  function restart(): void {
    source = seen
    finished = []
    holes.clear()
    risky = false
  }

  /** Puts the cut nodes back. `undefined` when a stand-in no longer renders as it did, as when a list has become loose. */
  function restore(root: Hast): Hast | undefined {
    const filled: string[] = []
    const children = holes.size ? fill(root.children, holes, filled) : root.children
    if (filled.length !== holes.size || new Set(filled).size !== holes.size) return undefined
    return { type: 'root', children: finished.concat(children) }
  }

  /** Moves finished blocks out of the source. In the tree, each block is one node and a line break. */
  function setAside(root: Hast, { blocks, end }: { blocks: number; end: number }): void {
    const absorbed: string[] = []
    finished = finished.concat(fill(root.children.slice(0, 2 * blocks), holes, absorbed))
    for (const mark of absorbed) holes.delete(mark)
    source = source.slice(end)
  }

  function expand(text: string): string {
    for (const [mark, { standIn, original }] of holes) {
      if (original === undefined || !text.includes(standIn)) continue
      text = text.replace(standIn, () => original)
      holes.delete(mark)
    }
    return text
  }

  /** Makes a cut, if the shorter source with the cut nodes put back gives exactly `root`. */
  function elide(cut: Cut, root: Hast): { root: Hast; next: Cut | undefined } | undefined {
    const mark = createMark(marks)
    marks += 1
    const standIn = cut.standIn(mark)
    const shorter = source.slice(0, cut.start) + standIn + source.slice(cut.end)
    const tree = pipeline.parse(shorter)
    const next = findCut(tree, shorter, hasDefinitions)
    const pattern = pipeline.transform(tree, shorter)
    const hole = solve(pattern, root, mark, cut.tag)
    if (!hole) return undefined
    const absorbed: string[] = []
    const nodes = fill(hole.nodes, holes, absorbed)
    const original = cut.topLevel ? undefined : expand(source.slice(cut.start, cut.end))
    for (const old of absorbed) holes.delete(old)
    holes.set(mark, { nodes, shell: hole.shell, standIn, original })
    source = shorter
    risky ||= Boolean(cut.risky)
    return { root: pattern, next }
  }

  function read(streaming: boolean): Hast {
    const tree = pipeline.parse(source)
    if (!hasDefinitions && source.includes(']:') && defines(tree)) {
      // Any bracket that was cut away may now be a link.
      hasDefinitions = true
      restart()
      return read(streaming)
    }
    const repaired = streaming ? repair(tree, source) : source
    const mended =
      repaired === source ? undefined : restore(pipeline.transform(pipeline.parse(repaired), repaired))
    const simple = streaming && !hasDefinitions && !pipeline.custom
    const done = simple ? countFinished(tree, source) : undefined
    let cut =
      streaming && !done && source.length >= retryAt ? findCut(tree, source, hasDefinitions) : undefined
    // Leaving the cut for a later frame, when the source needs no repair, saves a parse.
    if (mended && !(cut && source.length > MOST_UNPARSED) && !done) return mended

    const extend = simple && !mended && findExtension(tree, source)
    let root = pipeline.transform(tree, source)
    const whole = restore(root)
    if (!whole) {
      const before = holes.size
      source = expand(source)
      if (holes.size === before) restart()
      return read(streaming)
    }
    if (done) setAside(root, done)
    for (let count = 0; cut && count < CUTS_PER_READ; count++) {
      const elided = elide(cut, root)
      retryAt = elided ? 0 : source.length * 1.25
      root = elided?.root ?? root
      cut = elided?.next
    }
    if (extend) tip = { extend, root: whole, length: seen.length }
    return mended ?? whole
  }

  return (text, streaming) => {
    const added = text.slice(seen.length)
    const grew = text.length >= seen.length && text.slice(0, seen.length) === seen
    seen = text
    source += added
    const unparsed = tip && grew && streaming ? text.slice(tip.length) : ''
    const forged = (grew ? added : text).includes(MARK_START)
    const extended = unparsed && unparsed.length < MOST_UNPARSED && !forged && tip?.extend(tip.root, unparsed)
    if (extended) return extended
    if (held && grew && streaming && !forged && source.length < held.until) return held.root
    tip = undefined
    if (forged || !grew) retryAt = forged ? Infinity : 0
    if (forged || !grew || (!streaming && (risky || pipeline.custom))) restart()
    const root = read(streaming)
    held = !tip && source.length > LONG_SOURCE ? { root, until: source.length * 1.05 } : undefined
    return root
  }
}

function defines(node: Nodes): boolean {
  return (
    node.type === 'definition' ||
    node.type === 'footnoteDefinition' ||
    ('children' in node && node.children.some(defines))
  )
}
