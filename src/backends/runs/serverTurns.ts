// A server that keeps its own history can send turns that this page never had. Say the user asks C, and the reply
// includes a snapshot with two older turns. The screen shows A, B, C, but in the log A and B lie inside C:
//
//   prompt C, snapshot [A, B, C], reply
//
// A new version of B would then hang under C, and erasing B would leave C's prompt behind. So before either is done, the
// older turns are also logged where they belong. The timeline stays the same:
//
//   snapshot [A, B], prompt C, snapshot [A, B, C], reply
import { placeOf, readTree } from '../../core/log/tree.ts'
import { shownRecords } from '../../core/log/versions.ts'
import { localRecord } from '../../core/timeline/local.ts'
import { refToTurn } from '../../core/timeline/timeline.ts'
import { asFields } from '../../util/fields.ts'
import type { Engine } from './protocol.ts'

/** Does nothing unless the turn lies inside a later one. */
export function logInPlace<Message>(engine: Engine<Message>, turnId: string): void {
  const { link, protocol } = engine
  const timeline = link.timeline()
  const tree = readTree(link.records(), protocol.dialect)
  const laterTurns = timeline.turns.slice(timeline.turns.findIndex(({ id }) => id === turnId) + 1)
  const laterNodes = laterTurns.flatMap(({ id }) => tree.nodes.get(id) ?? [])
  const container = placeOf(tree, refToTurn(timeline, turnId))?.parent
  const [nextNode] = laterNodes
  if (!container || !nextNode?.id || !laterNodes.includes(container)) return

  const olderTurns = recordsBefore(engine, refToTurn(timeline, nextNode.id).messageId ?? '')
  const parentSpan = tree.spans.findIndex(({ node }) => node === nextNode.parent)
  const endOfParent = tree.spans[parentSpan + 1]?.from
  if (endOfParent !== undefined) link.reset(tree.records.toSpliced(endOfParent, 0, ...olderTurns))
}

/** The conversation before a prompt, as if it had been saved as messages and loaded again. */
function recordsBefore<Message>({ link, protocol }: Engine<Message>, messageId: string): unknown[] {
  const { dialect } = protocol
  const messages = protocol.messagesOf(shownRecords(link.records(), dialect))
  const loaded = protocol.recordsOf({ messages }, localRecord('run', { runId: '' }))
  return loaded.flatMap((record) => dialect.before?.(asFields(record), messageId) ?? [])
}
