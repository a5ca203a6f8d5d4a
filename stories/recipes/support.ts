import { fireEvent, within } from 'storybook/test'
import type { Moment, Recording } from 'turnline/testing'

/** The parameters of a recipe whose docs page shows these files in full. */
export function recipe(scenario: Recording, description: string, code: string) {
  return {
    scenario,
    layout: 'fullscreen',
    docs: {
      description: { component: description },
      source: { code, language: 'tsx' },
      canvas: { sourceState: 'shown' },
    },
  }
}

/** Drags the player's scrubber to a moment, or with none, to the end. */
export async function seek(canvas: HTMLElement, scenario: Recording, moment: Moment = Infinity) {
  const target = { value: scenario.positionOf(moment) }
  await fireEvent.change(await within(canvas).findByRole('slider'), { target })
}

/** For what waits on a library that loads on demand. */
export const LOADING = { timeout: 12_000 }
