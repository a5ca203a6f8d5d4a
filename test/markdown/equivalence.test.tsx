import * as fc from 'fast-check'
import ReactMarkdown, { type Options } from 'react-markdown'
import rehypeSlug from 'rehype-slug'
import remarkBreaks from 'remark-breaks'
import remarkCjkFriendly from 'remark-cjk-friendly/parseOnly'
import remarkGfm from 'remark-gfm'
import remarkMath from 'remark-math'
import { expect, it, onTestFinished, vi } from 'vitest'
import { commands } from 'vitest/browser'
import { chunk, chunkSizes, mixtures } from '../support/mixtures.ts'
import { render } from '../support/render.tsx'
import { stream } from './support.tsx'

const [examples, answers] = await Promise.all([commands.specExamples(), commands.realAnswers()])
// The kit's own wrappers are left out on both sides. An image is not loaded on either.
const components: Options['components'] = {
  a: ({ node: _, href, ...rest }) => <a data-href={href} {...rest} />,
  img: ({ src, alt }) => <i data-src={src} data-alt={alt} />,
  input: 'input',
  pre: 'pre',
  table: 'table',
  td: 'td',
  th: 'th',
}

type Tree = { type: string; value?: string; children?: Tree[] }
const cellBreaks = () =>
  function visit(node: Tree, inCell?: unknown) {
    if (inCell === true && /^<br\s*\/?>$/i.test(node.value ?? '') && node.type === 'html') node.type = 'break'
    node.children?.forEach((child) => visit(child, inCell === true || node.type === 'tableCell'))
  }

/** Says how a streamed text's HTML differs from one plain react-markdown pass. React reports invalid nesting. */
function compare({
  remarkPlugins = [],
  rehypePlugins = [],
}: Pick<Options, 'remarkPlugins' | 'rehypePlugins'> = {}) {
  const warnings = vi.spyOn(console, 'error')
  onTestFinished(() => warnings.mockRestore())
  const ours = stream({
    components: components!,
    remarkPlugins: remarkPlugins!,
    rehypePlugins: rehypePlugins!,
  })
  const plain = render(null)
  const remarkRehypeOptions = {
    footnoteLabelProperties: { className: ['tl-hidden'] },
    footnoteBackLabel: (index: number) => `Back to reference ${index + 1}`,
  }
  // React updates attributes in place, so their order can differ.
  const html = (node: Node): string =>
    node instanceof Element && node.className === 'tl-raw'
      ? inner(node)
      : node instanceof Element
        ? `<${node.localName}${[...node.attributes]
            .filter(({ name, value }) => value || !['class', 'style'].includes(name))
            .map(({ name, value }) => ` ${name}="${value}"`)
            .sort()
            .join('')}>${inner(node)}</>`
        : node.textContent!.replaceAll('<', '&lt;')
  const inner = (node: Element) =>
    [...node.childNodes]
      .map(html)
      .join('')
      .replace(/tl_r_\w+_|user-content-/g, '')
      .replaceAll(' checked=""', '')
  const ticks = (root: Element) => [...root.querySelectorAll('input')].map((box) => box.checked)

  return (chunks: string[]) => {
    const text = chunks.join('')
    ours.rerender(null)
    const root = ours.play(chunks)
    plain.rerender(
      <ReactMarkdown
        key={text}
        {...{ components, rehypePlugins, remarkRehypeOptions }}
        remarkPlugins={[
          [remarkGfm, { singleTilde: false }],
          remarkCjkFriendly,
          remarkBreaks,
          cellBreaks,
          ...remarkPlugins!,
        ]}
      >
        {text}
      </ReactMarkdown>,
    )
    expect([[...root.children].map(inner).join(''), ticks(root)], text).toEqual([
      inner(plain.container),
      ticks(plain.container),
    ])
    expect(warnings.mock.calls).toEqual([])
  }
}

it('streams every CommonMark example to what one pass gives', { timeout: 90_000 }, async () => {
  const check = compare()
  const sizes = await fc.sample(fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 3 }), {
    seed: 1,
    numRuns: examples.length,
  })
  examples.forEach((example, index) => check(chunk(example, sizes[index]!)))
  expect(examples.length).toBeGreaterThan(650)
})

it('does so for mixtures of them, nested in lists and quotes', { timeout: 90_000 }, async () => {
  const check = compare()
  await fc.assert(
    fc.property(mixtures(examples), chunkSizes, (text, sizes) => check(chunk(text, sizes))),
    { seed: 2, numRuns: 60, endOnFailure: true },
  )
})

it('does so for real answers at their real delta boundaries', { timeout: 180_000 }, ({ skip }) => {
  skip(!answers.length, 'TURNLINE_DATA does not name a folder of real answers')
  answers.forEach(compare())
})

const words = 'Plain words that go on for long enough to be worth setting aside. '

it.each([
  ['a list that turns loose late', `- ${words}\n`.repeat(8) + '\n- last\n'],
  ['a list that is loose only early', `1. a\n\n${`1. ${words}\n`.repeat(8)}`],
  ['emphasis across a long paragraph', `Start ${words.repeat(2)}*open ${words.repeat(12)}close* end`],
  [
    'a block that ends inside the next line',
    `> * ${words}\n>\n>   ${words.repeat(3)}\n>   \n> >  -    one\n> > \n`,
  ],
  ['indented code after an empty item', '  7. \n         \n         foo\n         \n'],
  ['a long paragraph that becomes a heading', `${words.repeat(12)}\n===\n`],
  [
    'definitions after their use',
    `See [a] and[^n].\n\n${`${words}\n\n`.repeat(3)}[a]: /x\n[^n]: Note\n\n${words}\n\nAgain [a] and[^n].`,
  ],
  ['the characters that mark a stand-in', `\uFDD00\uFDD1\n\n# \uFDD01\uFDD1\n\n${words}\n\n${words}`],
])('does so for %s', (_, text) => {
  for (const size of [1, 40]) compare()(chunk(text, [size]))
})

it('does so with plugins that span blank lines or look at the whole document', () => {
  const text = `# Same\n\n$$\na\n\n- b\n\nc\n$$\n\n${words}\n\n# Same\n\nInline $x$ math`
  compare({ remarkPlugins: [remarkMath], rehypePlugins: [rehypeSlug] })(chunk(text, [2]))
  stream({ remarkPlugins: [remarkMath] }).play(text, (root) => expect(root.querySelector('li')).toBeNull())
})
