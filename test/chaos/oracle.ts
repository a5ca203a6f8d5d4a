import type { Item, SessionStore, Timeline } from 'turnline/core'
import type { WireRecord } from 'turnline/testing/server'

/** What the server says happened. Nothing here uses the kit's dialect or reducer. */
export interface Truth {
  readonly journal: readonly WireRecord[]
  readonly prompts: readonly string[]
}

interface Envelope {
  readonly type: string
  readonly data: {
    readonly turnSeq?: number
    readonly text?: string
    readonly id?: string
    readonly arguments?: unknown
    readonly content?: readonly { readonly text: string }[]
    readonly isError?: boolean
    readonly name?: string
    readonly outcome?: string
    readonly failureClass?: string
    readonly value?: { readonly reason?: string }
  }
}

/** The conversation that the journal holds, a line for each item, and each turn's outcome. */
function readJournal({ journal, prompts }: Truth) {
  const envelopes = journal as readonly unknown[] as readonly Envelope[]
  const lines: string[] = []
  const outcomes: string[] = []
  const end = (outcome: string) => outcomes.splice(-1, 1, outcome.replace('_', '-'))
  for (const { type, data } of envelopes) {
    if (type.endsWith('_STARTED')) {
      if (data.turnSeq === outcomes.length) end('running')
      else lines.push(`user ${prompts[outcomes.push('running') - 1]}`)
    } else if (type === 'TEXT_MESSAGE_CONTENT') lines.push(`text ${data.text}`)
    else if (type === 'TOOL_CALL_START') {
      const result = envelopes.find((it) => it.type === 'TOOL_CALL_RESULT' && it.data.id === data.id)?.data
      const status = result ? (result.isError ? 'failed' : 'succeeded') : 'interrupted'
      lines.push(`tool ${data.id} ${JSON.stringify(data.arguments)} ${status} ${result?.content?.[0]?.text}`)
    } else if (type.endsWith('_ERROR'))
      end(data.failureClass === 'step_budget_exceeded' ? 'limit-reached' : 'failed')
    else if (type.endsWith('_FINISHED')) end(String(data.outcome))
    else if (type === 'CUSTOM') {
      const park = String(data.name).replace('aex.session.', '')
      if (park === 'idle') end(data.value?.reason === 'cancel_requested' ? 'cancelled' : 'succeeded')
      else if (park !== 'settled' && outcomes.at(-1) !== 'limit-reached') end(park)
    }
  }
  return { lines, outcomes }
}

function lineOf(item: Item): string {
  if (item.kind === 'notice') return `notice ${item.notice.type}`
  if (item.kind !== 'tool') return `${item.kind} ${item.text}`
  return `tool ${item.toolCallId} ${JSON.stringify(item.input)} ${item.status} ${item.output}`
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

/** What must hold of a tab once the faults are over. */
export function checkTab(store: SessionStore, truth: Truth): string[] {
  const { timeline, connection, error } = store.getState()
  const { lines, outcomes } = readJournal(truth)
  const logged = (store.records() as WireRecord[]).filter(
    (record) => 'specversion' in record && !(record.data as WireRecord).delta,
  )
  const idsOf = (records: readonly WireRecord[]) => records.map(({ id }) => id)
  const reached = truth.journal.findLastIndex(({ id }) => idsOf(logged).includes(id)) + 1
  const numbered = (outcome: string, index: number) => `turn ${index + 1} ${outcome}`
  const spinning = [
    connection !== 'live' && `the connection is ${connection} ${error?.code ?? ''}`,
    timeline.cost.status === 'pending' && 'the cost',
    timeline.status !== undefined && timeline.status !== 'idle' && `the session is ${timeline.status}`,
    ...timeline.turns.map(
      ({ id, outcome }) => /running|awaiting|suspended/.test(outcome) && `${id} ${outcome}`,
    ),
    ...timeline.items.map((item) => 'streaming' in item && item.streaming && item.id),
    ...timeline.pending.map(({ text, phase }) => `${text} ${phase}`),
  ]
  return [
    ...spinning.filter(Boolean).map((what) => `spinning: ${what}`),
    ...compare('event', idsOf(logged), idsOf(truth.journal.slice(0, reached))),
    ...idsOf(truth.journal.slice(reached)).map((id) => `event never came: ${String(id)}`),
    ...compare('item', timeline.items.map(lineOf), lines),
    ...compare(
      'outcome',
      timeline.turns.map(({ outcome }, index) => numbered(outcome, index)),
      outcomes.map(numbered),
    ),
  ]
}

export function checkMessages(typed: readonly string[], { prompts }: Truth): string[] {
  return compare('message', prompts.toSorted(), typed.toSorted())
}

/** A tab that lived through the faults shows what one that opens now shows. */
export function checkAgreement(timeline: Timeline, fresh: Timeline): string[] {
  const parts = (it: Timeline) =>
    [
      ...it.items,
      ...it.turns,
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
  return compare('beside a fresh tab,', parts(timeline), parts(fresh))
}
