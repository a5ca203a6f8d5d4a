import { clsx } from 'clsx'
import type { ComponentProps, ReactElement } from 'react'
import { Icon, type IconName } from './Icon.tsx'

interface ButtonProps extends ComponentProps<'button'> {
  readonly variant?: 'primary' | 'quiet'
  readonly icon?: IconName
  /** Makes it an icon button, with this as its accessible name and its tooltip. */
  readonly label?: string
}

export function Button({ variant, icon, label, className, children, ...rest }: ButtonProps): ReactElement {
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      data-variant={variant}
      {...rest}
      className={clsx(label ? 'tl-icon-button' : 'tl-button', className)}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  )
}
