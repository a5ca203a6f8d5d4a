import type { ComponentType } from 'react'
import type { Answer } from '../../core/session/transport.ts'
import type { ToolItem } from '../../core/timeline/timeline.ts'
import { mainArgument } from './toolSummary.ts'

export interface ToolRendererProps<Input = unknown> {
  /** The input is the model's, and nothing has checked it against `Input`. */
  readonly call: ToolItem<Input>
  /** Answers a call that waits for the app: `{ toolCallId, data }`. */
  readonly onRespond?: (answer: Answer) => unknown
}

/** A component takes the place of the whole card, and `{ body }` of what opens under the line. */
export type ToolRenderer<Input = never> =
  | ComponentType<ToolRendererProps<Input>>
  | { readonly body?: ComponentType<ToolRendererProps<Input>>; readonly summary?: (input: Input) => string }

/** By tool name. */
export type ToolRenderers = Readonly<Record<string, ToolRenderer>>

interface ResolvedRenderer {
  readonly card?: ComponentType<ToolRendererProps>
  readonly body?: ComponentType<ToolRendererProps>
  readonly summary?: (input: unknown) => string
}

/** The app's renderer for a tool, in one shape whichever way it was written. */
export function rendererOf(name: string, tools: ToolRenderers | undefined): ResolvedRenderer {
  const renderer = tools && name && Object.hasOwn(tools, name) ? tools[name] : undefined
  if (!renderer) return {}
  // `memo` and `lazy` return objects, which `$$typeof` tells apart from `{ body, summary }`.
  const isComponent = typeof renderer === 'function' || '$$typeof' in renderer
  return (isComponent ? { card: renderer } : renderer) as ResolvedRenderer
}

/** The names of the tools whose renderer replaces the whole card. */
export function toolsWithCards(tools: ToolRenderers = {}): string[] {
  return Object.keys(tools).filter((name) => rendererOf(name, tools).card)
}

/** The words beside a call's name. */
export function summaryOf(call: ToolItem, tools: ToolRenderers | undefined): string | undefined {
  const { summary = mainArgument } = rendererOf(call.name, tools)
  try {
    return summary(call.input)
  } catch {
    // The model's input was not what the app's summary expected.
    return mainArgument(call.input)
  }
}
