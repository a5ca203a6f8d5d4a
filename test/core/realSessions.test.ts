import { aex } from 'turnline/aex'
import { buildTimeline, readLog } from 'turnline/core'
import { expect, it } from 'vitest'
import { dataFolder, readData, realSessions, withoutData } from '../support/data.ts'

it.for(realSessions)('gives exactly the counts of %s', (name, { skip }) => {
  skip(!dataFolder, withoutData)
  const { records, problems } = readLog(readData(`sessions/${name}.jsonl`))
  const { items, turns, diagnostics } = buildTimeline(records, aex)
  const texts = items
    .filter((item) => item.kind === 'text' && !item.streaming)
    .map((item) => ('text' in item ? item.text : ''))
  const statuses = items.flatMap((item) => (item.kind === 'tool' ? item.status : []))
  const count = (...wanted: string[]) => statuses.filter((status) => wanted.includes(status)).length
  const expected = JSON.parse(readData(`sessions/${name}.expected.json`))
  expect({
    turns: turns.length,
    assistantTextMessages: texts.length,
    toolCalls: statuses.length,
    answered: count('succeeded', 'failed'),
    failed: count('failed'),
    unanswered: count('interrupted'),
    cancelledTurns: turns.filter((turn) => turn.outcome === 'cancelled').length,
    failedTurns: turns.filter((turn) => turn.outcome === 'failed').length,
    assistantTextChars: texts.join('').length,
  }).toEqual(expected)
  expect([problems, count('running')]).toEqual([[], 0])
  expect(diagnostics.map(({ code }) => code)).toEqual(Array(expected.unanswered).fill('unanswered-call'))
})
