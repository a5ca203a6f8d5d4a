import type { Timeline, ToolItem, ToolStatus } from '../core/timeline/timeline.ts'
import { durationOfCall } from './trace.ts'

/** The counts and times of one tool's calls. A call with no known duration counts towards neither `medianMs` nor `slowest`. */
export interface ToolFigures {
  readonly name: string
  readonly calls: number
  readonly failures: number
  readonly denials: number
  readonly medianMs?: number
  readonly slowest?: { readonly id: string; readonly ms: number }
}

/** The figures of each tool. The tool with the slowest call comes first. */
export function figuresByTool({ items }: Timeline): ToolFigures[] {
  const callsByName = new Map<string, ToolItem[]>()
  for (const item of items) {
    if (item.kind !== 'tool') continue
    const calls = callsByName.get(item.name) ?? []
    calls.push(item)
    callsByName.set(item.name, calls)
  }
  const figures = [...callsByName].map(([name, calls]) => figuresOf(name, calls))
  return figures.sort((a, b) => (b.slowest?.ms ?? -1) - (a.slowest?.ms ?? -1))
}

function figuresOf(name: string, calls: readonly ToolItem[]): ToolFigures {
  const countOf = (status: ToolStatus) => calls.filter((call) => call.status === status).length
  const timed = calls.flatMap((call) => {
    const ms = durationOfCall(call)
    return ms === undefined ? [] : { id: call.id, ms }
  })
  timed.sort((a, b) => b.ms - a.ms)
  return {
    name,
    calls: calls.length,
    failures: countOf('failed'),
    denials: countOf('denied'),
    medianMs: medianOf(timed.map(({ ms }) => ms)),
    slowest: timed[0],
  }
}

function medianOf(sorted: readonly number[]): number | undefined {
  const middle = (sorted.length - 1) / 2
  const before = sorted[Math.floor(middle)]
  const after = sorted[Math.ceil(middle)]
  return before === undefined || after === undefined ? undefined : (before + after) / 2
}
