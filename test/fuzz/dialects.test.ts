import * as fc from 'fast-check'
import { createElement } from 'react'
import { renderToString } from 'react-dom/server'
import { Timeline } from 'turnline'
import { agUi, toAgUiMessages } from 'turnline/ag-ui'
import { buildTimeline, createFold } from 'turnline/core'
import { toMarkdown } from 'turnline/inspector'
import { expect, it } from 'vitest'
import { BACKENDS, LOCALS } from './samples.ts'
import { NAMES, oddValue, pollution, runs, timeout } from './support.ts'

function fieldsOf(value: unknown): [owner: object, key: string][] {
  if (typeof value !== 'object' || !value) return []
  return Object.entries(value).flatMap(([key, inner]) => [[value, key], ...fieldsOf(inner)])
}

/** A session with records put in, moved and dropped, and with fields at any depth replaced or left out. */
function mutated(session: object[]) {
  const inserts = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom(...session, ...LOCALS)), {
    maxLength: 12,
  })
  const edits = fc.array(fc.tuple(fc.nat(), fc.option(oddValue, { nil: undefined })), {
    maxLength: 20,
    size: 'max',
  })
  return fc.tuple(inserts, edits, fc.constantFrom('a', ...NAMES)).map(([inserts, edits, id]) => {
    const list = [...session]
    for (const [at, dropped, record] of inserts) list.splice(at % (list.length + 1), dropped, record)
    const records: unknown[] = JSON.parse(JSON.stringify(list).replaceAll('"a"', `"${id}"`))
    const fields = fieldsOf(records)
    for (const [at, value] of edits) Object.defineProperty(...fields[at % fields.length]!, { value })
    return JSON.stringify(records)
  })
}

it.for(BACKENDS)(
  '$dialect.name: any records give a timeline that saves and renders',
  { timeout },
  async (backend) => {
    const { dialect, session, toMessages } = backend
    await fc.assert(
      fc.property(mutated(session({ old_text: 'a', new_text: 'b' })), (json) => {
        const records: unknown[] = JSON.parse(json)
        const timeline = buildTimeline(records, dialect)
        const fold = createFold(dialect)
        for (const record of records) {
          fold.add([record])
          fold.timeline()
        }
        expect(JSON.parse(JSON.stringify(fold.timeline()))).toEqual(JSON.parse(JSON.stringify(timeline)))
        renderToString(createElement(Timeline, { timeline }))
        toMarkdown(timeline)
        JSON.stringify(toMessages?.(records))
        expect(JSON.stringify(records)).toBe(json)
        expect(pollution()).toEqual([])
      }),
      runs(20),
    )
  },
)

it.for(BACKENDS)(
  '$dialect.name: a field that cannot be made text throws nowhere',
  ({ dialect, toMessages }) => {
    const odd = { toString: 1 }
    const records = [
      { type: odd },
      { type: 'turnline.result', v: 1, toolCallId: odd },
      { parts: [{ type: odd }] },
      {
        type: 'MESSAGES_SNAPSHOT',
        messages: [{ id: 'a', role: odd, toolCalls: [{ id: 'a', function: { arguments: odd } }] }],
      },
      { type: 'TOOL_CALL_ARGS', toolCallId: 'a', delta: 'a' },
    ]
    expect(() => [records.map((record) => dialect.recognizes(record)), toMessages?.(records)]).not.toThrow()
  },
)

it('no JSON Patch reaches a prototype', { timeout }, async () => {
  const path = fc
    .array(fc.constantFrom(...NAMES, 'a', 'b', '0', '-', '', '~1', '99999999999', 'polluted'), {
      maxLength: 3,
    })
    .map((keys) => keys.map((key) => `/${key}`).join(''))
  const op = fc.constantFrom('add', 'add', 'remove', 'replace', 'move', 'copy', 'test', 'constructor')
  const patch = fc.array(fc.record({ op, path, from: path, value: oddValue }), { minLength: 1, maxLength: 2 })
  await fc.assert(
    fc.property(fc.array(patch), (patches) => {
      const content = { a: [{}], b: { a: 1 } }
      const records = [
        { type: 'STATE_SNAPSHOT', snapshot: content },
        { type: 'ACTIVITY_SNAPSHOT', messageId: 'a', activityType: 'a', content },
        ...patches.flatMap((patch) => [
          { type: 'STATE_DELTA', delta: patch },
          { type: 'ACTIVITY_DELTA', messageId: 'a', activityType: 'a', patch },
        ]),
      ]
      const { state } = buildTimeline(records, agUi)
      JSON.stringify([state, toAgUiMessages(records)])
      for (const [owner, key] of fieldsOf({ state })) {
        expect([Object.prototype, Array.prototype]).toContain(Object.getPrototypeOf(owner))
        expect(Reflect.get(owner, key)).not.toBeTypeOf('function')
      }
      expect(content).toEqual({ a: [{}], b: { a: 1 } })
      expect(pollution()).toEqual([])
    }),
    runs(50),
  )
})
