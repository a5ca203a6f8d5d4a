'use client'
import { clsx } from 'clsx'
import { type ComponentProps, type ReactElement, useSyncExternalStore } from 'react'
import type { ConnectionState } from '../../core/session/store.ts'
import type { Failure, SessionStatus } from '../../core/timeline/timeline.ts'
import { describeFailure, type LabelOverrides, useLabels } from '../labels/useLabels.ts'
import { Button } from '../shared/Button.tsx'
import { Icon, type IconName } from '../shared/Icon.tsx'

export interface BannerProps extends ComponentProps<'div'> {
  readonly connection: ConnectionState
  readonly status?: SessionStatus
  /** Why the connection, or else a command, failed. */
  readonly error?: Failure & { readonly status?: number }
  readonly onReconnect?: () => void
  readonly onResume?: () => unknown
  /** Offers to remove earlier files, when the server has refused the conversation for its size. */
  readonly onDropFiles?: () => unknown
  readonly onNewChat?: () => void
  readonly labels?: LabelOverrides
}

/** A problem with the connection or the session, and buttons to resolve it, in a `<div>` that is otherwise empty. */
export function Banner({
  connection,
  status,
  error,
  onReconnect,
  onResume,
  onDropFiles,
  onNewChat,
  labels: overrides,
  className,
  ...rest
}: BannerProps): ReactElement {
  const labels = useLabels(overrides)
  const online = useSyncExternalStore(
    watchNetwork,
    () => navigator.onLine,
    () => true,
  )
  const failed = connection === 'failed'
  const closed = status === 'expired' || status === 'deleted'
  const offersDrop = onDropFiles && !closed && !failed
  const missing = failed && (error?.status === 404 || error?.status === 410)

  function describe(): readonly [IconName, string | undefined] | undefined {
    if (closed) return ['info', labels.sessionEnded[status]]
    if (offersDrop) return ['info', labels.filesTooLarge]
    if (error) return ['warning', missing ? labels.missingSession : describeFailure(error, labels)]
    if (!online) return ['warning', labels.offline]
    if (connection === 'reconnecting') return ['running', labels.reconnecting]
    return status === 'suspended' ? ['paused', labels.sessionEnded[status]] : undefined
  }

  const [icon, text] = describe() ?? []
  return (
    <div
      role="status"
      {...rest}
      className={clsx('tl-root tl-banner', className)}
      data-connection={connection}
    >
      {icon && (
        <div className="tl-banner-box">
          <div className="tl-note">
            <Icon name={icon} />
            <span>{text}</span>
          </div>
          {failed && !closed && !missing && onReconnect && (
            <Button onClick={() => onReconnect()}>{labels.retry}</Button>
          )}
          {status === 'suspended' && !failed && onResume && (
            <Button onClick={() => onResume()}>{labels.resume}</Button>
          )}
          {offersDrop && <Button onClick={() => onDropFiles()}>{labels.dropFiles}</Button>}
          {(closed || failed) && onNewChat && <Button onClick={onNewChat}>{labels.newChat}</Button>}
        </div>
      )}
    </div>
  )
}

function watchNetwork(listener: () => void): () => void {
  const controller = new AbortController()
  for (const type of ['online', 'offline']) addEventListener(type, listener, controller)
  return () => controller.abort()
}
