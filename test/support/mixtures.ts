import * as fc from 'fast-check'

const FILLER = 'Plain words that go on for long enough to be worth setting aside once they are finished'
const GFM = [
  '| a | b |\n|---|:-:|\n' + `| ${FILLER} | *x* |\n| y \\| z |\n`.repeat(3),
  '- [x] done\n- [ ] open\n',
  'A note[^n] and ~~this~~ at www.example.com\n',
  '[^n]: The note\n\n    goes on\n',
  '```js\n' + `let a = "${FILLER}"\n\n`.repeat(3) + '```\n',
  `${FILLER}, **bold** and \`code\`. `.repeat(6),
  `${FILLER}\n`.repeat(5),
  `${FILLER}\n`,
]

const indent = (text: string, first: string, rest: string) => first + text.replace(/\n(?!$)/g, `\n${rest}`)

/** Documents made of the given examples, run together and nested in lists and quotes. */
export function mixtures(examples: string[]) {
  const gap = fc.constantFrom('', '', '\n', '\n', '\n', '\n\n')
  const leaf = fc.oneof(fc.constantFrom(...examples), fc.constantFrom(...GFM))
  const several = (part: fc.Arbitrary<string>) =>
    fc.array(fc.tuple(part, gap), { minLength: 1, maxLength: 4 }).map((parts) => parts.flat().join(''))
  const nest = (inner: fc.Arbitrary<string>) =>
    fc.oneof(
      leaf,
      several(inner).map((text) => indent(text, '> ', '> ')),
      fc
        .tuple(
          fc.constantFrom('- ', '* ', '7. ', '- [ ] '),
          fc.array(fc.oneof(inner, several(inner)), { minLength: 2, maxLength: 6 }),
        )
        .map(([marker, items]) =>
          items
            .map((item) => indent(item.replace(/\n?$/, '\n'), marker, marker === '7. ' ? '   ' : '  '))
            .join(''),
        ),
    )
  return fc
    .tuple(several(nest(nest(leaf))), fc.integer({ min: 0, max: 9 }))
    .map(([text, die]) => (die ? text : text.replaceAll('\n', '\r\n')).slice(0, 1200))
}

export const chunkSizes = fc.array(
  fc.oneof(fc.integer({ min: 1, max: 5 }), fc.integer({ min: 1, max: 90 })),
  { minLength: 1, maxLength: 12 },
)

export function chunk(text: string, sizes: number[]) {
  const chunks: string[] = []
  for (let at = 0; at < text.length; at += chunks.at(-1)!.length)
    chunks.push(text.slice(at, at + sizes[chunks.length % sizes.length]!))
  return chunks
}
