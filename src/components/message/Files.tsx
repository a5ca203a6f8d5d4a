'use client'
import { clsx } from 'clsx'
import type { ComponentProps, ReactElement } from 'react'
import type { Attachment } from '../../core/timeline/timeline.ts'
import { type LabelOverrides, useLabels } from '../labels/useLabels.ts'
import { Button } from '../shared/Button.tsx'
import { Icon } from '../shared/Icon.tsx'
import { download, webLink } from '../shared/links.ts'

export interface FilesProps extends ComponentProps<'div'> {
  /** The agent's output files, or a message's attachments. */
  readonly files: readonly (Attachment & { readonly bytes?: number })[]
  /** Shows a button beside each. */
  readonly onRemove?: (index: number) => void
  readonly labels?: LabelOverrides
}

const INLINE = /^data:([\w.+-]+\/[\w.+-]+)?[^,]{0,100};base64,/

/** Files to download, in a `<div>`. A picture has a preview only if its bytes are at hand, so nothing is fetched. */
export function Files({ files, onRemove, labels: overrides, className, ...rest }: FilesProps): ReactElement {
  const labels = useLabels(overrides)
  return (
    <div {...rest} className={clsx('tl-root tl-files', className)}>
      {files.map(({ name: given, mediaType, bytes, url = '' }, index) => {
        const [head, type = mediaType] = INLINE.exec(url) ?? []
        const name = given ?? labels.notice.file + (type?.replace(/^.*\/(\w+).*/s, '.$1') ?? '')
        const href = webLink(url)
        const face = (
          <>
            {head && /^image\/(png|jpeg|gif|webp|avif)$/.test(type ?? '') ? (
              <img src={url} alt="" />
            ) : (
              <Icon name="file" />
            )}
            <bdi className="tl-file-name">{name}</bdi>{' '}
            {bytes !== undefined && <span className="tl-note-detail">{labels.format.bytes(bytes)}</span>}
          </>
        )
        return (
          <div key={index} className="tl-file">
            {head ? (
              <Button
                title={labels.download(name)}
                onClick={() => download(name, decode(url.slice(head.length)))}
              >
                {face}
              </Button>
            ) : (
              <a
                className="tl-button"
                href={href}
                download={name}
                title={href && labels.download(name)}
                target="_blank"
                rel="noopener noreferrer"
              >
                {face}
              </a>
            )}
            {onRemove && (
              <Button icon="close" label={labels.removeFile(name)} onClick={() => onRemove(index)} />
            )}
          </div>
        )
      })}
    </div>
  )
}

/** What only claims to be base64 is saved as it came. */
function decode(base64: string): BlobPart {
  try {
    return Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))
  } catch {
    return base64
  }
}
