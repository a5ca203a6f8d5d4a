// Compares the ledger with the store and the pages. Each problem is its kind, a colon, and the case.
import { agUi } from 'turnline/ag-ui'
import { aiSdk } from 'turnline/ai-sdk'
import { buildTimeline, type Item, isOpen, localRecord, type Timeline, type ToolItem } from 'turnline/core'
import { z } from 'zod'
import { type DirectBackend, outputOf, type View } from './contract.ts'
import type { Ledger } from './ledger.ts'

/** The views of the open pages, by the name of each tab. */
export type Views = ReadonlyMap<string, View>

/** What the store has, in all versions. */
export interface Contents {
  readonly prompts: readonly string[]
  readonly calls: readonly ToolItem[]
}

const PromptSchema = z.object({ type: z.literal('turnline.prompt'), text: z.string(), turnId: z.string() })

const countOf = (list: readonly string[], value: string) => list.filter((each) => each === value).length
const callsIn = ({ items }: Timeline) => items.filter((item) => item.kind === 'tool')

export function contentsOfLog(records: readonly unknown[], backend: DirectBackend): Contents {
  const prompts = records.flatMap((record) => PromptSchema.safeParse(record).data ?? [])
  const paths = prompts.map(({ turnId }) => [...records, localRecord('show', { leafId: turnId })])
  const fold = (log: unknown[]) =>
    backend === 'ai-sdk' ? buildTimeline(log, aiSdk) : buildTimeline(log, agUi)
  return { prompts: prompts.map(({ text }) => text), calls: paths.map(fold).flatMap(callsIn) }
}

export function contentsOfTimeline(timeline: Timeline): Contents {
  const prompts = timeline.items.flatMap((item) => (item.kind === 'user' ? item.text : []))
  return { prompts, calls: callsIn(timeline) }
}

/** These need only the route's own count, and no later event can put them right. */
export function* checkRoute(ledger: Ledger): Generator<string> {
  const { executed, needsApproval, approved, requests, sent, retried, errors } = ledger
  for (const id of new Set(executed)) {
    if (countOf(executed, id) > 1) yield `call executed twice: ${id}`
    if (needsApproval.has(id) && !approved.has(id)) yield `call executed with no approval: ${id}`
  }
  for (const start of new Set(requests)) {
    const allowed = Math.max(1, countOf(sent, start)) + countOf(retried, start)
    if (countOf(requests, start) > allowed) yield `request repeated: from ${start}`
  }
  for (const error of errors) yield `error thrown: ${error}`
}

/** Tabs of one device may show the same pending message, which then counts once. */
function pendingTexts(views: Views): string[] {
  const messages = [...views.values()].flatMap(({ timeline }) => timeline.pending)
  return [...new Map(messages.map(({ id, text }) => [id, text])).values()]
}

export function* checkLosses(ledger: Ledger, { prompts, calls }: Contents, views: Views): Generator<string> {
  const kept = [...prompts, ...pendingTexts(views)]
  for (const text of new Set(ledger.sent)) {
    if (countOf(kept, text) < countOf(ledger.sent, text)) yield `prompt lost: ${text}`
  }
  for (const [id, shown] of ledger.shownFinished) {
    const copies = calls.filter(({ toolCallId }) => toolCallId === id)
    const hasOutput = copies.some(({ status, output }) => status === 'succeeded' && output === outputOf(id))
    const hasSameFailure = shown === 'failed' && copies.some(({ status }) => status === 'failed')
    if (!hasOutput && !hasSameFailure) yield `finished call lost: ${id} is ${copies[0]?.status ?? 'absent'}`
  }
}

export function* checkClaims(ledger: Ledger, { prompts, calls }: Contents, views: Views): Generator<string> {
  const pending = pendingTexts(views)
  for (const text of new Set(ledger.sent)) {
    const allowed = countOf(ledger.sent, text) + countOf(ledger.retried, text)
    const logged = countOf(prompts, text)
    if (logged > allowed) yield `prompt stored twice: ${text}`
    else if (ledger.requests.includes(text) && logged + countOf(pending, text) > allowed)
      yield `prompt both stored and pending: ${text}`
  }
  for (const id of new Set(ledger.executed)) {
    const copies = calls.filter(({ toolCallId }) => toolCallId === id)
    if (copies.length && copies.every(({ status }) => status === 'denied'))
      yield `executed call stored as denied: ${id}`
  }
}

export function* checkAtRest(views: Views): Generator<string> {
  for (const [name, { timeline, connection, unsaved }] of views) {
    const open = timeline.turns.find(({ outcome }) => outcome === 'running')
    const last = timeline.turns.at(-1)
    const moving = timeline.pending.find(({ phase }) => phase === 'sending' || phase === 'queued')
    if (connection !== 'live') yield `page not live: ${name} is ${connection}`
    if (open) yield `turn left running: turn ${open.number} in ${name}`
    else if (isOpen(last?.outcome)) yield `turn left waiting: ${name} is ${last?.outcome}`
    if (moving) yield `message left on its way: ${moving.text} is ${moving.phase} in ${name}`
    if (unsaved) yield `page left unsaved: ${name}`
  }
}

function describeItem(item: Item): string {
  if (item.kind === 'tool') return `${item.toolCallId} ${item.status} ${item.output ?? ''}`
  if (item.kind === 'notice') return JSON.stringify(item.notice)
  return `${item.kind} ${item.text}`
}

/** Messages alone do not say how a turn ended, or which versions it has. */
function describe({ items, turns }: Timeline, hasRecords: boolean): string[] {
  const endings = turns.map(({ outcome, versions }) => `turn ${outcome} ${JSON.stringify(versions) ?? ''}`)
  return [...items.map(describeItem), ...(hasRecords ? endings : [])]
}

export function* checkAgreement(views: Views, hasRecords: boolean): Generator<string> {
  const [first, ...others] = [...views].map(([name, view]) => ({
    name,
    lines: describe(view.timeline, hasRecords),
  }))
  if (!first) return
  for (const { name, lines } of others) {
    const longer = lines.length > first.lines.length ? lines : first.lines
    const at = longer.findIndex((_, index) => lines[index] !== first.lines[index])
    if (at >= 0)
      yield `pages disagree: ${first.name} has "${first.lines[at]}" where ${name} has "${lines[at]}"`
  }
}
