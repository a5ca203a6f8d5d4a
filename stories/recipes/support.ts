import { expect, fireEvent, waitFor, within } from 'storybook/test'
import type { Moment, Recording } from 'turnline/testing'

/** The parameters of a recipe whose docs page shows `code` in full. */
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
  const value = String(scenario.positionOf(moment))
  // A player that is still mounting returns to its starting position, so drag until it holds.
  await waitFor(async () => {
    const slider = within(canvas).getByRole('slider')
    await fireEvent.change(slider, { target: { value } })
    // Records reach React on the next frame.
    await new Promise(requestAnimationFrame)
    await expect(slider).toHaveValue(value)
  }, LOADING)
}

/** For what waits on code that loads on demand. */
export const LOADING = { timeout: 12_000 }
