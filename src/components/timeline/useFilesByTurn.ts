'use client'
import { useMemo } from 'react'
import type { OutputFile } from '../../core/session/transport.ts'
import { isOpen, type Turn } from '../../core/timeline/timeline.ts'
import { useStable } from '../../markdown/useStable.ts'
import { bisect } from '../../util/data.ts'

/** Looks up the output files of a turn. A turn's list keeps its identity while its files stay the same. */
export function useFilesByTurn(
  files: readonly OutputFile[] | undefined,
  turns: readonly Turn[],
): (turnId: string) => readonly OutputFile[] | undefined {
  const groups = useStable(useMemo(() => groupByTurn(files ?? [], turns), [files, turns]))
  return (turnId) => (Object.hasOwn(groups, turnId) ? groups[turnId] : undefined)
}

function groupByTurn(files: readonly OutputFile[], turns: readonly Turn[]): Record<string, OutputFile[]> {
  const groups = new Map<string, OutputFile[]>()
  for (const file of files) {
    const turn = turnOf(file, turns)
    if (!turn) continue
    const group = groups.get(turn.id) ?? []
    group.push(file)
    groups.set(turn.id, group)
  }
  return Object.fromEntries(groups)
}

/** The turn in which a file was made. A file with no time goes to the last turn that has ended. */
function turnOf({ createdAt }: OutputFile, turns: readonly Turn[]): Turn | undefined {
  if (createdAt === undefined) return turns.findLast(({ outcome }) => !isOpen(outcome))
  const firstLater = bisect(
    turns.length,
    (index) => (turns[index]?.startedAt ?? turns[index]?.endedAt ?? Infinity) > createdAt,
  )
  return turns[Math.max(0, firstLater - 1)]
}
