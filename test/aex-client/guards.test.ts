import { spawnSync } from 'node:child_process'
import * as entry from 'turnline/aex'
import { expect, it } from 'vitest'
import {
  called,
  custom,
  envelopes,
  errored,
  finished,
  parked,
  returned,
  said,
  started,
} from '../support/records.ts'
import { connect } from './support.ts'

const GUARDS = [
  'isRunStarted',
  'isRunFinished',
  'isRunError',
  'isRunTerminal',
  'isTextMessage',
  'isToolCallStart',
  'isToolCallResult',
  'isCustom',
  'isLog',
  'isRunSettled',
] as const

const cases = [
  [started(), 'isRunStarted'],
  [{ type: 'TURN_STARTED', data: {} }, 'isRunStarted'],
  [finished(), 'isRunFinished isRunTerminal'],
  [errored(), 'isRunError isRunTerminal'],
  [said('a'), 'isTextMessage'],
  [called('t'), 'isToolCallStart'],
  [returned('t'), 'isToolCallResult'],
  [parked('timed_out'), 'isCustom isRunSettled'],
  [custom('aex.run.settled'), 'isCustom isRunSettled'],
  [parked('awaiting_approval'), 'isCustom'],
  [{ type: 'LOG', channel: 'log', source: 'host', data: {} }, 'isLog'],
] as const

it('answers each guard the same as a method and as a function', async () => {
  const { server, aex } = await connect()
  const stored = envelopes(...cases.map(([payload]) => payload))
  const events = await aex.session(server.load(stored)).events().list()
  const expected = cases.map(([, guards]) => guards)
  expect(events.map((event) => GUARDS.filter((guard) => event[guard]()).join(' '))).toEqual(expected)
  expect(events.map((event) => GUARDS.filter((guard) => entry[guard](event)).join(' '))).toEqual(expected)
  expect(events.map((event) => event.isEventChannel())).toEqual(
    events.map((event) => event.isFromSource('agent')),
  )
  expect(
    events.filter((event) => entry.isFromSource(event, 'host') && !entry.isEventChannel(event)),
  ).toHaveLength(1)
  expect(events.flatMap((event) => event.toolCallId() ?? [])).toEqual(['t', 't'])
  expect(JSON.stringify(events)).toBe(JSON.stringify(stored))
})

it('narrows types', { timeout: 60_000 }, () => {
  const { stdout, status } = spawnSync('node_modules/.bin/tsc', ['-p', 'test/types'], { encoding: 'utf8' })
  expect([stdout, status]).toEqual(['', 0])
})
