// Messages shown instead of content or above it: empty states, notices and loading states.

import { CircleAlert, Info, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { NoteBlock } from '../../shared/model.ts'
import { keyed } from './keyed.ts'

const ICONS = { error: CircleAlert, warning: TriangleAlert, info: Info }

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children}
    </div>
  )
}

interface NoticeProps {
  severity?: NoteBlock['severity']
  /** Announced by screen readers as it appears. */
  isAlert?: boolean
  actions?: ReactNode
  children: ReactNode
}

export function Notice({ severity = 'info', isAlert, actions, children }: NoticeProps): ReactNode {
  const Icon = ICONS[severity]
  return (
    <div className={`notice ${severity}`} role={isAlert ? 'alert' : undefined}>
      <Icon aria-label={severity} role="img" />
      <div className="fill">{children}</div>
      {actions}
    </div>
  )
}

/** Renders nothing while `error` is undefined. */
export function ErrorNotice({ error, actions }: { error: string | undefined; actions?: ReactNode }): ReactNode {
  return (
    error !== undefined && (
      <Notice severity="error" isAlert actions={actions}>
        {error}
      </Notice>
    )
  )
}

export function Warnings({
  texts = [],
  actions,
}: {
  texts: readonly string[] | undefined
  actions?: ReactNode
}): ReactNode {
  return keyed(texts).map(([key, text]) => (
    <Notice key={key} severity="warning" actions={actions}>
      {text}
    </Notice>
  ))
}

/** Shown for a call that has no result: its error, or "Loading…" after a short delay. */
export function Pending({ error }: { error?: string }): ReactNode {
  return error === undefined ? <div className="empty late">Loading…</div> : <ErrorNotice error={error} />
}
