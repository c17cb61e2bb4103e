import { Check, CircleDashed, CircleHelp, CirclePause, type LucideIcon, Radio, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Status } from '../../shared/model.ts'

const ICONS: Record<Status, LucideIcon> = {
  complete: Check,
  failed: X,
  interrupted: CirclePause,
  running: Radio,
  empty: CircleDashed,
  unknown: CircleHelp,
}

export function StatusIcon({ status }: { status: Status }): ReactNode {
  const Icon = ICONS[status]
  return <Icon className={`status ${status}`} role="img" aria-label={status} />
}
