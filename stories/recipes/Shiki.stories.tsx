import type { Meta, StoryObj } from '@storybook/react-vite'
import { expect, waitFor } from 'storybook/test'
import { createGate, say, scenario, user } from 'turnline/testing'
import { ShikiChat } from './Shiki.tsx'
import source from './Shiki.tsx?raw'
import { LOADING, recipe, seek } from './support.ts'

const midComment = createGate()
const session = scenario(
  user('Add a timeout to the tax lookup'),
  say(
    'This gives up after two seconds:\n\n```ts\n/* The tax service is slow in a sale.\n\n   Checkout must not wait',
    midComment,
    ' for it. */\nexport async function quoteTax(zip: string) {\n  const signal = AbortSignal.timeout(2000)\n  return fetch(`/tax/${zip}`, { signal })\n}\n```\n\n',
    "To see how often that will happen:\n\n```sql\nselect count(*) from lookups\nwhere service = 'tax' and ms > 2000;\n```",
  ),
)

export default {
  title: 'Recipes/Shiki',
  render: () => <ShikiChat sessionId="recipe" />,
  parameters: recipe(session, 'Shiki colours code a line at a time as it streams, light and dark.', source),
} satisfies Meta

export const Shiki: StoryObj = {
  async play({ canvas, canvasElement }) {
    const token = (text: RegExp) => canvas.findByText(text, { selector: 'code [style]' }, LOADING)
    await seek(canvasElement, session, midComment)
    // The comment's state has crossed a blank line into the one that is still open.
    const open = await token(/Checkout must not wait$/)
    await expect(open.style.color).toBe((await token(/The tax service/)).style.color)

    await seek(canvasElement, session)
    await token(/^select$/)
    const keyword = await token(/^export$/)
    keyword.style.colorScheme = 'light'
    await waitFor(() => expect(keyword).toHaveStyle({ color: '#cf222e' }))
    keyword.style.colorScheme = 'dark'
    await waitFor(() => expect(keyword).toHaveStyle({ color: '#ff7b72' }))
    keyword.style.colorScheme = ''
  },
}
