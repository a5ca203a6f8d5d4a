// Telling whether another tab or device has gone on with a session. If it has, this page's next save would replace that.
import { buildTimeline } from '../../core/timeline/fold.ts'
import { localKindOf } from '../../core/timeline/local.ts'
import { isPrompt, isUndecided, lastTurnCalls, type Timeline } from '../../core/timeline/timeline.ts'
import { asFields } from '../../util/fields.ts'
import { continuesFrom, hasPrompt, type Loaded } from './loading.ts'
import type { Engine } from './protocol.ts'
import { lastRunId } from './resume.ts'

export interface Comparer {
  /** Whether the store has a turn, a run or a deletion that this page has never had. */
  readonly hasNews: (loaded: Loaded) => boolean
  /** Whether the store has got as far as this page's last run. A cached `load` may not have. */
  readonly hasOwnLastRun: (loaded: Loaded) => boolean
  /** Whether the store has an answer that this page still waits for, or the ending of a turn that was cut off here. */
  readonly knowsMoreOfLastTurn: (loaded: Loaded) => boolean
  /** Call it before anything leaves the log, so that an old copy which still has it is not taken for news. */
  readonly remember: () => void
}

export function createComparer<Message>({ link, protocol: { dialect } }: Engine<Message>): Comparer {
  /** The ids of the runs, deletions and prompts that the log has had. */
  const seen = new Set<unknown>()

  function remember(): void {
    for (const id of changeIdsOf(link.records())) seen.add(id)
    for (const { messageId } of link.timeline().items.filter(isPrompt)) seen.add(messageId)
  }

  function hasNews({ log, isFromMessages }: Loaded): boolean {
    remember()
    if (!isFromMessages) return changeIdsOf(log).some((id) => !seen.has(id))
    const own = link.timeline()
    const { items } = buildTimeline(log, dialect)
    const prompts = items.filter(isPrompt)
    const last = prompts.at(-1)
    // The stored messages may only be those of a longer version that this page has too.
    if (
      last?.kind !== 'user' ||
      seen.has(last.messageId) ||
      hasPrompt(link.records(), dialect, last.messageId)
    )
      return false
    // A route may have stored a message before refusing it.
    const isOwnRefused = last === items.at(-1) && own.pending.some(({ text }) => text === last.text)
    return !isOwnRefused && continuesFrom(prompts, own.items.filter(isPrompt))
  }

  function hasOwnLastRun({ log, isFromMessages }: Loaded): boolean {
    const { turns } = link.timeline()
    if (isFromMessages) return buildTimeline(log, dialect).turns.length >= turns.length
    return !turns.length || changeIdsOf(log).includes(lastRunId(link.records()))
  }

  function knowsMoreOfLastTurn(loaded: Loaded): boolean {
    const own = link.timeline()
    // The usual case, which spares a fold.
    if (own.turns.at(-1)?.outcome === 'succeeded' || !hasOwnLastRun(loaded)) return false
    const stored = buildTimeline(loaded.log, dialect)
    return stored.turns.length === own.turns.length && (hasEnding(stored, own) || hasAnswer(stored, own))
  }

  return { hasNews, hasOwnLastRun, knowsMoreOfLastTurn, remember }
}

/** An id for each run in a log, and for each deletion of a version. */
function changeIdsOf(records: readonly unknown[]): unknown[] {
  const ids: unknown[] = []
  for (const record of records) {
    const fields = asFields(record)
    const kind = localKindOf(fields)
    if (kind === 'run') ids.push(fields.runId)
    if (kind === 'show' && fields.key !== undefined) ids.push(fields.key)
  }
  return ids
}

function hasEnding(stored: Timeline, own: Timeline): boolean {
  const wasCutOff = own.turns.at(-1)?.error?.code === 'stream_ended'
  const isSamePrompt = stored.items.findLast(isPrompt)?.messageId === own.items.findLast(isPrompt)?.messageId
  return wasCutOff && isSamePrompt && stored.turns.at(-1)?.outcome === 'succeeded'
}

function hasAnswer(stored: Timeline, own: Timeline): boolean {
  const answered = lastTurnCalls(stored).filter(
    ({ approval, output }) => approval?.approved !== undefined || output !== undefined,
  )
  const waiting = lastTurnCalls(own).filter((call) => call.suspension || isUndecided(call))
  return waiting.some((call) => answered.some(({ toolCallId }) => toolCallId === call.toolCallId))
}
