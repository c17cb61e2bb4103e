// Checks the objects of a session's snapshots.
import { join } from 'node:path'
import type { Problem } from '../../../../shared/model.ts'
import type { Verified } from '../../../history/history.ts'
import { pacer } from '../../../io/pacing.ts'
import { ShadowObjects } from '../../../storage/git/shadow.ts'
import { type MessageHead, messagesIn, type Session } from '../records.ts'
import { recordsOf } from '../stores.ts'
import { Repositories, treesIn } from './repositories.ts'

/** Only the store's own objects. One that is gone is no damage, since OpenCode prunes them. */
export async function* verifySnapshots(session: Session, heads: readonly MessageHead[]): AsyncGenerator<Verified> {
  const { home } = session.ref
  const repositories = new Repositories(session)
  const pace = pacer()
  const seen = new Set<string>()
  const own = new Map<string, ShadowObjects>()
  let done = 0
  for (const [, message] of messagesIn(recordsOf(session.ref), heads)) {
    const problems: Problem[] = []
    for (const { root, hash } of treesIn(message)) {
      const { gitdirs } = repositories.of(root)
      const objects = own.get(root) ?? new ShadowObjects(home, gitdirs)
      own.set(root, objects)
      for (const { oid, path, damage } of objects.below(hash, seen, true)) {
        const file = damage && (objects.filesOf(oid).at(-1) ?? join(home, gitdirs[0] ?? ''))
        if (file)
          problems.push({ file, line: null, message: path ? `${path}: ${damage}` : `${damage}`, node: message.id })
        await pace()
      }
    }
    yield { done: ++done, total: heads.length, problems }
  }
}
