// Which of a history's findings still need a look.
import { type Finding, findingsFor } from '../../shared/findings.ts'
import type { LibraryEntry } from '../../shared/library.ts'
import type { Preferences } from '../../shared/preferences.ts'

type Named = Pick<Finding, 'id' | 'kind'>
export type Dismissed = Preferences['dismissed']

/** The key of what the user has seen or dismissed in a history. Its kept copies and bundles share it. */
export const qualifiedId = ({ source, id }: Pick<LibraryEntry, 'source' | 'id'>): string => `${source} ${id}`

export function undismissed<T extends Named>(
  entry: LibraryEntry,
  findings: readonly T[] | undefined,
  dismissed: Dismissed,
): T[] {
  const ids = dismissed[qualifiedId(entry)]
  return findings ? findingsFor(entry.status, findings).filter(({ id }) => !ids?.includes(id)) : []
}
