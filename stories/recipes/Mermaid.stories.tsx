import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect, waitFor } from 'storybook/test'
import { createGate, say, scenario, user } from 'turnline/testing'
import { DiagramChat } from './Mermaid.tsx'
import source from './Mermaid.tsx?raw'
import { LOADING, recipe, seek } from './support.ts'

const midDiagram = createGate()
const session = scenario(
  user('Draw how an order gets paid'),
  say(
    'This draft has a bracket missing, so it stays code:\n\n```mermaid\nflowchart LR\n  Cart --> Pay[Payment\n```\n\n',
    'Here it is in full:\n\n```mermaid\nflowchart LR\n  Cart --> Payment',
    midDiagram,
    '\n  Payment -->|paid| Order\n  Payment -->|declined| Retry\n```\n\n',
    'Stock stays reserved during a retry.',
  ),
)

export default {
  title: 'Recipes/Mermaid',
  render: () => <DiagramChat sessionId="recipe" />,
  parameters: recipe(
    session,
    'A `mermaid` fence is drawn once it is complete. Until then, or if it does not parse, it shows as code.',
    source,
  ),
} satisfies Meta

/** The mean red of what is painted, from 0 to 255. */
async function brightness(image: HTMLImageElement): Promise<number> {
  await image.decode()
  const context = new OffscreenCanvas(200, 100).getContext('2d')!
  context.drawImage(image, 0, 0, 200, 100)
  const { data } = context.getImageData(0, 0, 200, 100)
  const reds = data.filter((_, index) => index % 4 === 0 && data[index + 3] === 255)
  return reds.reduce((sum, red) => sum + red, 0) / reds.length
}

export const Mermaid: StoryObj = {
  async play({ canvas, canvasElement }) {
    const code = () => [...canvasElement.querySelectorAll('pre')].map((pre) => pre.textContent.trim())
    const diagram = () => canvas.queryByAltText<HTMLImageElement>(/^flowchart/)
    await waitFor(() => expect(diagram()?.src).toContain('declined'), LOADING)

    // What has come so far would parse.
    await seek(canvasElement, session, midDiagram)
    await waitFor(() => expect(code()[1]).toMatch(/Cart --> Payment$/))
    await expect(diagram()).toBeNull()

    await seek(canvasElement, session)
    await waitFor(() => expect(diagram()?.src).toContain('declined'), LOADING)
    await expect(code()).toEqual(['flowchart LR\n  Cart --> Pay[Payment'])

    const { style } = diagram()!.closest<HTMLElement>('.tl-markdown')!
    style.colorScheme = 'dark'
    await waitFor(async () => expect(await brightness(diagram()!)).toBeLessThan(128), LOADING)
    style.colorScheme = 'light'
    await waitFor(async () => expect(await brightness(diagram()!)).toBeGreaterThan(128), LOADING)
    style.colorScheme = ''
  },
}
