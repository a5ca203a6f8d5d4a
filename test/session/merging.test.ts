// Copies of a session that went separate ways, on devices that share nothing but the app's store.
import * as fc from 'fast-check'
import { describe, expect, it, onTestFinished } from 'vitest'
import { renamingWire, startAgent, type Wire, WIRES } from '../versions/support.ts'

type Agent = Awaited<ReturnType<typeof startAgent>>
type Device = Awaited<ReturnType<Agent['open']>>

async function setUp(wire: Wire, settings: Partial<Agent> = {}) {
  const agent = Object.assign(await startAgent(wire), { checksRevision: true }, settings)
  onTestFinished(agent.close)
  async function open() {
    const device = await agent.open()
    onTestFinished(device.close)
    return device
  }
  return { agent, open }
}

const saved = (device: Device) =>
  expect.poll(() => device.getState().unsaved, { interval: 2 }).toBeUndefined()

async function ask(device: Device, text: string) {
  await device.ask(text)
  if (!device.device.isCutOff) await saved(device)
}

const promptsOf = (lines: string[] = []) =>
  lines.filter((line) => line.startsWith('user')).map((line) => line.slice(6))

describe.each([...WIRES, renamingWire])('on $name', (wire) => {
  it('makes versions of turns that two devices added to the same one', async () => {
    // A retry would catch the laptop up before it sends.
    const { agent, open } = await setUp(wire, { retry: { baseDelayMs: 1e9, maxDelayMs: 1e9 } })
    const laptop = await open()
    await ask(laptop, 'One')
    const phone = await open()
    laptop.device.isCutOff = true
    await ask(laptop, 'Laptop')
    await ask(phone, 'Phone')
    laptop.device.isCutOff = false
    await ask(laptop, 'More')
    expect(promptsOf(agent.lastRequest())).toEqual(['One', 'Laptop', 'More'])
    const fresh = await open()
    expect([fresh.lines(), fresh.versions()]).toEqual([laptop.lines(), [undefined, '2/2', undefined]])
    await fresh.show(1, 0)
    expect(fresh.lines()).toEqual(['user: One', 'text: answer 1', 'user: Phone', 'text: answer 3'])
  })

  it.each([true, false])(
    'keeps both of two runs at the same moment (revision checked: %s)',
    async (checksRevision) => {
      const { agent, open } = await setUp(wire, { checksRevision })
      const [laptop, phone] = [await open(), await open()]
      await Promise.all([ask(laptop, 'Laptop'), ask(phone, 'Phone')])
      expect(JSON.stringify(agent.stored?.records)).toMatch(
        /(?=.*Laptop)(?=.*Phone)(?=.*answer 1)(?=.*answer 2)/,
      )
    },
  )

  it('shows a run of another device as running, and then as it ended', async () => {
    const { agent, open } = await setUp(wire)
    const laptop = await open()
    agent.next = 'partial'
    laptop.send('One')
    await expect.poll(() => promptsOf(agent.storedLines())).toEqual(['One'])
    const phone = await open()
    expect(phone.timeline().turns).toMatchObject([{ outcome: 'running' }])
    await expect(phone.cancel()).rejects.toMatchObject({ code: 'other_device' })
    await laptop.cancel()
    await expect.poll(() => phone.timeline().turns).toMatchObject([{ outcome: 'cancelled' }])
    expect(phone.lines()).toEqual(laptop.lines())
  })

  it('does not save a chat again that was deleted elsewhere', async () => {
    const { agent, open } = await setUp(wire, { checksRevision: false })
    await ask(await open(), 'One')
    const stale = await open()
    agent.stored = undefined
    await stale.ask('Two')
    expect([agent.stored, agent.requests.length, stale.timeline().status]).toEqual([undefined, 1, 'deleted'])
    expect(stale.timeline().pending).toMatchObject([{ text: 'Two', phase: 'failed' }])
  })

  it('loses no turn and brings back none that was erased, whatever three devices do', async () => {
    const step = fc.record({
      device: fc.nat(2),
      action: fc.constantFrom('ask', 'ask', 'ask', 'edit', 'switch', 'erase', 'cut off'),
      turn: fc.nat(5),
    })
    const plans = await fc.sample(fc.array(step, { minLength: 14, maxLength: 14 }), { seed: 13, numRuns: 6 })
    await Promise.all(plans.map((plan) => play(wire, plan)))
  })
})

/** A device may find, as it catches up, that the turn is no longer on its path. */
const isGone = (error: unknown) => expect(error).toMatchObject({ code: 'not_found' })

async function play(wire: Wire, plan: { device: number; action: string; turn: number }[]) {
  const { agent, open } = await setUp(wire)
  const devices = [await open(), await open(), await open()]
  /** The prompt that each was sent after. */
  const parents = new Map<string, string | undefined>()
  const erased = new Set<string | undefined>()
  const isErased = (text?: string): boolean =>
    text !== undefined && (erased.has(text) || isErased(parents.get(text)))
  for (const [number, { action, ...step }] of plan.entries()) {
    const device = devices[step.device]!
    const prompts = promptsOf(device.lines())
    const turn = step.turn % prompts.length
    const text = `<${number}>`
    const versions = device.timeline().turns[turn]?.versions
    if (action === 'cut off') device.device.isCutOff = !device.device.isCutOff
    else if (action === 'ask' || !prompts.length) await device.ask(text)
    else if (action === 'edit') await device.replace(turn, text)
    else if (action === 'switch' && versions)
      await device.show(turn, (versions.index + 1) % versions.count).catch(isGone)
    else if (action === 'erase' && !device.device.isCutOff)
      await device.erase(turn).then(() => erased.add(prompts[turn]), isGone)
    const request = promptsOf(agent.lastRequest())
    if (request.at(-1) === text) parents.set(text, request.at(-2))
    for (const { id } of device.timeline().pending) device.discard(id)
  }
  for (const device of devices) {
    device.device.isCutOff = false
    await ask(device, 'Last')
  }
  const stored = JSON.stringify(agent.stored?.records)
  const texts = [...parents.keys()]
  expect(texts.filter((text) => stored.includes(text))).toEqual(texts.filter((text) => !isErased(text)))
  const fresh = await open()
  expect([fresh.lines(), fresh.versions()]).toEqual([devices[2]!.lines(), devices[2]!.versions()])
  expect(fresh.timeline().diagnostics).toEqual([])
}

describe.each(WIRES)('with only messages stored, on $name', (wire) => {
  it('takes another device’s edit, and keeps nothing of what it replaced', async () => {
    const { agent, open } = await setUp(wire, { keep: 'messages and revision' })
    const laptop = await open()
    for (const text of ['One', 'Two']) await ask(laptop, text)
    const phone = await open()
    await phone.replace(1, 'Edited')
    await saved(phone)
    await ask(laptop, 'Three')
    expect([laptop.lines(), agent.storedLines()].map(promptsOf)).toEqual([
      ['One', 'Edited', 'Three'],
      ['One', 'Edited', 'Three'],
    ])
    expect(JSON.stringify(laptop.records())).not.toContain('Two')
  })

  it('takes another device’s regenerated answer', async () => {
    const { agent, open } = await setUp(wire, { keep: 'messages and revision' })
    const laptop = await open()
    await ask(laptop, 'One')
    const phone = await open()
    await phone.replace(0)
    await saved(phone)
    await ask(laptop, 'Two')
    expect(agent.lastRequest()).toEqual(['user: One', 'text: answer 2', 'user: Two'])
  })

  it('does not bring back a turn that a later revision lacks', async () => {
    const { agent, open } = await setUp(wire, { keep: 'messages and revision' })
    const laptop = await open()
    for (const text of ['One', 'hunter2']) await ask(laptop, text)
    await (await open()).erase(1)
    await ask(laptop, 'Last')
    expect(promptsOf(agent.storedLines())).toEqual(['One', 'Last'])
  })

  it('keeps what else a stored prompt has', async () => {
    const { agent, open } = await setUp(wire, { keep: 'messages', checksRevision: false })
    const laptop = await open()
    await ask(laptop, 'One')
    const extra = wire.name.includes('own') ? {} : { metadata: { source: 'email' } }
    const later = [{ ...wire.message('user', 'Two'), ...extra }, wire.message('assistant', 'Noted')]
    agent.stored = { messages: [...(agent.stored?.messages ?? []), ...later] }
    await ask(laptop, 'Three')
    expect(agent.stored.messages?.[2]).toEqual(later[0])
    expect([laptop.timeline().diagnostics, laptop.timeline().turns.map(({ outcome }) => outcome)]).toEqual([
      [],
      ['succeeded', 'succeeded', 'succeeded'],
    ])
  })
})
