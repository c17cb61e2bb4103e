// A history as the subject of changes and reverts. Those need no file's content, so every source can be one.
import { accountedSnapshots, type Share } from '../../history/files/accounted.ts'
import type { Caller } from '../../history/files/from-calls.ts'
import type { Snapshots } from '../../history/files/snapshot.ts'
import type { OpenHistory } from '../../history/history.ts'
import type { Library, ListedHistory } from '../../library/library.ts'
import { descendantsOf } from '../family.ts'
import type { Tree } from '../history/tree.ts'

export interface Subject {
  tree: Tree
  snapshots: Snapshots
}

const subjects = new WeakMap<Tree, Subject>()

async function shareFor(library: Library, listed: ListedHistory, history: OpenHistory): Promise<Share> {
  const entryOf = (member: ListedHistory): ReturnType<Library['entries']>[number] | undefined =>
    library.entries([member])[0]
  const byParent = Map.groupBy(await descendantsOf(library, listed), (member) => entryOf(member)?.parent)
  const callerOf = (member: ListedHistory, opened: OpenHistory): Caller => {
    const { id } = member.ref
    const opener = (child: ListedHistory) => async (): Promise<Caller> => callerOf(child, await library.open(child))
    const children = new Map(byParent.get(id)?.map((child) => [child.ref.id, opener(child)]))
    return { id, project: entryOf(member)?.project ?? null, history: opened, children }
  }
  const { shareOfCalls } = await import('../../history/files/from-calls.ts')
  return shareOfCalls(callerOf(listed, history))
}

/** For a source that keeps no files. The share is made when it is first asked for. */
export function sharesOfCalls(library: Library, listed: ListedHistory, history: OpenHistory): () => Promise<Share> {
  let share: Promise<Share> | undefined
  return () => {
    share ??= shareFor(library, listed, history)
    return share
  }
}

export function subjectOf(library: Library, listed: ListedHistory, tree: Tree): Subject {
  const fromCalls = (): Snapshots =>
    accountedSnapshots(
      { caveat: '', root: library.entries([listed])[0]?.project ?? null },
      tree.nodes,
      sharesOfCalls(library, listed, tree.history),
    )
  const subject = subjects.get(tree) ?? { tree, snapshots: tree.history.snapshots ?? fromCalls() }
  subjects.set(tree, subject)
  return subject
}
