// A merge keeps all that either copy has. So whatever is taken out of a log leaves a mark, and no merge brings it back.
import type { RecordObject } from '../../../core/log/record.ts'
import { nodeOf, placeOf, readTree, recordsByNode, type Tree, type TurnRef } from '../../../core/log/tree.ts'
import { erase, type Erasure } from '../../../core/log/versions.ts'
import { localKindOf, localRecord } from '../../../core/timeline/local.ts'
import { asFields, asList, asText } from '../../../util/fields.ts'
import { randomId } from '../../../util/id.ts'
import { holdsFiles, withoutFiles } from '../files.ts'
import type { RunProtocol } from '../protocol.ts'
import { isMark, readTurns, recordsOfKind, withTurnsReplaced } from './turns.ts'

type Protocol = RunProtocol<unknown>
type Records = readonly unknown[]

/** Takes a turn on the shown path out of a log, with the turns that followed it. The marks among their records stay. */
export function eraseTurn(protocol: Protocol, log: Records, turn: TurnRef): Erasure | undefined {
  const erasure = erase(readTree(log, protocol.dialect), turn)
  if (!erasure) return undefined
  const erased = erasure.erased.filter((record) => !isMark(record))
  const kept = [
    ...erasure.kept,
    localRecord('show', { leafId: erasure.leafId }),
    ...erasure.erased.filter(isLastingMark),
    ...(protocol.afterErase?.(log, erased) ?? []),
  ]
  return { ...erasure, kept, erased }
}

/** The mark that says that a turn on the shown path was erased. Stored messages are known by `replyIds`. */
export function markOfErasure(tree: Tree, turn: TurnRef, replyIds: readonly string[]): RecordObject {
  const node = nodeOf(tree, turn)
  const place = node ? undefined : placeOf(tree, turn)
  const fact = { turnId: (node ?? place?.parent)?.id ?? null, cutAt: place?.cut?.messageId }
  return localRecord('erased', { ...fact, replyIds, key: `erased ${fact.cutAt ?? fact.turnId}` })
}

/** `id` is that of a turn, or of a prompt that was loaded as a message. */
export function isErased(log: Records, id: string | undefined): boolean {
  return recordsOfKind(log, 'erased').some(({ turnId, cutAt }) => (cutAt ?? turnId) === id)
}

/** The log without any file that the user has attached so far, and with a mark that says so. */
export function dropFiles(protocol: Protocol, log: Records): Records {
  const { records } = readTurns(log, protocol.dialect)
  const turnIds = [...records].filter(([, own]) => holdsFiles(protocol, own)).map(([id]) => id)
  if (!turnIds.length) return log
  const mark = localRecord('unfiled', { turnIds, key: randomId() })
  return [...withoutFilesIn(protocol, log, mark), mark]
}

function withoutFilesIn(protocol: Protocol, log: Records, { turnIds }: RecordObject): Records {
  const ids = new Set(asList(turnIds))
  return [...recordsByNode(readTree(log, protocol.dialect))].map(({ record, node }) =>
    ids.has(node.id) ? withoutFiles(protocol, record) : record,
  )
}

/** The log with the lasting marks of another copy, and without what the marks of either have removed. */
export function withMarksOf(protocol: Protocol, log: Records, other: Records): Records {
  const keys = new Set(log.filter(isLastingMark).map(({ key }) => key))
  const missing = other.filter(isLastingMark).filter(({ key }) => !keys.has(key))
  let marked = missing.length ? [...log, ...missing] : log
  for (const mark of recordsOfKind(missing, 'erased')) marked = withoutErased(protocol, marked, mark)
  for (const mark of recordsOfKind(missing, 'unfiled')) marked = withoutFilesIn(protocol, marked, mark)
  return withoutWithdrawn(protocol, marked)
}

/** Which version is shown is the only thing that a later mark overrules. */
function isLastingMark(record: unknown): record is RecordObject {
  return isMark(record) && localKindOf(record) !== 'show'
}

function withoutErased(protocol: Protocol, log: Records, { turnId, cutAt }: RecordObject): Records {
  const { nodes, leaf } = readTree(log, protocol.dialect)
  const leafId = asText(turnId) ?? null
  if (!nodes.has(leafId)) return log
  const turn = cutAt === undefined ? { turnId: asText(turnId) } : { messageId: asText(cutAt) }
  const showIt = localRecord('show', { leafId })
  const erasure = eraseTurn(protocol, [...log, showIt], turn)
  if (!erasure) return log
  // A `show` of a turn that is gone does nothing.
  return [...erasure.kept.filter((record) => record !== showIt), localRecord('show', { leafId: leaf.id })]
}

/** An answer that was withdrawn stays all the same if someone else has gone on from it. */
function withoutWithdrawn({ dialect }: Protocol, log: Records): Records {
  const withdrawn = new Set(recordsOfKind(log, 'withdrawn').flatMap(({ keys }) => keys))
  const isWithdrawn = (record: unknown) => withdrawn.has(asFields(record).key)
  if (!withdrawn.size || !log.some(isWithdrawn)) return log
  const { tree, records } = readTurns(log, dialect)
  const isIdle = (record: unknown) => isWithdrawn(record) || localKindOf(asFields(record)) === 'broken'
  const shortened = new Map(
    [...records].flatMap(([id, own]) => {
      const idleFrom = own.findLastIndex((record) => !isIdle(record)) + 1
      return own.slice(idleFrom).some(isWithdrawn) ? [[id, own.slice(0, idleFrom)] as const] : []
    }),
  )
  return shortened.size ? withTurnsReplaced(tree, shortened) : log
}
