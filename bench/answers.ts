/** Generated answers. The same seed gives the same text, in Node and in the page. */

const WORDS = `the a of to and in that is for with cache request worker queue build module retry client server
value index query latency budget because when before after each every only still never reads writes keeps
returns checks drops sends waits holds small slow fresh stale shared local first second whole later`.split(
  /\s+/,
)

export function createWriter(seed: number) {
  const random = (below: number) => (seed = (seed * 48_271) % 2_147_483_647) % below
  const word = () => WORDS[random(WORDS.length)]!
  const words = (count: number) => Array.from({ length: count }, word).join(' ')
  const marks = [
    () => `**${words(2)}**`,
    () => `\`${word()}()\``,
    () => `*${word()}*`,
    () => `[${word()}](https://example.com/${word()})`,
  ]
  const sentence = () => {
    const text = `${words(4 + random(5))} ${random(2) ? marks[random(4)]!() : word()} ${words(3 + random(6))}.`
    return text[0]!.toUpperCase() + text.slice(1)
  }
  const repeat = (count: number, part: (index: number) => string, glue = '\n') =>
    Array.from({ length: count }, (_, index) => part(index)).join(glue)
  const paragraph = (sentences = 2 + random(4)) => repeat(sentences, sentence, ' ')
  const line = (index: number) =>
    [
      `function ${word()}${index}(${word()}) {`,
      `  const ${word()} = await ${word()}("${words(2)}", ${index})`,
      `  return ${word()} // ${words(3)}`,
      '}',
    ][index % 4]!
  const code = (lines: number) => `\`\`\`ts\n${repeat(lines, line)}\n\`\`\``
  const row = (index: number) =>
    `| ${word()} ${index} | ${words(4 + random(5))} | \`${word()}\` | ${random(900)} ms | ${words(2)} |`
  const table = (rows: number) =>
    `| Name | Notes | Call | Time | Owner |\n|---|---|---|--:|---|\n${repeat(rows, row)}`
  const list = (items: number, prefix = '- ') => repeat(items, () => prefix + sentence())
  const blocks = [
    () => `## ${words(3)}`,
    paragraph,
    () => list(3 + random(4)),
    paragraph,
    () => code(8 + 4 * random(4)),
    paragraph,
    () => table(3 + random(4)),
    () => `> ${sentence()}`,
  ]

  function fill(size: number, part: (index: number) => string, glue: string) {
    let text = part(0)
    for (let index = 1; text.length < size; index++) text += glue + part(index)
    return text
  }

  return {
    sentence,
    code,
    table,
    list,
    mixed: (size: number) => fill(size, (index) => blocks[index % blocks.length]!(), '\n\n'),
    paragraph: (size: number) => fill(size, sentence, ' '),
    quote: (size: number) => fill(size, () => `> ${paragraph()}`, '\n>\n'),
    codeLine: (size: number) => `\`\`\`json\n${fill(size, (index) => `{"${word()}":${index}}`, ',')}\n\`\`\``,
  }
}

export interface Message {
  readonly role: 'user' | 'assistant'
  readonly text: string
}

export const LAST_WORDS = 'That closes the history'

export function history(count: number): Message[] {
  const write = createWriter(11)
  return Array.from({ length: count }, (_, index) => {
    if (index % 2 === 0) return { role: 'user', text: write.sentence() }
    return {
      role: 'assistant',
      text: `${write.paragraph(200)}\n\n${write.list(2)}${index === count - 1 ? `\n\n${LAST_WORDS}` : ''}`,
    }
  })
}
