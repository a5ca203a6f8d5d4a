// A browser takes a negative delay for zero. Node does too, but prints a warning.
import { expect, it, onTestFinished, vi } from 'vitest'
import { sleep } from '../../src/net/retry.ts'
import { called, pass, returned, scripted, start } from '../ai-sdk/support.ts'

function watchNegativeDelays() {
  const spy = vi.spyOn(globalThis, 'setTimeout')
  onTestFinished(() => spy.mockRestore())
  return () => spy.mock.calls.map(([, ms = 0]) => ms).filter((ms) => ms < 0)
}

it('sets no negative timer to sleep until a time that has passed', async () => {
  const negativeDelays = watchNegativeDelays()
  await sleep(-1)
  expect(negativeDelays()).toEqual([])
})

it('sets no negative timer for a save that is due at once', async () => {
  const { tab, last, saves } = scripted({}, 'records')
  const negativeDelays = watchNegativeDelays()
  await (await tab()).say('Go')
  await last().write(start())
  await pass(1000)
  const before = saves.length
  await last().write(called('a'), returned('a'))
  await pass()
  expect(saves.length).toBeGreaterThan(before)
  expect(negativeDelays()).toEqual([])
})
