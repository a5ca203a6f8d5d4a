import type { ReactElement } from 'react'

const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5'

const PATHS: Record<IconName, string> = {
  running: 'M8 2.25a5.75 5.75 0 1 0 5.75 5.75',
  succeeded: 'M3.25 8.5l3 3 6.5-7',
  failed: `${RING}M6 6l4 4m0-4l-4 4`,
  denied: `${RING}M3.6 12.4l8.8-8.8`,
  interrupted: `${RING}M5.5 8h5`,
  paused: `${RING}M6.5 6v4m3-4v4`,
  warning: 'M8 2.25l6.25 11H1.75zM8 6.5v3m0 1.9v.1',
  info: `${RING}M8 7.5V11m0-6v.1`,
  clock: `${RING}M8 4.75V8l2 1.5`,
  chevron: 'M6.25 4l4 4-4 4',
  send: 'M8 13V3M3.5 7.5L8 3l4.5 4.5',
  down: 'M8 3v10M3.5 8.5L8 13l4.5-4.5',
  file: 'M9 1.75H4.5q-1.25 0-1.25 1.25v10q0 1.25 1.25 1.25h7q1.25 0 1.25-1.25V5.5zv3.75h3.75',
  retry: 'M2.75 8A5.25 5.25 0 1 0 4.3 4.3L2.75 5.75m0-3v3h3',
  trash: 'M2.75 4.25h10.5M6 4v-1.75h4V4M4 4.5l.5 9.25h7L12 4.5',
  close: 'M4 4l8 8m0-8l-8 8',
  play: 'M5 3.25v9.5L12.5 8z',
  pause: 'M5.5 3.5v9m5-9v9',
  attach:
    'M12.75 7.5l-4.6 4.6a3 3 0 0 1-4.25-4.25l4.95-4.95a2 2 0 0 1 2.85 2.85l-4.95 4.95a1 1 0 0 1-1.4-1.4L9.6 5',
  edit: 'M2.75 13.25l.6-3L10.75 2.85l2.4 2.4-7.4 7.4zM9.25 4.35l2.4 2.4',
  link: 'M6.5 3.25H3.25v9.5h9.5V9.5M9.25 2.75h4v4M13 3L7.5 8.5',
  branch: 'M4 2.75v4q0 3 3 3h5.5M10 7l2.75 2.75L10 12.5',
  plus: 'M8 3v10M3 8h10',
  stop: 'M5 5h6v6H5zm1.5 1.5h3v3h-3zM8 8v.1',
}

export type IconName =
  | 'running'
  | 'succeeded'
  | 'failed'
  | 'denied'
  | 'interrupted'
  | 'paused'
  | 'warning'
  | 'info'
  | 'clock'
  | 'chevron'
  | 'send'
  | 'stop'
  | 'down'
  | 'file'
  | 'retry'
  | 'trash'
  | 'attach'
  | 'edit'
  | 'link'
  | 'branch'
  | 'plus'
  | 'close'
  | 'play'
  | 'pause'

/** An icon that screen readers skip, so the text beside it has to carry the meaning. */
export function Icon({ name }: { readonly name: IconName }): ReactElement {
  return (
    <svg className="tl-icon" data-icon={name} viewBox="0 0 16 16" aria-hidden>
      <path d={PATHS[name]} />
    </svg>
  )
}
