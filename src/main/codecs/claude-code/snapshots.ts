import type { HistoryNode } from '../../../shared/model.ts'
import { derivedSnapshots } from '../../files/derived-snapshots.ts'
import type { Snapshots } from '../../files/snapshot.ts'

const CAVEAT =
  'Claude Code records the files that its tools read and edit. What a command or a person changed is known only once it sees the file again.'

export function snapshotsOf(
  path: string,
  root: string | null,
  sessionId: string | null,
  nodes: readonly HistoryNode[],
): Snapshots {
  const readAt = performance.now()
  // Loaded late, with the shell parser: most openings never ask for a file.
  let reader: Promise<typeof import('./files/session.ts')> | undefined
  return derivedSnapshots({ caveat: CAVEAT, root }, nodes, async () => {
    reader ??= import('./files/session.ts')
    return (await reader).shareOf(path, sessionId, readAt)
  })
}
