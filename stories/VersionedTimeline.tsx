import { useMemo, useState } from 'react'
import { Timeline, type TimelineProps } from 'turnline'
import { type Branch, pathOf } from './versions.ts'

interface Props extends Omit<TimelineProps, 'timeline'> {
  readonly branches: readonly Branch[]
  /** The ids of the versions to show at first. */
  readonly chosen?: readonly string[]
}

/** A `<Timeline>` whose versions can be switched and deleted, with no session behind it. */
export function VersionedTimeline({ branches: given, chosen: chosenAtFirst = [], ...rest }: Props) {
  const [branches, setBranches] = useState(given)
  const [chosen, setChosen] = useState(chosenAtFirst)
  const timeline = useMemo(() => pathOf(branches, chosen), [branches, chosen])

  function showVersion(turnId: string, index: number): void {
    const ids = versionsOf(turnId, branches).map(({ id }) => id)
    setChosen([...chosen.filter((id) => !ids.includes(id)), ids[index]!])
  }

  return (
    <Timeline
      timeline={timeline}
      onShowVersion={showVersion}
      onDeleteVersion={(turnId) => setBranches(without(turnId, branches))}
      {...rest}
    />
  )
}

function versionsOf(turnId: string, branches: readonly Branch[]): readonly Branch[] {
  if (branches.some(({ id }) => id === turnId)) return branches
  return branches.flatMap(({ next = [] }) => versionsOf(turnId, next))
}

function without(turnId: string, branches: readonly Branch[]): Branch[] {
  return branches
    .filter(({ id }) => id !== turnId)
    .map((branch) => ({ ...branch, next: without(turnId, branch.next ?? []) }))
}
