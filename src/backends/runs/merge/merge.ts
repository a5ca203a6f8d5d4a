// Merging two copies of a session's log. The result has every turn of either, each as far as it got in either.
// Turns that were added to the same parent in different places are versions, since each prompt names its parent.
import { canEndPath, type Node, readTree, type Tree } from '../../../core/log/tree.ts'
import { leavesAmong, shownRecords } from '../../../core/log/versions.ts'
import { localKindOf, localRecord } from '../../../core/timeline/local.ts'
import { equal } from '../../../util/data.ts'
import { asFields } from '../../../util/fields.ts'
import type { RunProtocol } from '../protocol.ts'
import { messagesToSave } from '../savedMessages.ts'
import { addMessages } from './messages.ts'
import { lastMoveTime } from './moves.ts'
import { compareCopies, firstOwnRun } from './progress.ts'
import { withMarksOf } from './removals.ts'
import {
  readTurns,
  recordsOfKind,
  type TurnId,
  type Turns,
  withTurnRenamed,
  withTurnsReplaced,
} from './turns.ts'

type Protocol = RunProtocol<unknown>
type Records = readonly unknown[]

/** Whose versions the result shows. `latest` is the copy in which the user last sent a message or chose a version. */
export type Shown = 'ours' | 'theirs' | 'latest'

export interface Merged {
  readonly log: Records
  /** The result has something that our copy lacked. */
  readonly isNewToUs: boolean
  readonly isNewToThem: boolean
  /** It shows their last turn just as they have it, so the records that they add next fit on its end. */
  readonly endsAsTheirs?: boolean
}

/** Their copy gives the order of versions, so that all who merge with one store count them alike. */
export function mergeLogs(protocol: Protocol, ours: Records, theirs: Records, shown: Shown): Merged {
  const ourLog = withMarksOf(protocol, ours, theirs)
  const theirLog = withMarksOf(protocol, theirs, ours)
  if (!haveOneOrigin(protocol, ourLog, theirLog)) return mergeByMessages(protocol, ours, theirs)
  const [our, their] = keepApartWhatDiverged(protocol, ourLog, theirLog)
  const merged = mergeTurns(protocol, our, their, shown)
  return {
    log: merged.log,
    isNewToUs: merged.isNewToUs || our.tree.records !== ours,
    isNewToThem: merged.isNewToThem || their.tree.records !== theirs,
    endsAsTheirs: merged.endsAsTheirs && their.tree.records === theirs,
  }
}

/** Two pages that loaded different `messages` have logs whose turns do not line up. */
function haveOneOrigin(protocol: Protocol, ours: Records, theirs: Records): boolean {
  const [our, their] = [originOf(ours), originOf(theirs)]
  return equal(our, their) || equal(promptIdsOf(protocol, our), promptIdsOf(protocol, their))
}

/** What a log began with: the records before the first message that was sent or merged into it. */
function originOf(log: Records): Records {
  const end = log.findIndex(
    (record) => localKindOf(asFields(record)) === 'prompt' && asFields(record).pendingId,
  )
  return end < 0 ? log : log.slice(0, end)
}

function promptIdsOf(protocol: Protocol, records: Records): unknown[] {
  const messages = protocol.messagesOf(records).map(asFields)
  return messages.filter(({ role }) => role === 'user').map(({ id }) => id)
}

function mergeByMessages(protocol: Protocol, ours: Records, theirs: Records): Merged {
  const messages = messagesToSave(protocol, shownRecords(ours, protocol.dialect))
  const { log, isNewToUs: isNewToThem } = addMessages(protocol, theirs, { messages })
  return { log, isNewToUs: true, isNewToThem, endsAsTheirs: !isNewToThem }
}

/** A turn that went on with one run here and another there becomes two versions. Any page gives them the same ids. */
function keepApartWhatDiverged(protocol: Protocol, ours: Records, theirs: Records): [Turns, Turns] {
  const our = readTurns(ours, protocol.dialect)
  const their = readTurns(theirs, protocol.dialect)
  for (const [id, ourCopy] of our.records) {
    const theirCopy = their.records.get(id)
    if (id === null || !theirCopy) continue
    const ourRun = firstOwnRun(ourCopy, theirCopy)
    const theirRun = ourRun && firstOwnRun(theirCopy, ourCopy)
    if (!ourRun || !theirRun) continue
    return ourRun > theirRun
      ? keepApartWhatDiverged(protocol, withTurnRenamed(ours, id, `${id}~${ourRun}`), theirs)
      : keepApartWhatDiverged(protocol, ours, withTurnRenamed(theirs, id, `${id}~${theirRun}`))
  }
  return [our, their]
}

function mergeTurns(protocol: Protocol, our: Turns, their: Turns, shown: Shown): Merged {
  const replacements = new Map<TurnId, Records>()
  const additions: Records[] = []
  const shared = orderOf(our, their)
  let isNewToUs = their.records.size > shared.length || !equal(orderOf(their, our), shared)
  let isNewToThem = false
  for (const [id, ourCopy] of our.records) {
    const theirCopy = their.records.get(id)
    const lead = theirCopy ? compareCopies(protocol, ourCopy, theirCopy) : 1
    if (lead < 0) isNewToUs = true
    if (lead > 0) isNewToThem = true
    if (!theirCopy) additions.push(ourCopy)
    else if (lead > 0 || (lead === 0 && winsTie(ourCopy, id === our.tree.leaf.id, shown)))
      replacements.set(id, ourCopy)
  }

  const log = [withTurnsReplaced(their.tree, replacements), ...additions].flat()
  const tree = readTree(log, protocol.dialect)
  const leaf = leafToShow(tree, our.tree, their.tree, shown)
  if (leaf !== tree.leaf) {
    const at = Math.max(lastMoveTime(our.tree), lastMoveTime(their.tree))
    log.push(localRecord('show', { leafId: leaf.id, at }))
  }
  return {
    log,
    isNewToUs: isNewToUs || leaf.id !== our.tree.leaf.id,
    isNewToThem: isNewToThem || leaf.id !== their.tree.leaf.id,
    endsAsTheirs: leaf.id === their.tree.leaf.id && !replacements.has(leaf.id),
  }
}

/** The turns of a copy that the other has too. */
function orderOf(copy: Turns, other: Turns): TurnId[] {
  return [...copy.records.keys()].filter((id) => other.records.has(id))
}

/** Copies that are equally far may differ in whether the stream is said to have broken off. The page that reads it knows. */
function winsTie(ourCopy: Records, isOurLast: boolean, shown: Shown): boolean {
  if (shown !== 'latest' && isOurLast) return shown === 'ours'
  return recordsOfKind(ourCopy, 'broken').length > 0
}

/** If the chosen copy's last turn has been followed by others, the path goes on through those. */
function leafToShow(tree: Tree, ours: Tree, theirs: Tree, shown: Shown): Node {
  const choosesOurs = shown === 'ours' || (shown === 'latest' && lastMoveTime(ours) > lastMoveTime(theirs))
  const [chosenId, otherId] = choosesOurs ? [ours.leaf.id, theirs.leaf.id] : [theirs.leaf.id, ours.leaf.id]
  const chosen = tree.nodes.get(chosenId) ?? tree.leaf
  if (canEndPath(chosen)) return chosen
  const followers = new Set(chosen.children.filter((child) => !child.cut))
  // A set's loop also visits what is added during it.
  for (const node of followers) for (const child of node.children) followers.add(child)
  const leaves = leavesAmong(followers)
  return leaves.find(({ id }) => id === otherId) ?? leaves[0] ?? chosen
}
