import type { Highlighter } from 'turnline'
import type { Processor } from 'unified'
import { expect, it } from 'vitest'
import { createWriter } from '../../bench/answers.ts'
import { chunk } from '../support/mixtures.ts'
import { frames } from '../support/render.tsx'
import { stream } from './support.tsx'

const write = createWriter(5)
const shapes: Record<string, (size: number) => string> = {
  prose: (size) => write.mixed(size * 60),
  'a code block': (size) => write.code(size * 2),
  'a table': (size) => write.table(size),
  'a list': (size) => write.list(size),
  'a loose list': (size) => write.list(size).replaceAll('\n', '\n\n'),
  'a nested list': (size) => `- Findings\n${write.list(size, '  - ')}`,
  'a quote': (size) => write.quote(size * 60),
  'a block of HTML': (size) => `<svg>\n${write.list(size, '  <g>')}`,
  'one paragraph': (size) => write.paragraph(size * 60),
  'one line of code': (size) => write.codeLine(size * 60),
  'prose after a definition': (size) => `[a]: /x\n\n${write.mixed(size * 60)}`,
}

it.each(Object.keys(shapes))('parses a bounded number of characters per token of %s', (shape) => {
  const [short, long] = [40, 160].map((size) => {
    let parsed = 0
    function counting(this: Processor) {
      const { parser } = this
      this.parser = (source, file) => ((parsed += source.length), parser!(source, file))
    }
    const chunks = chunk(shapes[shape]!(size), [60])
    stream({ remarkPlugins: [counting] }).play(chunks)
    return parsed / chunks.length
  })
  expect(short).toBeGreaterThan(10)
  expect(long! / short!).toBeLessThan(1.4)
  expect(long).toBeLessThan(900)
})

it.each(Object.keys(shapes))('replaces no DOM node when the stream of %s ends', (shape) => {
  const view = stream({ highlighter: false })
  const text = `${shapes[shape]!(50)}\n`
  let nodes: Node[] = []
  const all = (node: Node): Node[] => [node, ...[...node.childNodes].flatMap(all)]
  const root = view.play(chunk(text, [90]), (root, sofar) => sofar === text && (nodes = all(root)))
  expect(nodes.length).toBeGreaterThan(3)
  expect(all(root).filter((node, index) => node !== nodes[index])).toEqual([])
})

it('does not render finished blocks, rows or items again', () => {
  const renders = new Map<string, number>()
  const counted = (Tag: 'p' | 'li' | 'td') =>
    function Counted({ children, node }: { children?: React.ReactNode; node?: object }) {
      const key = JSON.stringify(node, (name, value) => (name === 'position' ? undefined : value))
      if (key.includes('done')) renders.set(key, (renders.get(key) ?? 0) + 1)
      return <Tag>{children}</Tag>
    }
  const many = (line: (index: number) => string) =>
    Array.from({ length: 40 }, (_, index) => line(index)).join('')
  const text =
    many((n) => `Paragraph ${n} done\n\n`) +
    many((n) => `- Item ${n} done\n`) +
    '\n| a |\n|---|\n' +
    many((n) => `| Row ${n} done |\n`)
  stream({ components: { p: counted('p'), li: counted('li'), td: counted('td') } }).play(chunk(text, [7]))
  expect([renders.size, new Set(renders.values())]).toEqual([120, new Set([1])])
})

it('highlights a 600-line fence with a small multiple of its size', async () => {
  let work = 0
  const highlighter: Highlighter = () => (line) => (
    (work += line.length),
    { tokens: [{ text: line, kind: 'keyword' }] }
  )
  const view = stream({ highlighter })
  const text = write.code(600)
  view.show(text.slice(0, 20), true)
  await frames()
  const root = view.play(chunk(text, [20]))
  expect(root.querySelectorAll('[data-token]')).toHaveLength(600)
  expect(work / text.length).toBeLessThan(2.5)
})

it('starts over when the text is replaced rather than extended', () => {
  const view = stream()
  view.show('One\n\nTwo\n\nThree and more', true)
  expect(view.show('Uno\n\nTwo\n\nThree and more!', true).innerText).toBe('Uno\n\nTwo\n\nThree and more!')
})
