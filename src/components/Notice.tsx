'use client'
import { clsx } from 'clsx'
import type { ComponentProps, ReactElement } from 'react'
import type { Notice as NoticeData, NoticeItem } from '../core/timeline.ts'
import { Icon } from './Icon.tsx'
import { JsonTree } from './JsonTree.tsx'
import { Section } from './ToolBody.tsx'
import { type LabelOverrides, LabelsContext, useLabels, type Wording } from './useLabels.ts'

export interface NoticeProps extends ComponentProps<'div'> {
  readonly item: NoticeItem
  readonly labels?: LabelOverrides
}

/** A compaction, a structured result or another aside, in a `<div>`. Style it through `data-type`. */
export function Notice({
  item: { notice },
  labels: overrides,
  className,
  ...rest
}: NoticeProps): ReactElement {
  const labels = useLabels(overrides)
  const title = labels.notice[notice.type]
  return (
    <div
      {...rest}
      className={clsx('tl-root', notice.type === 'result' ? 'tl-panel' : 'tl-note', className)}
      data-type={notice.type}
    >
      {notice.type === 'result' ? (
        <LabelsContext value={labels}>
          <Section title={title} getText={() => JSON.stringify(notice.value, null, 2)}>
            <JsonTree value={notice.value} />
          </Section>
        </LabelsContext>
      ) : (
        <>
          <Icon
            name={
              notice.type === 'error' || notice.type === 'refusal'
                ? 'warning'
                : notice.type === 'file'
                  ? 'file'
                  : 'info'
            }
          />
          <span>
            {title}{' '}
            <span className="tl-note-detail">
              <bdi>{detailOf(notice, labels)}</bdi>
            </span>
          </span>
        </>
      )}
    </div>
  )
}

function detailOf(notice: NoticeData, { compacted, format }: Wording): string | undefined {
  switch (notice.type) {
    case 'compaction':
      if (notice.dropped === undefined || notice.kept === undefined) return undefined
      return compacted(format.count(notice.dropped), format.count(notice.kept))
    case 'error':
      return notice.message
    case 'skill':
    case 'file':
      return notice.name
    case 'refusal':
      return notice.detail ?? notice.reason
    case 'wrap-up':
    case 'result':
      return undefined
  }
}
