import { isPaused, type Item, type SessionStore, type Timeline } from 'turnline/core'
import type { WireRecord } from 'turnline/testing/server'
import type { Backend, Truth } from './backend.ts'

function lineOf(item: Item): string {
  if (item.kind === 'notice') return `notice ${item.notice.type}`
  if (item.kind !== 'tool') return `${item.kind} ${item.text}`
  return `tool ${item.toolCallId} ${JSON.stringify(item.input)} ${item.status} ${item.output}`
}

/**
 * aex stores the same events for a denial as for an approval that is stopped before its call returns. Only a tab that
 * saw the approval can tell them apart, so in a turn that was stopped, such a call may read either way.
 */
function withoutStoppedApprovals(timeline: Timeline, { stoppedTurns }: Truth): Timeline {
  const turnIds = timeline.turns.filter(({ number }) => stoppedTurns.has(number)).map(({ id }) => id)
  const unclear = timeline.items.filter(
    (item) => item.kind === 'tool' && turnIds.includes(item.turnId) && item.wait && item.output === undefined,
  )
  return {
    ...timeline,
    items: timeline.items.map((item) =>
      item.kind === 'tool' && item.status === 'denied' && unclear.includes(item)
        ? { ...item, status: 'interrupted', approval: undefined }
        : item,
    ),
    diagnostics: timeline.diagnostics.filter(({ itemId }) => !unclear.some(({ id }) => id === itemId)),
  }
}

/** How a list differs from what it should be: by what is missing, by what is over, or else by its order. */
function compare(what: string, found: readonly unknown[], wanted: readonly unknown[]): string[] {
  if (found.length === wanted.length && found.every((entry, index) => entry === wanted[index])) return []
  const over = [...found]
  const lost = wanted.filter((entry) => !over.includes(entry) || !over.splice(over.indexOf(entry), 1))
  const problems = [
    ...lost.map((entry) => `${what} lost: ${String(entry)}`),
    ...over.map((entry) => `${what} ${wanted.includes(entry) ? 'doubled' : 'made up'}: ${String(entry)}`),
  ]
  return problems.length ? problems : [`${what} out of order: ${found.join(' | ')}`]
}

/** What must hold in every frame, in the midst of any fault. */
export function checkFrame(
  { items, pending }: Timeline,
  typed: readonly string[],
  received: readonly string[],
) {
  const said = items.flatMap((item) => (item.kind === 'text' ? (item.text.match(/t\d+w\d+/g) ?? []) : []))
  const prompts = items.flatMap((item) => (item.kind === 'user' ? item.text : []))
  const calls = items.flatMap((item) => (item.kind === 'tool' ? item.toolCallId : []))
  const shown = [...said, ...prompts, ...calls, ...items.map(({ id }) => id)]
  const kept = [...received, ...pending.map(({ text }) => text)]
  // Told so, the user would write it again.
  const disowned = pending.filter(({ phase, possiblyDelivered }) => phase !== 'sending' && !possiblyDelivered)
  return [
    ...compare('on screen', shown, [...new Set(shown)]),
    ...typed.filter((text) => !kept.includes(text)).map((text) => `message lost: ${text}`),
    ...disowned.flatMap(({ text, phase }) =>
      received.includes(text) ? `delivered, yet shown as ${phase}: ${text}` : [],
    ),
  ]
}

function asAllowed(outcome: string, allowed = ''): string {
  return allowed.split(' or ').includes(outcome) ? allowed : outcome
}

/** What must hold of a tab once the faults are over. */
export function checkTab(
  store: SessionStore,
  backend: Backend,
  wholeTruth: Truth,
  mayLack: readonly string[],
): string[] {
  const truth = backend.narrow?.(wholeTruth, store.records() as WireRecord[]) ?? wholeTruth
  const { connection, error } = store.getState()
  const timeline = withoutStoppedApprovals(store.getState().timeline, truth)
  const { lines, outcomes } = backend.read(truth)
  const idsOf = (records: readonly unknown[]) =>
    records.flatMap((record) => backend.idOf(record as WireRecord) ?? [])
  const [logged, stored] = [idsOf(store.records()), idsOf(truth.journal)]
  const reached = stored.findLastIndex((id) => logged.includes(id)) + 1
  const shown = timeline.items.map(lineOf)
  const excused = mayLack.map((text) => `user ${text}`).filter((line) => !shown.includes(line))
  const numbered = (outcome: string, index: number) => `turn ${index + 1} ${outcome}`
  const spinning = [
    connection !== 'live' && `the connection is ${connection} ${error?.code ?? ''}`,
    timeline.cost.status === 'pending' && 'the cost',
    timeline.status !== undefined && timeline.status !== 'idle' && `the session is ${timeline.status}`,
    ...timeline.turns.map(
      ({ id, outcome }) =>
        (outcome === 'running' || (isPaused(outcome) && id === timeline.turns.at(-1)?.id)) &&
        `${id} ${outcome}`,
    ),
    ...timeline.items.map((item) => 'streaming' in item && item.streaming && item.id),
    ...timeline.pending.map(({ text, phase }) => `${text} ${phase}`),
  ]
  return [
    ...spinning.filter(Boolean).map((what) => `spinning: ${what}`),
    ...compare('event', logged, stored.slice(0, reached)),
    ...stored.slice(reached).map((id) => `event never came: ${JSON.stringify(id)}`),
    ...compare(
      'item',
      shown,
      lines.filter((line) => !excused.includes(line)),
    ),
    ...compare(
      'outcome',
      timeline.turns.map(({ outcome }, index) => numbered(asAllowed(outcome, outcomes[index]), index)),
      outcomes.map(numbered),
    ),
  ]
}

export function checkMessages(typed: readonly string[], { prompts }: Truth): string[] {
  return compare('message', prompts.toSorted(), typed.toSorted())
}

/** A tab that lived through the faults shows what one that opens now shows. */
export function checkAgreement(
  timeline: Timeline,
  fresh: Timeline,
  backend: Backend,
  truth: Truth,
): string[] {
  // A fresh tab cannot have what the server has lost. Both tabs are still held to the journal.
  if (truth.forgotten.size) return []
  const { outcomes } = backend.read(truth)
  const parts = (it: Timeline) =>
    [
      ...it.items.filter(({ kind }) => backend.keepsPrompts || kind !== 'user'),
      ...it.turns.map((turn, index) =>
        outcomes[index]?.includes(' or ') ? { ...turn, outcome: undefined, error: undefined } : turn,
      ),
      it.usage,
      it.cost,
      { status: it.status },
      ...it.diagnostics.map(({ position, ...rest }) => rest),
    ].map((part) =>
      JSON.stringify(
        Object.entries(part)
          .filter(([, value]) => value !== undefined)
          .sort(([a], [b]) => a.localeCompare(b)),
      ),
    )
  return compare(
    'beside a fresh tab,',
    parts(withoutStoppedApprovals(timeline, truth)),
    parts(withoutStoppedApprovals(fresh, truth)),
  )
}
