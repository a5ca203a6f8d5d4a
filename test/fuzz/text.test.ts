import * as fc from 'fast-check'
import { createElement } from 'react'
import { renderToString } from 'react-dom/server'
import { Markdown } from 'turnline'
import { createLogReader, readLog } from 'turnline/core'
import { expect, it } from 'vitest'
import { createDocument } from '../../src/markdown/document.ts'
import { createRenderer } from '../../src/markdown/elements.ts'
import { createPipeline } from '../../src/markdown/pipeline.ts'
import { chunk, chunkSizes } from '../support/mixtures.ts'
import { NAMES, pollution, runs, timeout } from './support.ts'

const soup = (...pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 40, size: 'max' }).map((all) => all.join(''))

it(
  'reads any text as a log, alike in pieces, and keeps a good record that comes first',
  { timeout },
  async () => {
    const text = soup(
      ...'{}[]",:\\ \n\n\r\t1\uFEFF\uD800'.split(''),
      '{"a":1}',
      '{"events":[',
      '"events"',
      'data: ',
      '[DONE]',
      '{\n  "a": [\n',
      '{"__proto__":{"polluted":1}}',
      'null',
    )
    await fc.assert(
      fc.property(text, chunkSizes, (junk, sizes) => {
        const log = `{"first":1}\n${junk}`
        const whole = readLog(log)
        const reader = createLogReader()
        for (const piece of chunk(log, sizes)) reader.push(piece)
        expect(reader.end().records).toEqual(whole.records)
        expect(whole.records[0]).toEqual({ first: 1 })
      }),
      runs(500),
    )
    expect(pollution()).toEqual([])
  },
)

it('streams any text as Markdown, and ends as one pass does', { timeout }, async () => {
  const text = soup(
    ...'*_~`[]()<>|\\&!#-:\t\r\0\uFDD0\uD83D'.split(''),
    ...'\n,\n,\n\n, ,    ,**,~~,```,> ,- ,1. ,- [ ] ,|-|\n,](,]: ,[^,<div>,www.a.b,\uFDD00\uFDD1'.split(','),
    ...NAMES.slice(0, 2).flatMap((name) => [`[${name}]`, `[^${name}]`, `\n\`\`\`${name}\n`, `&${name};`]),
    'word',
    'Plain words that go on for long enough to be set aside. '.repeat(4),
  )
  const pipeline = createPipeline({ idPrefix: '', footnotes: '', backToReference: '' })
  await fc.assert(
    fc.property(text, chunkSizes, (text, sizes) => {
      const [read, render] = [createDocument(pipeline), createRenderer({})]
      let shown = ''
      for (const piece of chunk(
        text,
        sizes.map((size) => size * 3),
      ))
        void render(read((shown += piece), true))
      expect(renderToString(render(read(text, false)))).toBe(
        renderToString(createRenderer({})(createDocument(pipeline)(text, false))),
      )
      renderToString(createElement(Markdown, { text, streaming: true, fences: {} }))
    }),
    runs(30),
  )
  expect(pollution()).toEqual([])
})
