'use client'
import { type ReactElement, useMemo } from 'react'
import { useLabels } from '../components/labels/useLabels.ts'
import { Button } from '../components/shared/Button.tsx'
import { Icon } from '../components/shared/Icon.tsx'
import { Section } from '../components/shared/Section.tsx'
import { DisclosureContext } from '../components/shared/useDisclosure.ts'
import { ToolBody } from '../components/tool/ToolBody.tsx'
import { failureReason } from '../components/tool/toolSummary.ts'
import { Terminal } from '../components/viewers/Terminal.tsx'
import { useInspectorLabels } from './labels.ts'
import type { ViewProps } from './state.ts'
import { useClock } from './time.ts'
import { durationOfCall, timeOf, type TracedFailure } from './trace.ts'

/** The selected record: what failed there, the call that it belongs to, and its JSON. */
export function Details({ trace, change, record }: ViewProps & { readonly record: number }): ReactElement {
  const labels = useInspectorLabels()
  const { format, toolStatus, unknownTool } = useLabels()
  const clock = useClock()
  const { itemId = '', turnId = '' } = trace.marks[record] ?? {}
  const turnSpan = trace.spans.get(turnId)
  const turn = turnSpan?.turn
  const { item } = trace.spans.get(itemId) ?? {}
  const call = item?.kind === 'tool' ? item : undefined
  const ms = call && durationOfCall(call)
  const failure = trace.failures.find((found) => found.record === record)
  const value = trace.records[record]
  const json = useMemo(() => JSON.stringify(value, null, 2) ?? '', [value])
  // The record's JSON starts with "Show all" on.
  const disclosures = useMemo(() => new Map([['json', true]]), [])
  const facts = [
    labels.recordNumber(format.count(record + 1)),
    turn && labels.turnNumber(format.count(turn.number)),
    turnSpan && !turn && labels.inOtherVersion,
    clock.dateTime(timeOf(trace, record)),
  ]

  return (
    <section className="tl-details" aria-label={labels.details}>
      <div className="tl-details-head">
        <div>
          <b>{trace.types[record]}</b>
          <div className="tl-note-detail">{facts.filter(Boolean).join(' · ')}</div>
        </div>
        <Button icon="close" label={labels.closeDetails} onClick={() => change({ record: undefined })} />
      </div>
      <div role="status">{failure && <FailureNote failure={failure} />}</div>
      <DisclosureContext key={record} value={disclosures}>
        {call && (
          <div className="tl-panel">
            <div className="tl-details-call">
              <b>{call.name || unknownTool}</b> {toolStatus[call.status]}{' '}
              {ms !== undefined && `· ${format.duration(ms)}`}
            </div>
            <ToolBody call={call} />
          </div>
        )}
        <div className="tl-panel">
          <Section title={labels.rawJson} getText={() => json}>
            <Terminal stateKey="json" text={json} literal />
          </Section>
        </div>
      </DisclosureContext>
      <Button icon="clock" onClick={() => change({ view: 'conversation', position: record + 1 })}>
        {labels.asOfHere}
      </Button>
    </section>
  )
}

const MAX_MESSAGE_LENGTH = 2000

function FailureNote({ failure: { turn, call, code, message = '' } }: { failure: TracedFailure }) {
  const { outcomes } = useInspectorLabels()
  const { toolStatus } = useLabels()
  const status = turn ? outcomes[turn.outcome] : toolStatus.failed
  return (
    <div className="tl-fault tl-note">
      <Icon name="failed" />
      <span>
        <b>{code ? `${status} · ${code}` : status}</b>{' '}
        <bdi>{call ? failureReason(message) : message.slice(0, MAX_MESSAGE_LENGTH)}</bdi>
      </span>
    </div>
  )
}
