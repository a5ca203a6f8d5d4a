// One device must show the same after each step, whatever its store does to what it is given.
import type { Conversation, RunOptions } from 'turnline/core'
import { describe, expect, it } from 'vitest'
import { agUiWire, aiSdkWire } from '../versions/support.ts'
import { copy, memoryDatabase, type Message, pass, startWorld, storeOf } from './devices.ts'

const rename = (messages: Message[]) => messages.map((message, index) => ({ ...message, id: `db${index}` }))
const stamp = (messages: Message[]) => messages.map((message) => ({ ...message, createdAt: 1 }))
const lagging = (read: (row: Conversation<Message>) => unknown) => () => {
  const db = storeOf(read)
  return { load: db.load, save: (c: Conversation) => void setTimeout(() => db.save(c), 300) }
}
const of = (read: (row: Conversation<Message>) => unknown) => () => {
  const { load, save } = storeOf(read)
  return { load, save }
}
const KINDS: Record<
  string,
  (
    agent: ReturnType<typeof startWorld>,
    seed: Message[],
  ) => Pick<RunOptions, 'save'> & { load: () => ReturnType<NonNullable<RunOptions['load']>> }
> = {
  records: of((row) => row),
  messages: of((row) => row.messages),
  stamped: of((row) => stamp(row.messages)),
  renamed: of((row) => rename(row.messages)),
  renamedRev: of((row) => ({ messages: rename(row.messages), revision: row.revision })),
  bothRenamed: of((row) => ({ ...row, messages: rename(row.messages) })),
  lagRecords: lagging((row) => ({ records: row.records })),
  lagMessages: lagging((row) => row.messages),
  route(agent, seed) {
    let row = seed
    agent.onFinish = (m: Message[]) => (row = m)
    return { load: () => copy(row) }
  },
  routeAndRecords(agent, seed) {
    let row = seed
    let records: readonly unknown[] | undefined
    agent.onFinish = (m: Message[]) => (row = m)
    return {
      load: () => copy({ messages: row, records }),
      save: (c: Conversation) => void (records = copy(c.records)),
    }
  },
}
describe.each([aiSdkWire, agUiWire])('$name', (wire) => {
  it.each(Object.keys(KINDS))('%s', async (kind) => {
    const found: string[] = []
    for (let seed = 1; seed <= 4; seed++) {
      async function play(withStore: boolean) {
        let state = seed * 7919 + 13
        const random = (n: number) => ((state = (state * 48271) % 2147483647), Math.floor(state / 7) % n)
        const agent = startWorld(wire)
        const history =
          seed % 2
            ? []
            : ['a', 'b'].flatMap((t) => [
                wire.message('user', `old ${t}`),
                wire.message('assistant', `reply ${t}`),
              ])
        let options = withStore ? KINDS[kind]!(agent, history) : of((row) => row)()
        const { load } = options
        options = { ...options, load: () => load() ?? history }
        const database = memoryDatabase()
        let tab = await agent.open(options, database)
        const steps: [string, string][] = []
        for (let step = 0; step < 7; step++) {
          const count = tab.prompts().length
          const op = count ? random(7) : 0
          const turn = random(count || 1)
          const how = (['answer', 'answer', 'answer', 'partial', 'fail', 'hang'] as const)[random(6)]!
          let name = ''
          try {
            if (op < 2) {
              name = `ask ${how}`
              await tab.ask(`q${step}`, how)
            } else if (op === 2) {
              name = `regenerate ${turn} ${how}`
              await tab.replace(turn, undefined, how)
            } else if (op === 3) {
              name = `edit ${turn} ${how}`
              await tab.replace(turn, `e${step}`, how)
            } else if (op === 4) {
              const at = tab.versions().findIndex((v) => v !== '-')
              name = `show ${at}`
              if (at >= 0) await tab.show(at, 0)
            } else if (op === 5) {
              const at = tab.versions().findIndex((v) => v !== '-')
              name = `erase ${at}`
              if (at >= 0) await tab.erase(at)
            } else if (/ecords|both/.test(kind)) {
              name = 'reload'
              await pass(500)
              tab.close()
              await pass()
              tab = await agent.open(options, database)
            }
          } catch (error) {
            name += ` THROWS ${String(error)}`
          }
          steps.push([
            name,
            JSON.stringify([tab.lines(), tab.versions(), tab.chips(), tab.timeline().status]),
          ])
        }
        tab.signOut()
        return steps
      }
      const [want, got] = [await play(false), await play(true)]
      const at = want.findIndex((step, index) => String(step) !== String(got[index]))
      if (at >= 0)
        found.push(
          `${seed % 2 ? 'empty' : 'history'}: ${got
            .slice(0, at + 1)
            .map(([n]) => n)
            .filter(Boolean)
            .join('; ')}\n   want ${want[at]![1]}\n   got  ${got[at]![1]}`,
        )
    }
    expect(found).toEqual([])
  })
})
