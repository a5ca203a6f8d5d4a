// Before this page adds to a session, it looks whether another tab or device has gone on with it. If so it takes the
// stored copy, since its next save would otherwise replace that.
import { buildTimeline } from '../../core/timeline/fold.ts'
import { localKindOf } from '../../core/timeline/local.ts'
import { isPrompt, lastTurnCalls, type Timeline } from '../../core/timeline/timeline.ts'
import { TurnlineError } from '../../net/errors.ts'
import { asFields, messageOf } from '../../util/fields.ts'
import { continuesFrom, hasPrompt, type Loaded, loadSaved } from './loading.ts'
import type { Engine } from './protocol.ts'
import { lastRunId } from './resume.ts'

interface Knowledge {
  /** The prompts that were shown when a version was deleted here. A store that the kit cannot write to still has them. */
  readonly erasedIds: ReadonlySet<unknown>
  /** This page has only been showing what another tab saved, so the store cannot be behind it. */
  readonly hasFollowed: boolean
}

/** The stored log, if it has all that this page has and more. */
export async function loadIfAhead<Message>(
  engine: Engine<Message>,
  { erasedIds, hasFollowed }: Knowledge,
): Promise<unknown[] | undefined> {
  try {
    const loaded = await loadSaved(engine)
    return hasFollowed || isAhead(engine, loaded, erasedIds) ? loaded.log : undefined
  } catch (error) {
    // With no `save`, there is nothing that could be overwritten.
    if (!engine.options.save) return undefined
    // A `network` error would leave in doubt whether the message had arrived.
    throw new TurnlineError('not_loaded', `The conversation could not be loaded. ${messageOf(error) ?? ''}`)
  }
}

function isAhead<Message>(
  { link, protocol }: Engine<Message>,
  { log, isFromMessages }: Loaded,
  erasedIds: ReadonlySet<unknown>,
): boolean {
  const own = link.timeline()
  if (!isFromMessages && own.turns.length > 0) {
    const ownRunId = lastRunId(link.records())
    const isOwnRun = (record: unknown) =>
      localKindOf(asFields(record)) === 'run' && asFields(record).runId === ownRunId
    if (!log.some(isOwnRun)) return false
    if (lastRunId(log) !== ownRunId) return true
    // The usual case, which spares a fold: there is no later run, and this page has seen the last one end.
    if (own.turns.at(-1)?.outcome === 'succeeded') return false
  }
  const stored = buildTimeline(log, protocol.dialect)
  const prompts = stored.items.filter(isPrompt)
  const lastId = prompts.at(-1)?.messageId
  // The stored messages may only be those of a longer version that this page has too.
  const isNews = !erasedIds.has(lastId) && !hasPrompt(link.records(), protocol.dialect, lastId)
  return (isNews && continuesFrom(prompts, own.items.filter(isPrompt))) || knowsMoreOfLastTurn(stored, own)
}

/** Whether the store has an answer that this page still waits for, or the ending of a turn that was cut off here. */
function knowsMoreOfLastTurn(stored: Timeline, own: Timeline): boolean {
  const turn = own.turns.at(-1)
  if (stored.turns.length !== own.turns.length) return false
  if (turn?.error?.code === 'stream_ended') {
    const samePrompt = stored.items.findLast(isPrompt)?.messageId === own.items.findLast(isPrompt)?.messageId
    return samePrompt && stored.turns.at(-1)?.outcome === 'succeeded'
  }
  const answered = lastTurnCalls(stored).filter(
    ({ approval, output }) => approval?.approved !== undefined || output !== undefined,
  )
  const waiting = lastTurnCalls(own).filter(
    ({ status, approval, suspension }) =>
      suspension || (status === 'awaiting-approval' && approval?.approved === undefined),
  )
  return waiting.some((call) => answered.some(({ toolCallId }) => toolCallId === call.toolCallId))
}
