// Which of a history's findings still need a look.
import { type Finding, findingsFor } from '../../shared/findings.ts'
import type { LibraryEntry } from '../../shared/library.ts'
import type { Preferences } from '../../shared/preferences.ts'

type Named = Pick<Finding, 'id' | 'kind'>
export type Dismissed = Preferences['dismissed']

/** A kept copy or a bundle of a history shares its dismissals. */
export const dismissalKey = ({ source, id }: LibraryEntry): string => `${source} ${id}`

export function undismissed<T extends Named>(
  entry: LibraryEntry,
  findings: readonly T[] | undefined,
  dismissed: Dismissed,
): T[] {
  const ids = dismissed[dismissalKey(entry)]
  return findings ? findingsFor(entry.status, findings).filter(({ id }) => !ids?.includes(id)) : []
}
