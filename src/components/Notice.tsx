'use client'
import type { ReactElement } from 'react'
import type { Notice as NoticeData, NoticeItem } from '../core/timeline.ts'
import { Icon } from './Icon.tsx'
import { useLabels, type Wording } from './useLabels.ts'

export function Notice({ item: { notice } }: { readonly item: NoticeItem }): ReactElement {
  const labels = useLabels()
  return (
    <div className="tl-notice" data-type={notice.type}>
      <Icon name={notice.type === 'error' || notice.type === 'refusal' ? 'warning' : 'info'} />
      <div>
        {labels.notice[notice.type]} <span className="tl-notice-detail">{detailOf(notice, labels)}</span>
        {notice.type === 'result' && <pre className="tl-pre">{JSON.stringify(notice.value, null, 2)}</pre>}
      </div>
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
