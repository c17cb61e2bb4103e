import type { ReactNode } from 'react'
import type { Diagnostic } from '../../shared/diagnostics.ts'
import { formatBytes } from '../../shared/format.ts'
import { Output } from '../content/Output.tsx'

export function DiagnosticView({ diagnostic, maxLines }: { diagnostic: Diagnostic; maxLines: number }): ReactNode {
  const { title, text, severity, merged, omittedBytes } = diagnostic
  return (
    <div>
      <div className="diagnostic-title">
        <code className={`clip ${severity === 'error' ? 'failed' : 'muted'}`} data-tooltip={title}>
          {title}
        </code>
        {merged && (
          <span className="badge" data-tooltip="The source does not keep stderr apart from stdout.">
            merged with stdout
          </span>
        )}
        {omittedBytes ? <span className="badge">first {formatBytes(omittedBytes)} left out</span> : null}
      </div>
      <Output text={text.trim() === '' ? '(no output)' : text} maxLines={maxLines} isTail />
    </div>
  )
}
