// What the mock models say, and the shop that their tools call.
import { setTimeout as sleep } from 'node:timers/promises'
import { vi } from 'vitest'

/** One message of a model's input, in a form that both frameworks' can take. */
export interface Heard {
  readonly role: 'user' | 'assistant' | 'tool'
  readonly text: string
  /** The calls that an assistant makes, or that a tool's message answers. */
  readonly callIds: readonly string[]
}

interface Reply {
  readonly words: AsyncIterable<string> | Iterable<string>
  readonly calls: readonly { id: string; name: string; args: { order: string } }[]
}

export function createShop() {
  return {
    findOrder: vi.fn(async (order: string) => {
      if (order === 'lost') throw new Error('No such order')
      return `${order} is packed`
    }),
    refund: vi.fn(async (order: string) => `${order} is refunded`),
    ship: vi.fn(async (order: string, city: string) => `${order} goes to ${city}`),
  }
}

/** A prompt such as "refund A1" calls that tool for each order, "ramble" goes on until it is stopped, and any other is echoed. */
export function createScript() {
  const inputs: (readonly Heard[])[] = []
  const rambling = { isStopped: false }

  async function* ramble(signal: AbortSignal | undefined): AsyncGenerator<string> {
    while (!signal?.aborted) {
      yield 'and on '
      await sleep(50)
    }
  }

  function reply(input: readonly Heard[], signal: AbortSignal | undefined): Reply {
    inputs.push(input)
    refuseIfMalformed(input)
    const last = input.at(-1)
    if (last?.role !== 'user') return { words: ['That is ', 'settled.'], calls: [] }
    const [name = '', ...orders] = last.text.split(' ')
    if (name === 'ramble') {
      signal?.addEventListener('abort', () => (rambling.isStopped = true))
      return { words: ramble(signal), calls: [] }
    }
    if (!['findOrder', 'refund', 'ship'].includes(name)) return { words: ['You said ', last.text], calls: [] }
    const calls = orders.map((order) => ({ id: `call-${inputs.length}-${order}`, name, args: { order } }))
    return { words: ['One ', 'moment.'], calls }
  }
  return { inputs, rambling, reply }
}

export type Script = ReturnType<typeof createScript>

/** A provider refuses an empty message, and a call that is not followed by exactly one result. */
function refuseIfMalformed(input: readonly Heard[]): void {
  const open = new Set<string>()
  for (const { role, text, callIds } of input) {
    if (role === 'tool') {
      for (const id of callIds) if (!open.delete(id)) throw new Error(`The result of ${id} has no call.`)
      continue
    }
    if (open.size) break
    if (!text.trim() && !callIds.length) throw new Error('A message is empty.')
    for (const id of callIds) open.add(id)
  }
  if (open.size) throw new Error(`No result follows ${[...open].join(', ')}.`)
}
