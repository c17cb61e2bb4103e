// Works out the findings of a history that is open on this thread, for the commands and for exports.
import { type Finding, findingsFor } from '../../../shared/findings.ts'
import type { FileHistory } from '../../files/file-history.ts'
import { findingsOf } from '../../findings/findings.ts'
import { descendantsOf } from '../family.ts'
import type { Library } from '../library.ts'
import type { ListedHistory } from '../listed-history.ts'

export async function readFindings(library: Library, listed: ListedHistory, files: FileHistory): Promise<Finding[]> {
  const startsAgents = files.tree.nodes.some(({ children }) => children?.length)
  const descendants = startsAgents ? await descendantsOf(library, listed) : []
  const findings = await findingsOf({
    files,
    subagents: descendants.map((child) => ({ id: child.ref.id, open: () => library.open(child) })),
    isSubagent: Boolean(listed.summarized?.summary.parent),
    isForeign: Boolean(listed.copied?.isForeign),
    host: library.options.host,
  })
  return findingsFor(library.livenessOf(listed)?.status ?? 'unknown', findings)
}
