import * as kit from 'turnline'
import * as inspector from 'turnline/inspector'
import * as player from 'turnline/player'
import { scenarios } from 'turnline/testing'
import { expect, test } from 'vitest'

type Story = { readonly component?: unknown; readonly parameters?: { readonly scenario?: unknown } }

const files = Object.values(
  import.meta.glob<Record<string, Story>>('../../stories/*.stories.tsx', { eager: true }),
).map(({ default: meta, ...stories }) => ({ component: meta?.component, stories: Object.values(stories) }))

test('every public component has a story', () => {
  const shown = files.filter(({ stories }) => stories.length).map(({ component }) => component)
  const components = Object.entries({ ...kit, ...inspector, ...player }).filter(([name]) =>
    /^[A-Z][a-z]/.test(name),
  )
  expect(components).toContainEqual(['Chat', kit.Chat])
  expect(components.filter(([, component]) => !shown.includes(component)).map(([name]) => name)).toEqual([])
})

test('every scenario of the catalogue is played in a chat', () => {
  const played = files
    .find(({ component }) => component === kit.Chat)
    ?.stories.map((story) => story.parameters?.scenario)
  expect(
    Object.entries(scenarios)
      .filter(([, scenario]) => !played?.includes(scenario))
      .map(([name]) => name),
  ).toEqual([])
})
