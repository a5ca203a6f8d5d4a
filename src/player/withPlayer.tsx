'use client'
import { type ComponentType, type ReactElement, useMemo } from 'react'
import type { Dialect } from '../core/timeline/dialect.ts'
import { useStable } from '../markdown/useStable.ts'
import type { Recording } from '../testing/scenario.ts'
import { Player, type PlayerArgs, type PlayerProps } from './Player.tsx'

type Args = Readonly<Record<string, unknown>>

/** A story's `parameters`. One with neither is left as it is. */
export interface PlayerParameters<StoryArgs = never> {
  /** What to play. A function makes it from the story's args. */
  readonly scenario?: Recording | ((args: StoryArgs) => Recording)
  /** Lets the reviewer drop a log from one of these backends. */
  readonly dialects?: readonly Dialect[]
}

interface StoryContext {
  readonly args: object
  readonly parameters: object
  readonly viewMode?: string
}

/** Storybook keeps an arg in the URL only if the story has a type for it. */
export const playerArgTypes = {
  position: {
    type: 'number',
    control: { type: 'number', min: 0 },
    description: 'Records shown',
    table: { category: 'Player' },
  },
  open: {
    type: 'string',
    control: 'text',
    description: 'Cards opened or closed',
    table: { category: 'Player' },
  },
  theme: {
    type: 'string',
    control: 'inline-radio',
    options: ['light', 'dark'],
    table: { category: 'Player' },
  },
  speed: { type: 'number', control: { type: 'number', min: 0.25 }, table: { category: 'Player' } },
} as const

/** A Storybook decorator that plays `parameters.scenario`. Give it `useArgs` from `storybook/preview-api`. */
export function withPlayer(
  useArgs: () => readonly [unknown, (change: PlayerArgs) => void, ...unknown[]],
): (Story: ComponentType<{ args?: Args }>, context: StoryContext) => ReactElement {
  return function PlayerDecorator(Story, context) {
    const [, updateArgs] = useArgs()
    const { scenario, dialects } = context.parameters as PlayerParameters<Args>
    if (!scenario && !dialects) return <Story />
    const { position, open, theme, speed, ...args } = context.args as PlayerArgs & Args
    const style = { blockSize: context.viewMode === 'docs' ? '32rem' : '100dvh' }
    return (
      <StoryPlayer
        {...{ scenario, args, dialects, position, open, theme, speed, style }}
        onChange={updateArgs}
      >
        <Story args={args} />
      </StoryPlayer>
    )
  }
}

/** A component of its own, since Storybook forbids React's hooks beside its own. */
function StoryPlayer({
  scenario,
  args,
  ...rest
}: Omit<PlayerProps, 'scenario'> & PlayerParameters<Args> & { readonly args: Args }) {
  const stable = useStable(args)
  const source = useMemo(
    () => (typeof scenario === 'function' ? scenario(stable) : scenario),
    [scenario, stable],
  )
  return <Player scenario={source} {...rest} />
}
