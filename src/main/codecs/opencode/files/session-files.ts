// The files of one open session.
import { join } from 'node:path'
import type { HistoryNode, Problem } from '../../../../shared/model.ts'
import { derivedSnapshots, type HistoryEvents } from '../../../files/derived-snapshots.ts'
import type { Snapshots } from '../../../files/snapshot.ts'
import type { Verified } from '../../../history/history.ts'
import { pacer } from '../../../io/pacing.ts'
import { ShadowObjects } from '../../../storage/git/shadow.ts'
import { type Head, messagesIn, type Session, type SessionRef } from '../records.ts'
import { recordsOf } from '../stores.ts'
import type { Teller } from './chronicle.ts'
import { Repositories, treesIn } from './repositories.ts'

const CAVEAT =
  'OpenCode records the whole project around each step, apart from ignored and large files. Without such a snapshot, as outside git or after a week, only what its tools and diffs show is known.'

export class SessionFiles {
  readonly #ref: SessionRef
  /** Loaded late, with the shell parser: most openings never ask for a file. */
  #teller: Promise<Teller> | undefined

  constructor(ref: SessionRef) {
    this.#ref = ref
  }

  snapshots(session: Session, heads: readonly Head[], nodes: readonly HistoryNode[]): Snapshots {
    let share: Promise<HistoryEvents> | undefined
    const snapshots = derivedSnapshots({ caveat: CAVEAT, root: session.directory }, nodes, () => {
      this.#teller ??= import('./chronicle.ts').then(({ Teller }) => new Teller())
      share ??= this.#teller.then((teller) => teller.shareOf(session, heads))
      return share.catch((error: unknown) => {
        share = undefined
        throw error
      })
    })
    const undone = nodes.find(({ abandoned }) => abandoned)
    const { ends } = snapshots
    if (!undone || !ends) return snapshots
    // An undo puts the files back, so what it took back is no part of the net change.
    return { ...snapshots, ends: async () => [(await ends())[0], await snapshots.at(undone.id, 'before')] }
  }

  /** Only the store's own objects. One that is gone is no damage, since OpenCode prunes them. */
  async *verify(session: Session, heads: readonly Head[]): AsyncGenerator<Verified> {
    const { home } = this.#ref
    const repositories = new Repositories(session)
    const pace = pacer()
    const seen = new Set<string>()
    const own = new Map<string, ShadowObjects>()
    let done = 0
    for (const [, message] of messagesIn(recordsOf(this.#ref), heads)) {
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
}
