'use client'
import { clsx } from 'clsx'
import type { ComponentProps, ComponentType, ReactElement, ReactNode } from 'react'
import type { Notice as NoticeData, NoticeItem } from '../../core/timeline/timeline.ts'
import { type LabelOverrides, LabelsContext, useLabels, type Wording } from '../labels/useLabels.ts'
import { Icon, type IconName } from '../shared/Icon.tsx'
import { Line } from '../shared/Line.tsx'
import { webLink } from '../shared/links.ts'
import { Section } from '../shared/Section.tsx'
import { useDisclosure } from '../shared/useDisclosure.ts'
import { mainArgument } from '../tool/toolSummary.ts'
import { JsonTree } from '../viewers/JsonTree.tsx'
import { Files } from './Files.tsx'

export interface DataRendererProps<Value = unknown> {
  /** Nothing has checked it against `Value`. */
  readonly value: Value
  readonly item: NoticeItem
}

/** By the name of a data part or an activity. */
export type DataRenderers = Readonly<Record<string, ComponentType<DataRendererProps<never>>>>

export interface NoticeProps extends ComponentProps<'div'> {
  readonly item: NoticeItem
  /** A data part with no renderer here is one line that opens to its JSON. */
  readonly data?: DataRenderers
  readonly labels?: LabelOverrides
}

const ICONS: Partial<Record<NoticeData['type'], IconName>> = {
  error: 'warning',
  refusal: 'warning',
  file: 'file',
  source: 'link',
  subagent: 'branch',
}

/** A compaction, a source, a structured result or another aside, in a `<div>`. Style it through `data-type`. */
export function Notice({ item, data, labels: overrides, className, ...rest }: NoticeProps): ReactElement {
  const labels = useLabels(overrides)
  const { notice } = item
  // A save that failed says nothing of how the turn went on.
  const isUnsaved = notice.type === 'error' && notice.code === 'not_saved'
  const title = isUnsaved ? labels.saveFailed : labels.notice[notice.type]
  const frame = (ownClassName: string, children: ReactNode) => (
    <div {...rest} className={clsx('tl-root', ownClassName, className)} data-type={notice.type}>
      <LabelsContext value={labels}>{children}</LabelsContext>
    </div>
  )
  if (notice.type === 'result') return frame('tl-panel', <Value title={title} value={notice.value} />)
  if (notice.type === 'file' && notice.url) return frame('', <Files files={[notice]} />)
  if (notice.type === 'data') {
    const Renderer = data && Object.hasOwn(data, notice.name) ? data[notice.name] : undefined
    return frame(
      '',
      Renderer ? (
        <Renderer value={notice.value as never} item={item} />
      ) : (
        <Data id={item.id} title={title} {...notice} />
      ),
    )
  }
  return frame(
    'tl-note',
    <>
      <Icon name={ICONS[notice.type] ?? 'info'} />
      <span>
        {title}{' '}
        <span className="tl-note-detail">
          <bdi>{detailOf(notice, labels)}</bdi>
        </span>
      </span>
    </>,
  )
}

function Value({ title, value }: { title: string; value: unknown }) {
  return (
    <Section title={title} getText={() => JSON.stringify(value, null, 2)}>
      <JsonTree value={value} />
    </Section>
  )
}

function Data({ id, name, title, value }: { id: string; name: string; title: string; value: unknown }) {
  const [open, toggle] = useDisclosure(id)
  return (
    <>
      <Line icon="info" name={name || title} detail={mainArgument(value)} open={open} onToggle={toggle} />
      {open && (
        <div className="tl-panel">
          <Value title={title} value={value} />
        </div>
      )}
    </>
  )
}

function detailOf(notice: NoticeData, { compacted, format }: Wording): ReactNode {
  switch (notice.type) {
    case 'compaction':
      if (notice.dropped === undefined || notice.kept === undefined) return undefined
      return compacted(format.count(notice.dropped), format.count(notice.kept))
    case 'error':
      return notice.message
    case 'skill':
    case 'file':
      return notice.name
    case 'subagent':
      return [notice.name, notice.description].filter(Boolean).join(': ')
    case 'refusal':
      return notice.detail ?? notice.reason
    case 'source': {
      const href = webLink(notice.url)
      const words = notice.title ?? notice.url
      return href ? (
        <a className="tl-source" href={href} title={href} target="_blank" rel="noopener noreferrer">
          {words}
        </a>
      ) : (
        words
      )
    }
    default:
      return undefined
  }
}
