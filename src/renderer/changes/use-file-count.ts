// The count on the Changes tab, which a selected range limits.

import { useOpen } from '../history/store.ts'
import { useCall } from '../ui/use-call.ts'
import { useChanges, useIsCounted } from './store.ts'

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
