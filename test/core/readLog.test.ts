import * as fc from 'fast-check'
import { createLogReader, readLog } from 'turnline/core'
import { describe, expect, it } from 'vitest'
import { called, envelopes, parked, said } from '../support/records.ts'

const records = envelopes(
  said('Braces } ] and "quotes" \\ \n{ 🙂'),
  called('t', 'bash', { list: [{ events: [1] }, {}] }),
  parked(),
)
const [a, b, c] = records.map((record) => JSON.stringify(record))
const pretty = records.map((record) => JSON.stringify(record, null, 2))

const forms = {
  'JSON Lines': `${a}\n${b}\n${c}\n`,
  'JSON Lines with no last newline, and blank lines': `\n${a}\n\n  \n${b}\n${c}`,
  'objects with nothing between them': `${a}${b}${c}`,
  'pretty-printed objects': pretty.join('\n'),
  'an array': JSON.stringify(records),
  'a pretty array': JSON.stringify(records, null, '\t'),
  'an array of lines': `[\n${a},\n${b},\n${c}\n]\n`,
  'a page': JSON.stringify({ events: records, nextCursor: null }),
  'a pretty page': JSON.stringify({ ok: true, events: records, nextCursor: '}' }, null, 2),
  'two pages': `{"events":[${a},${b}],"nextCursor":2}\n{"events":[${c}]}\n`,
  'an SSE stream': `: hello\n\nid: 1\nevent: x\ndata: ${a}\n\ndata:${b}\n\n${pretty[2]!.replace(/^/gm, 'data: ')}\n\ndata: [DONE]`,
  'JSON Lines in a code fence': `\`\`\`jsonl\n${a}\n${b}\n${c}\n\`\`\`\n`,
  'an array in a code fence': `~~~\n${JSON.stringify(records, null, 2)}\n~~~`,
  'a terminal’s output': `$ aex tail s --json\n[info] connected\n${a}\n${b}\n${c}\n`,
}

describe.each(Object.entries(forms))('%s', (_, text) => {
  it.each([text, `\uFEFF${text}`, text.replaceAll('\n', '\r\n')])('reads like a clean file (%#)', (saved) => {
    expect(readLog(saved)).toEqual({ records, problems: [] })
  })

  it('reads the same in pieces of any size', () => {
    for (const size of [1, 2, 7, 64]) {
      const reader = createLogReader()
      for (let at = 0; at < text.length; at += size) reader.push(text.slice(at, at + size))
      expect(reader.end()).toEqual({ records, problems: [] })
    }
  })
})

it.each([
  ['a cut-off last line', `${a}\n${b}\n${c!.slice(0, 30)}`, [0, 1], [3]],
  ['a line cut inside a string', `${a}\n${b!.slice(0, 20)}\n${c}`, [0, 2], [2]],
  ['a line cut between values', `${a}\n{"data":\n${c}`, [0, 2], [2]],
  ['a cut-off first line', `${a!.slice(30)}\n${b}`, [1], [1]],
  ['bad lines', `${a}\noops\n42\n{"a":nope}\n${c}`, [0, 2], [2, 3, 4]],
  [
    'a cut pretty object',
    `${pretty[0]}\n${pretty[1]!.slice(0, 60)}\n${pretty[2]}`,
    [0, 2],
    [pretty[0]!.split('\n').length + 1],
  ],
  ['a cut-off array', `[${a},\n${b},\n${c!.slice(0, 30)}`, [0, 1], [3]],
  ['an array with a stray value', `[${a},\nnull,\n${c}]`, [0, 2], [2]],
  ['a page with a stray value', `{"events":[${a},null,${c}]}\n`, [0, 2], [1]],
  ['a bad SSE event', `data: ${a}\n\ndata: {oops\n\ndata: ${c}\n\n`, [0, 2], [3]],
  ['a file that is no log', 'name,total\nplum,3\n', [], [1]],
  ['an empty file', '', [], []],
])('reports %s by line, and opens the rest', (_, text, kept, bad) => {
  const log = readLog(text)
  expect(log.records).toEqual(kept.map((index) => records[index]))
  expect(log.problems.map(({ line }) => line)).toEqual(bad)
})

it.each([
  ['{"cost": NaN}', 'This is not valid JSON: NaN and Infinity are not JSON numbers.'],
  ['{"cost": -Infinity}', 'This is not valid JSON: NaN and Infinity are not JSON numbers.'],
  ['{"text": "it\'s \\"NaN\\" // no",}', 'This is not valid JSON: it has a comma before a closing bracket.'],
  ["{'type': 'CUSTOM'}", 'This is not valid JSON: text must be in straight double quotes.'],
  ['{“type”: “CUSTOM”}', 'This is not valid JSON: text must be in straight double quotes.'],
  ['{"delta": True}', 'This is not valid JSON: the only bare words in JSON are true, false and null.'],
  ['{type: "CUSTOM"}', 'This is not valid JSON: a key must be in double quotes.'],
  ['{"turn": 1 /* it\'s the first */}', 'This is not valid JSON: it has a comment.'],
  ['{"turn":\u00A01}', 'This is not valid JSON: it has a no-break space in place of a space.'],
  ['{"turn" 1}', 'This is not valid JSON.'],
  ['data: [1]\n', 'This is not a JSON object.'],
])('says what is wrong with %s', (bad, message) => {
  expect(readLog(`${a}\n${bad}\n${c}\n`)).toEqual({
    records: [records[0], records[2]],
    problems: [{ line: 2, message }],
  })
})

it('says what a log must be when a file has no records, as one saved as UTF-16 has none', () => {
  const text = new TextDecoder().decode(Buffer.from(`\uFEFF${a}\r\n${b}\r\n`, 'utf16le'))
  expect(readLog(text)).toEqual({
    records: [],
    problems: [
      { line: 1, message: expect.stringMatching(/^No JSON records were found\..*saved as UTF-8\.$/) },
    ],
  })
})

it('reads any damaged text the same whole and in pieces', async () => {
  const piece = fc.constantFrom(
    a!,
    pretty[2]!,
    '\n',
    '\n',
    '{',
    '}',
    '[',
    ']',
    '"',
    ',',
    'data: ',
    '{"events":[',
    'x',
    ' ',
  )
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 14 }), (pieces) => {
      const reader = createLogReader()
      for (const text of pieces) reader.push(text)
      expect(reader.end()).toEqual(readLog(pieces.join('')))
    }),
    { seed: 7, numRuns: 3000 },
  )
})
