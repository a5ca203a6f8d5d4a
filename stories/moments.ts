import type { Item, Timeline } from 'turnline/core'
import type { Moment, Recording } from 'turnline/testing'

/** A story that plays a scenario, standing at a moment or at its end. */
export const played = (scenario: Recording, moment?: Moment) => ({
  parameters: { scenario, layout: 'fullscreen' },
  args: moment === undefined ? {} : { position: scenario.positionOf(moment) },
})

/** The moment at which the agent has written these words. */
export const wrote = (words: string) => (timeline: Timeline) =>
  timeline.items.some((item) => 'streaming' in item && item.text.includes(words))

/** The items of one kind, at a moment. */
export function itemsOf<Kind extends Item['kind']>(kind: Kind, scenario: Recording, moment?: Moment) {
  return scenario.timeline(moment).items.filter((item): item is Item & { kind: Kind } => item.kind === kind)
}

/** For a component that fills its parent. */
export const fullPage = { layout: 'fullscreen', fill: true }
