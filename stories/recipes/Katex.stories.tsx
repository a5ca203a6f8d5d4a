import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect, waitFor } from 'storybook/test'
import { createGate, say, scenario, user } from 'turnline/testing'
import { MathChat } from './Katex.tsx'
import source from './Katex.tsx?raw'
import { recipe, seek } from './support.ts'

const midFormula = createGate()
const session = scenario(
  user('How many teapots should we order at a time?'),
  say(
    'A teapot costs $4 and $7 goes on each delivery. With a yearly demand $$D$$, a delivery fee $$K$$ and a storage cost $$h$$, the cheapest batch is\n\n',
    '$$\nQ^* = \\sqrt{\\frac{2DK',
    midFormula,
    '}{h}} = \\sqrt{\\frac{2 \\cdot 1400 \\cdot 7}{1}} = 140\n$$\n\n',
    'So order **140 teapots**, ten times a year.',
  ),
)

export default {
  title: 'Recipes/Math with KaTeX',
  render: () => <MathChat sessionId="recipe" />,
  parameters: recipe(session, 'Math between double dollar signs is typeset. Prices stay text.', source),
} satisfies Meta

export const MathWithKatex: StoryObj = {
  name: 'Math with KaTeX',
  async play({ canvas, canvasElement }) {
    const all = (selector: string) => canvasElement.querySelectorAll(selector)
    const prices = () => canvas.getByText(/costs \$4 and \$7 goes/, { selector: 'p' })
    await seek(canvasElement, session, midFormula)
    const unfinished = await canvas.findByText(/\\frac\{2DK$/)
    await expect(getComputedStyle(unfinished).color).toBe(getComputedStyle(prices()).color)
    await expect(all('.katex')).toHaveLength(3)

    await seek(canvasElement, session)
    await waitFor(() => expect(all('.katex-display math mfrac')).toHaveLength(2))
    await expect(all('.katex-error')).toHaveLength(0)
    await expect(prices()).toBeVisible()
    // Fails when the stylesheet is for another version's class names.
    await expect(all('.katex-html > *')[0]).toHaveStyle({ display: 'inline-block' })
  },
}
