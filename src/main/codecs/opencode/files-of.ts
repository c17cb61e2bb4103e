// The files that hold a session: its records, its long outputs, and the objects behind its snapshots.
import { pacer } from '../../io/pacing.ts'
import type { HistoryFile } from '../codec.ts'
import { Repositories, treesIn } from './files/repositories.ts'
import { spillOf } from './parts.ts'
import { messagesIn, type SessionRef } from './records.ts'
import { recordsOf } from './stores.ts'
import { requiredSession } from './summary.ts'

export async function filesOf(ref: SessionRef): Promise<HistoryFile[]> {
  const records = recordsOf(ref)
  const pace = pacer()
  const repositories = new Repositories(requiredSession(records, ref))
  const shared = new Set<string>()
  const seen = new Set<string>()
  for (const [, message] of messagesIn(records, records.heads())) {
    // Long outputs count as shared, because a fork refers to the same files.
    for (const path of message.parts.flatMap((part) => spillOf(ref.home, part) ?? [])) shared.add(path)
    for (const { root, hash } of treesIn(message)) {
      const { objects, metadataFiles: notes } = repositories.of(root)
      for (const path of notes) shared.add(path)
      for (const { oid } of objects.below(hash, seen, false)) {
        for (const path of objects.filesOf(oid)) shared.add(path)
        await pace()
      }
    }
    await pace()
  }
  return [...records.files(), ...[...shared].map((path) => ({ path, shared: true }))]
}
