// Extracts some sessions' share of the database, the long outputs and the snapshot repositories,
// which all sessions use.
import { join } from 'node:path'
import { pacer } from '../../io/pacing.ts'
import { type Extract, linesAt } from '../../storage/extract.ts'
import { snapshotExtract } from '../../storage/git/extracts.ts'
import { readInPlace } from '../../storage/sqlite/in-place.ts'
import { gitdirInCopies, Repositories, treesIn } from './files/repositories.ts'
import { sessionRows } from './layouts/session-rows.ts'
import { spillOf } from './parts.ts'
import { messagesIn, type SessionRef } from './records.ts'
import { recordsOf } from './stores.ts'
import { requiredSession } from './summary.ts'

export async function extractsOf(refs: readonly SessionRef[]): Promise<Extract[]> {
  const inDatabases = Map.groupBy(
    refs.filter(({ layout }) => layout !== 'json'),
    ({ path }) => path,
  )
  const extracts = [...inDatabases].map(
    ([path, sessions]): Extract => ({ path, make: () => readInPlace(path, (tables) => sessionRows(tables, sessions)) }),
  )
  const seenByRoot = new Map<string, Set<string>>()
  const pace = pacer()
  for (const ref of refs) {
    const records = recordsOf(ref)
    const repositories = new Repositories(requiredSession(records, ref))
    for (const [, message] of messagesIn(records, records.heads())) {
      for (const path of message.parts.flatMap((part) => spillOf(ref.home, part) ?? []))
        extracts.push({ path, isPrunable: true })
      for (const { root, hash } of treesIn(message)) {
        const { objects, excluded } = repositories.of(root)
        const gitdir = join(ref.home, gitdirInCopies(root))
        if (!seenByRoot.has(root) && excluded)
          extracts.push({ ...linesAt(join(gitdir, 'info', 'exclude'), [excluded.trimEnd()]), isPrunable: true })
        const seen = seenByRoot.get(root) ?? new Set()
        seenByRoot.set(root, seen)
        for (const reached of objects.below(hash, seen, false)) {
          extracts.push(snapshotExtract(gitdir, objects, reached))
          await pace()
        }
      }
      await pace()
    }
  }
  return extracts
}
