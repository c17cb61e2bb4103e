// The counts on the tabs whose content a selected range limits.
import { useChanges, useIsCounted } from '../changes/store.ts'
import { useCall } from '../ui/use-call.ts'
import { useOpen } from './store.ts'

/** `total` is the whole history's count. It applies without a range, or if the tab is set to the whole history. */
export function useChangedFileCount(total: number | undefined): number | undefined {
  const { key, revision } = useOpen(({ info }) => info)
  const selected = useOpen(({ range }) => range)
  const range = useChanges(({ extent }) => extent === 'history') ? null : selected
  const { value, isStale } = useCall(
    'changes',
    useIsCounted() && range ? [key, { of: 'range', range }] : null,
    revision,
  )
  if (!range) return total
  return isStale ? undefined : value?.counts.files
}

export function useDiagnosticCount(): number | undefined {
  const { key, revision, diagnosticCount } = useOpen(({ info }) => info)
  const range = useOpen((open) => open.range)
  const { value, isStale } = useCall('diagnostics', range && [key, range, { start: 0 }], revision)
  if (!range) return diagnosticCount
  return isStale ? undefined : value?.total
}
