import { defaultAgent } from 'turnline/testing/server'
import { expect, it } from 'vitest'
import { aexSession, postNah, readFrames } from './support.ts'

it.each([
  ['Why is the checkout test flaky?', 'idle', 'completed', '## A missing `await`'],
  ['Compare our three caching options', 'idle', 'completed', '| **Redis** |'],
  ["Write a report on last week's errors", 'idle', 'completed', 'error-report.md'],
  ['Deploy the fix to staging', 'awaiting_approval', 'awaiting-approval', 'needs your approval'],
  ['Show me a turn that fails', 'failed', 'error', '@shop/money'],
  ['Hit the limit', 'failed', 'max-steps', 'out of steps'],
  ['Give a long answer', 'idle', 'completed', '## 8. Receipt'],
  ['Hi', 'idle', 'completed', 'good shape'],
  ['Where does this belong?', 'idle', 'completed', 'Three routes'],
])('plays "%s" on both wires', async (input, status, reason, excerpt) => {
  const aex = await aexSession([], { agent: defaultAgent })
  await aex.send(input)
  expect(await aex.record()).toMatchObject({ status })
  expect(aex.labels().join()).toContain(excerpt)
  const frames = await readFrames(postNah(aex.server, { input }))
  expect(frames.at(-1)).toMatchObject({ reason })
  expect(frames.flatMap(({ type, text }) => (type === 'text-delta' ? text : [])).join('')).toContain(excerpt)
})
