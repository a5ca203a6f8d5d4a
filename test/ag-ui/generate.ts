import { toAgUiMessages } from 'turnline/ag-ui'
import {
  call,
  close,
  type Event,
  finished,
  open,
  piece,
  prompt,
  result,
  retire,
  setState,
  snapshot,
  spawn,
  started,
  think,
} from './support.ts'

/** A piece of work, as the events that it has yet to send. What it yields in a list stays together. */
type Task = Generator<Event | Event[]>

/** A valid session, in which tasks of several agents take turns at random. */
export function generate(seed: number): Event[] {
  const below = (limit: number) => (seed = (seed * 48271 + 11) % 2147483647) % limit
  let serial = 0
  const word = () => `${['', ' ', '\n'][below(3)]}w${++serial}`

  function* task(subagentRunId?: string, depth = 0): Task {
    const id = `id${++serial}`
    const tag = subagentRunId ? { subagentRunId } : {}
    const kind = below(depth < 3 ? 9 : 7)
    if (kind < 2) {
      yield open(id, tag)
      for (let left = below(4); left--;) yield piece(id, word(), below(2) ? tag : {})
      if (kind) yield* calling(`${id}c`, tag, { parentMessageId: id })
      yield piece(id, word())
      yield close(id, tag)
    } else if (kind === 2) for (const event of think(id, word())) yield { ...event, ...tag }
    else if (kind === 3)
      yield [{ messageId: id, delta: word() }, { delta: word() }].map((fields) => ({
        type: 'TEXT_MESSAGE_CHUNK',
        ...fields,
        ...tag,
      }))
    else if (kind === 4) {
      yield [{ toolCallId: id, toolCallName: 'read', delta: '{"a"' }, { delta: ':1}' }].map((fields) => ({
        type: 'TOOL_CALL_CHUNK',
        ...fields,
        ...tag,
      }))
      yield result(id, word(), tag)
    } else if (kind === 5) {
      const activity = { messageId: id, activityType: 'search', ...tag }
      yield { type: 'ACTIVITY_SNAPSHOT', content: { found: [] }, ...activity }
      yield { type: 'ACTIVITY_DELTA', patch: [{ op: 'add', path: '/found/-', value: word() }], ...activity }
    } else if (kind === 6)
      yield { type: 'STATE_DELTA', delta: [{ op: 'add', path: `/${id}`, value: word() }], ...tag }
    else {
      if (kind === 7) yield* call(id, 'delegate', '{}', tag)
      yield spawn(`${id}s`, {
        parentSubagentRunId: subagentRunId,
        parentToolCallId: kind === 7 ? id : undefined,
      })
      for (let left = 1 + below(3); left--;) yield* task(`${id}s`, depth + 1)
      yield retire(`${id}s`)
      if (kind === 7) yield result(id, word(), tag)
    }
  }

  function* calling(id: string, tag: object, more: object): Task {
    const [start, args, end] = call(id, 'find', '', { ...tag, ...more })
    yield* [start, { ...args, delta: '{"q":"' }, { ...args, delta: `${id}"}` }, end]
    if (below(4)) yield result(id, word(), { ...tag })
  }

  const records: Event[] = []
  for (let turn = 0; turn < 3; turn++) {
    records.push(prompt(`p${turn}`, below(2) ? 'ok' : word()), started(), setState({ turn }))
    const tasks = Array.from({ length: 1 + below(4) }, () => task())
    while (tasks.length) {
      const index = below(tasks.length)
      const next = tasks[index]!.next()
      if (next.done) tasks.splice(index, 1)
      else records.push(...[next.value].flat())
      if (!below(25)) records.push(snapshot(...toAgUiMessages(records)))
    }
    records.push(finished())
  }
  return records
}
