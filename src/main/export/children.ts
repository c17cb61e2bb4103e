// The child histories that an export holds.
import { messageOf } from '../../shared/errors.ts'
import { descendantsOf } from '../library/family.ts'
import type { Library } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'
import { openWithFiles } from '../library/opening.ts'
import type { Masker } from './masking.ts'
import { type Child, Report } from './report.ts'

/**
 * For an export of a branch or a range, only the children that its nodes started. Each is opened when it is reached.
 */
export async function childrenOf(
  library: Library,
  parent: ListedHistory,
  report: Report,
  masker: Masker,
  signal: AbortSignal | undefined,
): Promise<Child[]> {
  const spawned = report.spawned()
  const taken = new Set<string | null>()
  const children: Child[] = []
  for (const listed of await descendantsOf(library, parent)) {
    const [entry] = library.entries([listed])
    if (!entry || !(report.overview.branch === null || spawned.has(entry.id) || taken.has(entry.parent))) continue
    taken.add(entry.id)
    const open = async (): Promise<Report> => {
      const { files } = await openWithFiles(library, listed)
      return new Report(entry, files, null, masker, { signal }, library.options.host)
    }
    children.push({
      number: children.length + 1,
      id: masker.text(entry.id),
      title: masker.label(entry.title),
      open: () => open().catch((error: unknown) => masker.text(`This history cannot be read: ${messageOf(error)}`)),
    })
  }
  return children
}
