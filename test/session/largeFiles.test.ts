// A host that takes 4.5 MB, and files that travel inside the conversation.
import { describe, expect, it, onTestFinished } from 'vitest'
import { agUiWire, renamingWire, startAgent, type Wire, WIRES } from '../versions/support.ts'

/** 1.8 MB, which is 2.4 MB in base64. */
const photo = (letter: string) => ({
  name: `${letter}.jpg`,
  mediaType: 'image/jpeg',
  url: `data:image/jpeg;base64,${letter.repeat(2_400_000)}`,
})
const copiesOf = (letter: string, holder: unknown) =>
  JSON.stringify(holder).split(`${letter.repeat(9)}"`).length - 1

async function setUp(wire: Wire, keep: 'records' | 'messages' = 'records') {
  const agent = Object.assign(await startAgent(wire), { maxBytes: 4_500_000, keep })
  onTestFinished(agent.close)
  async function open() {
    const tab = await agent.open()
    onTestFinished(tab.close)
    async function show(text: string, letter: string) {
      await tab.settle(() => tab.send(text, { files: [photo(letter)] }), 'answer')
      await expect.poll(() => tab.getState().unsaved).toBeUndefined()
    }
    const files = () =>
      tab.timeline().items.flatMap((item) => (item.kind === 'user' ? (item.files ?? []) : []))
    return { ...tab, show, files }
  }
  return { agent, open }
}

describe.each([...WIRES, renamingWire])('on $name', (wire) => {
  it.each(['records', 'messages'] as const)('saves a photo once, where it is read from %s', async (keep) => {
    const { agent, open } = await setUp(wire, keep)
    await (await open()).show('Look', 'A')
    expect([copiesOf('A', agent.stored), (await open()).files()]).toEqual([1, [photo('A')]])
  })

  it('says why a send is refused, and goes on without the earlier files on every device', async () => {
    const { agent, open } = await setUp(wire)
    const laptop = await open()
    await laptop.show('', 'A')
    const phone = await open()
    await laptop.show('And this', 'B')
    expect(laptop.getState()).toMatchObject({ hasTooManyFiles: true, sendError: { code: 'too_large' } })

    await laptop.settle(() => void laptop.dropFiles(), 'answer')
    await expect.poll(() => laptop.lines().at(-1)).toBe('text: answer 2')
    await expect.poll(() => laptop.getState().unsaved).toBeUndefined()
    expect(laptop.getState().hasTooManyFiles).toBeUndefined()
    await phone.ask('More')
    const request = agent.requests.at(-1)
    expect([agent.requests.length, copiesOf('A', [request, agent.stored]), copiesOf('B', request)]).toEqual([
      3, 0, 1,
    ])
    expect(JSON.stringify(request?.messages[0])).toContain('A file was attached here')
  })
})

it('does not offer to drop files when the message alone is too large', async () => {
  const { agent, open } = await setUp(agUiWire)
  agent.maxBytes = 1_000_000
  const tab = await open()
  await tab.show('Look', 'A')
  expect(tab.getState()).toMatchObject({ hasTooManyFiles: undefined, sendError: { code: 'too_large' } })
})

it('drops the files of a history that was loaded as messages', async () => {
  for (const wire of WIRES) {
    const { agent, open } = await setUp(wire, 'messages')
    await (await open()).show('Look', 'A')
    const tab = await open()
    await tab.dropFiles()
    await tab.ask('More')
    expect(agent.lastRequest()).toHaveLength(3)
    expect(copiesOf('A', agent.requests.at(-1))).toBe(0)
  }
})
