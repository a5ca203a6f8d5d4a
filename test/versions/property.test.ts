// Random sessions, compared after each step with a plain tree that knows nothing of logs.
import * as fc from 'fast-check'
import { buildTimeline, createReplay } from 'turnline/core'
import { expect, it, vi } from 'vitest'
import { type Behaviour, renamingWire, startAgent, type Wire, WIRES } from './support.ts'

interface Version {
  readonly lines: string[]
  readonly parent?: Version
  readonly children: Version[]
  /** The child that is shown, or was last. */
  chosen?: Version
  id?: string
}

function add(parent: Version, lines: string[]): Version {
  parent.chosen = { lines, parent, children: [] }
  parent.children.push(parent.chosen)
  return parent.chosen
}

const pathFrom = ({ chosen }: Version): Version[] => (chosen ? [chosen, ...pathFrom(chosen)] : [])
const linesOf = (path: Version[]) => path.flatMap(({ lines }) => lines)
const everyLine = (version: Version): string[] => [...version.lines, ...version.children.flatMap(everyLine)]

const step = fc.record({
  action: fc.constantFrom('send', 'send', 'edit', 'edit', 'regenerate', 'show', 'show', 'delete', 'reload'),
  behaviour: fc.constantFrom<Behaviour>('answer', 'answer', 'answer', 'fail', 'refuse', 'hang', 'partial'),
  turn: fc.nat(99),
  index: fc.nat(99),
})
type Step = typeof step extends fc.Arbitrary<infer Value> ? Value : never

async function play(wire: Wire, loadedTurns: number, steps: Step[]) {
  const agent = await startAgent(wire)
  const root: Version = { lines: [], children: [] }
  const messages = []
  for (let turn = 0; turn < loadedTurns; turn++) {
    add(pathFrom(root).at(-1) ?? root, [`user: old question ${turn}.`, `text: old answer ${turn}.`])
    messages.push(
      wire.message('user', `old question ${turn}.`),
      wire.message('assistant', `old answer ${turn}.`),
    )
  }
  agent.stored = { messages }
  let tab = await agent.open()
  let tokens = 0
  const owners = new Map<string, Version>()

  async function run(parent: Version, text: string, behaviour: Behaviour, send: () => Promise<void>) {
    const path = pathFrom(root)
    const before = linesOf(path.slice(0, path.indexOf(parent) + 1))
    await send()
    expect(agent.lastRequest(), 'a request holds only its own path').toEqual([...before, `user: ${text}`])
    const number = agent.requests.length
    if (behaviour === 'refuse') return tab.discard(tab.timeline().pending[0]!.id)
    const hasText = behaviour === 'answer' || behaviour === 'partial'
    add(parent, [`user: ${text}`, ...(hasText ? [`text: answer ${number}`] : [])])
    if (behaviour === 'answer') tokens += number
  }

  function check() {
    const path = pathFrom(root)
    const { turns, usage, diagnostics } = tab.timeline()
    expect(tab.lines()).toEqual(linesOf(path))
    expect(turns.map(({ versions }) => versions)).toEqual(
      path.map((version) => {
        const { children } = version.parent!
        return children.length > 1 ? { index: children.indexOf(version), count: children.length } : undefined
      }),
    )
    expect(usage.inputTokens ?? 0, 'usage is the sum over all versions').toBe(tokens)
    expect(diagnostics).toEqual([])
    for (const [index, version] of path.entries()) {
      const { id } = turns[index]!
      version.id ??= id
      if (!owners.has(id)) owners.set(id, version)
      expect([version.id, owners.get(id) === version], 'a turn’s id is its own for good').toEqual([id, true])
    }
  }

  async function show(turn: number, index: number) {
    const { parent } = pathFrom(root)[turn]!
    await tab.show(turn, index)
    parent!.chosen = parent!.children[index]
  }

  async function erase(turn: number) {
    const version = pathFrom(root)[turn]!
    const { children } = version.parent!
    const index = children.indexOf(version)
    await tab.erase(turn)
    children.splice(index, 1)
    version.parent!.chosen = children[index - 1] ?? children[0]
    const kept = JSON.stringify([agent.stored, tab.records()])
    const texts = everyLine(version).filter((line) => !everyLine(root).includes(line))
    expect(texts.filter((line) => kept.includes(`"${line.slice('user: '.length)}"`))).toEqual([])
  }

  async function reload() {
    const old = tab
    // The last save follows the step by a moment.
    await vi.waitFor(
      async () => {
        if (tab !== old) tab.close()
        tab = await agent.open()
        expect(tab.timeline()).toEqual(old.timeline())
      },
      { interval: 1 },
    )
    old.close()
  }

  async function visitAll(parent: Version, turn: number) {
    for (const [index, child] of parent.children.entries()) {
      if (parent.children.length > 1) await show(turn, index)
      check()
      await visitAll(child, turn + 1)
    }
  }

  try {
    for (const [serial, { action, behaviour, ...picks }] of steps.entries()) {
      const path = pathFrom(root)
      const turn = picks.turn % path.length
      const version = path[turn]
      const text = `question ${serial}.`
      if (action === 'reload') await reload()
      else if (action === 'send' || !version)
        await run(path.at(-1) ?? root, text, behaviour, () => tab.ask(text, behaviour))
      else if (action === 'show') await show(turn, picks.index % version.parent!.children.length)
      else if (action === 'delete') await erase(turn)
      else {
        const words = action === 'edit' ? text : version.lines[0]!.slice('user: '.length)
        await run(version.parent!, words, behaviour, () => tab.replace(turn, words, behaviour))
      }
      check()
    }
    await reload()
    await visitAll(root, 0)

    const { dialect } = wire.transport({ url: '' })
    const records = tab.records()
    const replay = createReplay(dialect)
    replay.sync(records)
    for (const { turn } of steps) {
      const count = Math.round((records.length * turn) / 99)
      expect(replay.at(count), 'time travel').toEqual(buildTimeline(records.slice(0, count), dialect))
    }
  } finally {
    tab.close()
    agent.close()
  }
}

it.each([...WIRES, renamingWire])(
  'keeps every version reachable, and each request to its own path, on $name',
  async (wire) => {
    await fc.assert(
      fc.property(
        fc.constantFrom(0, 0, 3),
        fc.array(step, { minLength: 8, maxLength: 20 }),
        (loaded, steps) => play(wire, loaded, steps),
      ),
      { seed: 20270104, numRuns: 20, endOnFailure: true },
    )
  },
)
