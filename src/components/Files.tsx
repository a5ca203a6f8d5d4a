'use client'
import { clsx } from 'clsx'
import type { ComponentProps, ReactElement } from 'react'
import type { OutputFile } from '../core/transport.ts'
import { Icon } from './Icon.tsx'
import { type LabelOverrides, useLabels } from './useLabels.ts'

export interface FilesProps extends ComponentProps<'div'> {
  readonly files: readonly OutputFile[]
  readonly labels?: LabelOverrides
}

/** Download links for the agent's output files, in a `<div>`. */
export function Files({ files, labels: overrides, className, ...rest }: FilesProps): ReactElement {
  const { download, format } = useLabels(overrides)
  return (
    <div {...rest} className={clsx('tl-root tl-files', className)}>
      {files.map(({ id, name, bytes, url }) => (
        <a
          key={id}
          className="tl-button"
          href={url && /^(https?:|\/)/i.test(url) ? url : undefined}
          download={name}
          title={download(name)}
          target="_blank"
          rel="noopener noreferrer"
        >
          <Icon name="file" />
          <bdi className="tl-file-name">{name}</bdi>{' '}
          {bytes !== undefined && <span className="tl-note-detail">{format.bytes(bytes)}</span>}
        </a>
      ))}
    </div>
  )
}
