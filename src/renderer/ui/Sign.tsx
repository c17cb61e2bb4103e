import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'

interface Props {
  icon: LucideIcon
  label: string
  /** The tooltip, where it says more than the label. */
  title?: string
  className?: string
}

/** A symbol in a row, which says what it means when it is pointed at. */
export function Sign({ icon: Icon, label, title = label, className = '' }: Props): ReactNode {
  return (
    <span className={`sign-of ${className}`} role="img" aria-label={label} title={title}>
      <Icon />
    </span>
  )
}
