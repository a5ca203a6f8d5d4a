'use client'
import { clsx } from 'clsx'
import type { ComponentProps, ReactElement } from 'react'
import type { Attachment } from '../../core/timeline/timeline.ts'
import { type LabelOverrides, useLabels, type Wording } from '../labels/useLabels.ts'
import { Button } from '../shared/Button.tsx'
import { Icon } from '../shared/Icon.tsx'
import { download, webLink } from '../shared/links.ts'
import { useFileLink } from './useFileLink.ts'

export interface FilesProps extends ComponentProps<'div'> {
  /** The agent's output files, or a message's attachments. */
  readonly files: readonly (Attachment & {
    readonly id?: string
    readonly bytes?: number
    /** Gives the link of a file with no `url`, when it is clicked. */
    readonly link?: () => Promise<string>
    /** Shows a spinner, for a file that is not ready yet. */
    readonly busy?: boolean
  })[]
  /** Shows a remove button beside each file. */
  readonly onRemove?: (index: number) => void
  readonly labels?: LabelOverrides
}

/** The start of a base64 `data:` URL, with its media type. */
const DATA_URL_PREFIX = /^data:([\w.+-]+\/[\w.+-]+)?[^,]{0,100};base64,/
const PREVIEW_TYPE = /^image\/(png|jpeg|gif|webp|avif)$/

/** Files to download, in a `<div>`. Only a picture in a `data:` URL has a preview, so nothing is fetched. */
export function Files({ files, onRemove, labels: overrides, className, ...rest }: FilesProps): ReactElement {
  const labels = useLabels(overrides)
  return (
    <div {...rest} className={clsx('tl-root tl-files', className)}>
      {files.map((file, index) => (
        <FileChip
          key={`${index} ${file.id}`}
          file={file}
          labels={labels}
          onRemove={onRemove && (() => onRemove(index))}
        />
      ))}
    </div>
  )
}

interface FileChipProps {
  readonly file: FilesProps['files'][number]
  readonly labels: Wording
  readonly onRemove?: () => void
}

function FileChip({ file, labels, onRemove }: FileChipProps): ReactElement {
  const { bytes, link, url = '' } = file
  const [dataPrefix, mediaType = file.mediaType] = DATA_URL_PREFIX.exec(url) ?? []
  const name = file.name ?? labels.notice.file + extensionOf(mediaType)
  const href = webLink(url)
  const onDemand = useFileLink(name, link)
  const busy = file.busy || onDemand.status === 'asking'
  const hasPreview = dataPrefix !== undefined && PREVIEW_TYPE.test(mediaType ?? '')
  const content = (
    <>
      {hasPreview ? <img src={url} alt="" /> : <Icon name={busy ? 'running' : 'file'} />}
      <bdi className="tl-file-name">{name}</bdi>{' '}
      {bytes !== undefined && <span className="tl-note-detail">{labels.format.bytes(bytes)}</span>}
    </>
  )
  const save = dataPrefix ? () => download(name, decode(url.slice(dataPrefix.length))) : undefined
  const onClick = link && !url ? onDemand.open : save
  return (
    <div className="tl-file" data-busy={busy || undefined}>
      {onClick ? (
        <Button title={labels.download(name)} onClick={onClick}>
          {content}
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
          {content}
        </a>
      )}
      {onDemand.status === 'failed' && (
        <span className="tl-note-detail" role="alert">
          {labels.downloadFailed}
        </span>
      )}
      {onRemove && <Button icon="close" label={labels.removeFile(name)} onClick={onRemove} />}
    </div>
  )
}

/** `.png` for `image/png`. */
function extensionOf(mediaType: string | undefined): string {
  return mediaType?.replace(/^.*\/(\w+).*/s, '.$1') ?? ''
}

/** The bytes of a base64 text, or the text itself if it is not valid base64. */
function decode(base64: string): BlobPart {
  try {
    return Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))
  } catch {
    return base64
  }
}
