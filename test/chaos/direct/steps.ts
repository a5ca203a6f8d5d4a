// What users do, and what happens to their pages. A user acts only on what the page in front of them shows.
import { setTimeout as sleep } from 'node:timers/promises'
import { isOpen } from 'turnline/core'
import type { Random } from '../random.ts'
import type { View } from './contract.ts'
import type { Surroundings, Tab } from './tab.ts'

export interface World extends Surroundings {
  readonly tabs: readonly [Tab, ...Tab[]]
  readonly random: Random
  /** What goes on beside the steps, such as a spell offline. The faults are over once all have ended. */
  readonly spells: Promise<void>[]
  /** The pages that are to die at a bad moment, each with the function that counts those down. */
  readonly doomed: Map<string, () => void>
  losesNextResponse: boolean
}

/** The tab has a page, which shows `view`. */
type Step = (world: World, tab: Tab, view: View) => void | Promise<void>

function pickFrom<T>({ random }: World, list: readonly T[]): T | undefined {
  return list[random.int(0, list.length - 1)]
}

function newPrompt({ ledger }: World): string {
  return `p${ledger.sent.length + 1}`
}

function send(world: World, tab: Tab, text = newPrompt(world), replaces?: string): void {
  if (!tab.pageId()) return
  world.ledger.sent.push(text)
  tab.act({ type: 'send', text, replaces })
}

export function waitingCalls({ timeline: { items, turns } }: View): string[] {
  const turn = turns.at(-1)
  if (turn?.outcome !== 'awaiting-approval') return []
  return items
    .filter((item) => item.kind === 'tool')
    .filter((call) => call.turnId === turn.id && call.status === 'awaiting-approval')
    .filter((call) => call.approval?.approved === undefined)
    .map((call) => call.toolCallId)
}

export function answer({ ledger, random }: World, tab: Tab, toolCallId: string): void {
  const approved = random.chance(0.75)
  if (approved) ledger.approved.add(toolCallId)
  tab.act({ type: 'answer', toolCallId, approved }, (result) => {
    ledger.note(result === 'done' ? 'approval answered' : 'answer refused')
  })
}

function replacePrompt(world: World, tab: Tab, { timeline }: View): void {
  const prompts = timeline.items.filter((item) => item.kind === 'user')
  const prompt = world.random.chance(0.6) ? prompts.at(-1) : pickFrom(world, prompts)
  if (!prompt || isOpen(timeline.turns.at(-1)?.outcome)) return
  world.ledger.note('prompt edited or regenerated')
  world.ledger.hasHadVersions = true
  send(world, tab, world.random.chance(0.5) ? prompt.text : newPrompt(world), prompt.messageId)
}

/** Ends a tab's page, and gives it another: at once for a reload, and in a while after a kill. */
function endPage({ ledger, server, random, spells }: World, tab: Tab, how: 'kill' | 'reload'): void {
  const pageId = tab.pageId()
  if (!pageId) return
  ledger.trace(`${tab.name}: ${how}`)
  ledger.note(how === 'kill' ? 'page killed' : 'page reloaded')
  if (server.isServing(pageId)) ledger.note('page gone in mid-run')
  const awayMs = how === 'kill' ? random.pick([0, 50, 300, 1800]) : 0
  async function comeBack(): Promise<void> {
    await sleep(awayMs)
    await tab.open()
  }
  spells.push(tab.close(how).then(comeBack))
}

async function spendOffline(
  { tabs, offline, server, ledger, random }: World,
  { device }: Tab,
): Promise<void> {
  if (offline.has(device)) return
  const affected = tabs.filter((tab) => tab.device === device)
  offline.add(device)
  for (const tab of affected) {
    tab.act({ type: 'offline' })
    const pageId = tab.pageId()
    if (!pageId || !server.isServing(pageId)) continue
    ledger.note('run cut by going offline')
    server.cut(pageId)
  }
  await sleep(random.pick([100, 300, 700, 2000]))
  offline.delete(device)
  for (const tab of affected) tab.act({ type: 'online' })
}

export const STEPS = {
  /** The likeliest thing to do next: answer what waits, or else write once the turn is over. */
  goOn(world, tab, view) {
    const waiting = pickFrom(world, waitingCalls(view))
    if (view.connection === 'failed') tab.act({ type: 'reconnect' })
    else if (waiting) answer(world, tab, waiting)
    else if (!isOpen(view.timeline.turns.at(-1)?.outcome)) send(world, tab)
  },
  send: (world, tab) => send(world, tab),
  sendTwice(world, tab) {
    const other = pickFrom(
      world,
      world.tabs.filter((each) => each !== tab && each.pageId()),
    )
    if (!other) return
    world.ledger.note('two places sent at once')
    send(world, tab)
    send(world, other)
  },
  async answerEverywhere(world) {
    for (const tab of world.tabs) tab.act({ type: 'focus' })
    await sleep(40)
    const views = await Promise.all(world.tabs.map((tab) => tab.look()))
    const offers = views.map((view) => (view ? waitingCalls(view) : []))
    const toolCallId = pickFrom(world, offers.flat())
    if (!toolCallId) return
    const offering = world.tabs.filter((_, index) => offers[index]?.includes(toolCallId))
    if (offering.length > 1) world.ledger.note('one call answered in two places at once')
    for (const tab of offering) answer(world, tab, toolCallId)
  },
  stop({ ledger }, tab, { timeline }) {
    if (!isOpen(timeline.turns.at(-1)?.outcome)) return
    tab.act({ type: 'stop' }, (result) => {
      if (result === 'done') ledger.note('turn stopped')
    })
  },
  replacePrompt,
  switchVersion(world, tab, { timeline }) {
    const turn = pickFrom(
      world,
      timeline.turns.filter(({ versions }) => versions),
    )
    if (!turn?.versions) return
    const index = (turn.versions.index + 1) % turn.versions.count
    tab.act({ type: 'show', turnId: turn.id, index }, (result) => {
      if (result === 'done') world.ledger.note('version switched')
    })
  },
  retry({ ledger }, tab, { timeline }) {
    const message = timeline.pending.find(({ phase }) => phase === 'failed' || phase === 'undelivered')
    if (!message) return
    ledger.retried.push(message.text)
    ledger.note('message retried by the user')
    tab.act({ type: 'retry', id: message.id })
  },
  focus: (_, tab) => tab.act({ type: 'focus' }),
  reload: (world, tab) => endPage(world, tab, 'reload'),
  kill: (world, tab) => endPage(world, tab, 'kill'),
  /** Chance alone would seldom hit the moment of a save, a request, an execution or a call's end. */
  doom(world, tab) {
    const how = world.random.pick(['kill', 'kill', 'reload'] as const)
    let momentsLeft = world.random.int(1, 6)
    world.doomed.set(tab.pageId() ?? '', () => {
      momentsLeft--
      if (momentsLeft === 0) endPage(world, tab, how)
    })
  },
  goOffline: (world, tab) => void world.spells.push(spendOffline(world, tab)),
  loseResponse(world) {
    world.losesNextResponse = true
  },
} satisfies Record<string, Step>

export type StepName = keyof typeof STEPS
