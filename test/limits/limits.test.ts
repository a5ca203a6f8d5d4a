import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, it } from 'vitest'
import { createDocument } from '../../src/markdown/document.ts'
import { createPipeline, rawBlock } from '../../src/markdown/pipeline.ts'

const CAP_MS = 90_000
const pipeline = createPipeline({ idPrefix: '', footnotes: '', backToReference: '' })

it('refuses only what is past a limit, in a heap of 256 MB', { timeout: CAP_MS + 5000 }, async () => {
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ['--max-old-space-size=256', '--import=tsx', 'test/limits/pastLimits.ts'],
    { timeout: CAP_MS, killSignal: 'SIGKILL' },
  )
  const tooDeep = 'This record is nested over 200 deep.'
  expect(JSON.parse(stdout)).toEqual({
    longRecord: { records: 2, problems: 1, last: 'This record is over 50 million characters long.' },
    manyEscapes: { records: 3, problems: 0 },
    deepRecords: ['read', tooDeep, tooDeep],
    badLines: { records: 2, problems: 10_001, last: 'Further problems are not listed.' },
    brokenRecords: 2,
    endlessEvent: 'An event is over 50 million characters long.',
    largeFile: 'too-large',
    manyRecords: 'too-many-records',
    deepValues: [true, false].map((kept) => Array.from({ length: 4 }, () => ({ kept, rest: true }))),
    deepInput: false,
    deepeningState: 'A patch was not applied. It is too deep.',
    doublingState: 'A patch was not applied. It is too large.',
    doublingPatch: 'A patch was not applied. It is too large.',
    within: Array(3).fill('formatted'),
    past: Array(9).fill('plain'),
    longWord: 'no bare links',
  })
})

function counted() {
  const parsed = { length: 0 }
  const parse = (source: string) => {
    parsed.length += source.length
    return pipeline.parse(source)
  }
  return { parsed, read: createDocument({ ...pipeline, parse }) }
}

it('streams on as plain text past a limit, with no more parsing, until the text is replaced', () => {
  const { parsed, read } = counted()
  const text = '>'.repeat(500)
  read(text, true)
  expect(read(`${text} more`, true).children).toEqual([rawBlock(`${text} more`)])
  expect(parsed.length).toBe(text.length)
  expect(read('# Other', true).children).toMatchObject([{ tagName: 'h1' }])
})

it('parses a long block that cannot be cut a bounded number of times, and shows all of it at the end', () => {
  const { parsed, read } = counted()
  const text = '1'.repeat(40_000)
  for (let end = 20_100; end < text.length; end += 100) read(text.slice(0, end), true)
  expect(read(text, false).children).toMatchObject([{ children: [{ value: text }] }])
  expect(parsed.length).toBeLessThan(25 * text.length)
})
