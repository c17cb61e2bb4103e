import { useOpen } from '../history/store.ts'
import { useCall } from '../ui/use-call.ts'

/** The count on the Stderr tab, which a selected range limits. */
export function useDiagnosticCount(): number | undefined {
  const { key, revision, diagnosticCount } = useOpen(({ info }) => info)
  const range = useOpen((open) => open.range)
  const { value, isStale } = useCall('diagnostics', range && [key, range, { start: 0 }], revision)
  if (!range) return diagnosticCount
  return isStale ? undefined : value?.total
}
