import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect, waitFor } from 'storybook/test'
import { scenarios } from 'turnline/testing'
import { Isolated } from './Isolated.tsx'
import { recipe, seek } from './support.ts'
import css from './tailwind.css?inline'
import cssSource from './tailwind.css?raw'
import { TailwindChat } from './Tailwind.tsx'
import source from './Tailwind.tsx?raw'

const session = scenarios.parallelTools
const stylesheet = cssSource.replace('../../src', 'turnline').replace(/ source\(none\)|@source.*\n/g, '')

export default {
  title: 'Recipes/Tailwind',
  render: () => (
    <Isolated css={css}>
      <TailwindChat sessionId="recipe" />
    </Isolated>
  ),
  parameters: recipe(
    session,
    `With Tailwind 4, import the kit's styles in your stylesheet, and nowhere else:\n\n~~~css\n${stylesheet}~~~`,
    source,
  ),
} satisfies Meta

export const Tailwind: StoryObj = {
  async play({ canvas, canvasElement }) {
    const root = (await canvas.findByTestId('isolated')).shadowRoot!
    const styleOf = (selector: string) => getComputedStyle(root.querySelector(selector)!)
    await seek(canvasElement, session, 'delta')
    await waitFor(() => expect(styleOf('.rounded-2xl:has([data-streaming])').borderTopWidth).toBe('1px'))

    await seek(canvasElement, session)
    // The kit beats the reset, and a utility beats the kit.
    await waitFor(() => expect(styleOf('.tl-markdown ol').listStyleType).toBe('decimal'))
    await expect(styleOf('.tl-chat').fontSize).toBe('14px')
    await expect(styleOf('.tl-bubble').backgroundColor).toMatch(/^okl.* 0\.15\)$/)

    const margins = [root, canvasElement].map((parent) => {
      const paragraph = parent.appendChild(document.createElement('p'))
      const { marginTop } = getComputedStyle(paragraph)
      paragraph.remove()
      return parseFloat(marginTop) > 0
    })
    await expect(margins, 'the reset applies inside, and only there').toEqual([false, true])
  },
}
