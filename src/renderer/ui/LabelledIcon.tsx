import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'

interface Props {
  icon: LucideIcon
  label: string
  /** The tooltip, where it says more than the label. */
  tooltip?: string
  className?: string
}

/** An icon in a row, with a tooltip that explains it. */
export function LabelledIcon({ icon: Icon, label, tooltip = label, className = '' }: Props): ReactNode {
  return (
    <span className={`sign-of ${className}`} role="img" aria-label={label} data-tooltip={tooltip}>
      <Icon />
    </span>
  )
}
