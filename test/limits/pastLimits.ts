// Run by limits.test.ts in a process of its own. It prints what became of each input.
import { createElement, type ReactElement } from 'react'
import { renderToString } from 'react-dom/server'
import { agUi } from 'turnline/ag-ui'
import { toUIMessages } from 'turnline/ai-sdk'
import { buildTimeline, createFold, createLogReader, readLog, readSse } from 'turnline/core'
import { ToolBody } from '../../src/components/tool/ToolBody.tsx'
import { toMarkdown } from '../../src/inspector/export.ts'
import { openLog } from '../../src/inspector/openLog.ts'
import { Markdown } from '../../src/markdown/Markdown.tsx'
import { BACKENDS } from '../fuzz/samples.ts'

const MILLION = 'x'.repeat(1e6)
const nested = (depth: number) => `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`
const html = (element: ReactElement) => renderToString(element)

function logWith(pieces: string[]) {
  const reader = createLogReader()
  for (const piece of ['{"first":1}\n', ...pieces, '\n{"last":1}\n']) reader.push(piece)
  const { records, problems } = reader.end()
  return { records: records.length, problems: problems.length, last: problems.at(-1)?.message }
}

async function endlessEvent() {
  const piece = new TextEncoder().encode(`data: ${MILLION}\n`)
  let cancel = () => {}
  const cancelled = new Promise<void>((resolve) => (cancel = resolve))
  const body = new ReadableStream({ pull: (stream) => stream.enqueue(piece), cancel })
  const batches = readSse(new Response(body, { headers: { 'content-type': 'text/event-stream' } }))
  return batches.next().catch((error: Error) => cancelled.then(() => error.message))
}

function deepValues(depth: number) {
  return BACKENDS.map(({ dialect, session }) => {
    const fold = createFold(dialect)
    // The last to come is the first in order, so everything is folded again and compared.
    const records = session(JSON.parse(nested(depth)))
    for (const batch of [records.slice(1), records.slice(0, 1)]) {
      fold.add(batch)
      fold.timeline()
    }
    const timeline = structuredClone(fold.timeline())
    for (const call of timeline.items) if (call.kind === 'tool') html(createElement(ToolBody, { call }))
    const kept = JSON.stringify(timeline).includes(nested(depth))
    return { kept, rest: toMarkdown(timeline).includes('The end') }
  })
}

function patched(count: number, operation: (index: number) => object[]) {
  const deltas = Array.from({ length: count }, (_, index) => ({
    type: 'STATE_DELTA',
    delta: operation(index),
  }))
  const { diagnostics } = buildTimeline([{ type: 'RUN_STARTED', threadId: 't', runId: 'r' }, ...deltas], agUi)
  return diagnostics[0]?.message
}

function shown(text: string) {
  const markup = html(
    createElement(Markdown, { text: `**Bold** www.example.com\n\n${text}`, highlighter: false }),
  )
  return markup.includes('**Bold**') ? 'plain' : markup.includes('<a ') ? 'formatted' : 'no bare links'
}

const open = (file: File) => openLog(file, new AbortController().signal, () => {})
const call = { toolCallId: 'a', toolName: 'f' }
const copy = (index: number) => ({ op: 'copy', from: '', path: `/${index}` })

console.log(
  JSON.stringify({
    longRecord: logWith(['{"a":"', ...Array<string>(51).fill(MILLION), '"}']),
    manyEscapes: logWith(['{ "a":"', '\\n'.repeat(1e7), '"}']),
    deepRecords: [200, 201, 100_000].map((depth) => readLog(nested(depth)).problems[0]?.message ?? 'read'),
    badLines: logWith(['x\n'.repeat(20_000)]),
    brokenRecords: logWith([',{\n'.repeat(100_000)]).records,
    endlessEvent: await endlessEvent(),
    largeFile: await open(Object.defineProperty(new File([], 'log'), 'size', { value: 250_000_001 })),
    manyRecords: await open(new File([`{"events":[${'{},'.repeat(1_000_000)}{}]}\n`], 'log')),
    deepValues: [190, 100_000].map(deepValues),
    deepInput: JSON.stringify(
      toUIMessages([
        { ...call, type: 'tool-input-start' },
        { ...call, type: 'tool-input-delta', inputTextDelta: '['.repeat(10_000) },
      ]),
    ).includes('"input":'),
    deepeningState: patched(300, (index) => [{ op: 'add', path: '/a'.repeat(index + 1), value: {} }]),
    doublingState: patched(60, (index) => [copy(index)]),
    doublingPatch: patched(1, () => [
      ...Array.from({ length: 60 }, (_, at) => copy(at)),
      { op: 'test', path: '', value: 1 },
    ]),
    within: [
      '> '.repeat(90) + 'a',
      '*a* '.repeat(900),
      `\`\`\`\n${'[*-\n'.repeat(2100)}${'x'.repeat(5000)}`,
    ].map(shown),
    past: [
      '> '.repeat(101),
      '>'.repeat(1e5),
      '- '.repeat(5000) + 'a',
      `${'*'.repeat(300)}a${'*'.repeat(300)}`,
      `${'*'.repeat(1e5)}a${'*'.repeat(1e5)}`,
      '[a]('.repeat(1e5),
      'a\n=\n'.repeat(1100),
      'a\n'.repeat(11_000),
      '> a\n\n'.repeat(3100),
    ].map(shown),
    longWord: shown(`http://example.com/${'.'.repeat(1e5)}a`),
  }),
)
