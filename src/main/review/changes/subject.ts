// A history as the subject of changes and reverts. Those need no file's content, so every source can be one.
import { derivedSnapshots, type HistoryEvents } from '../../files/derived-snapshots.ts'
import type { CallingHistory } from '../../files/from-calls.ts'
import type { Snapshots } from '../../files/snapshot.ts'
import type { OpenHistory } from '../../history/history.ts'
import type { HistoryTree } from '../../history/tree.ts'
import { descendantsOf } from '../../library/family.ts'
import type { Library, ListedHistory } from '../../library/library.ts'

export interface Subject {
  tree: HistoryTree
  snapshots: Snapshots
}

const subjects = new WeakMap<HistoryTree, Subject>()

async function shareFor(library: Library, listed: ListedHistory, history: OpenHistory): Promise<HistoryEvents> {
  const entryOf = (member: ListedHistory): ReturnType<Library['entries']>[number] | undefined =>
    library.entries([member])[0]
  const byParent = Map.groupBy(await descendantsOf(library, listed), (member) => entryOf(member)?.parent)
  const callerOf = (member: ListedHistory, opened: OpenHistory): CallingHistory => {
    const { id } = member.ref
    const opener = (child: ListedHistory) => async (): Promise<CallingHistory> =>
      callerOf(child, await library.open(child))
    const children = new Map(byParent.get(id)?.map((child) => [child.ref.id, opener(child)]))
    return { id, project: entryOf(member)?.project ?? null, history: opened, children }
  }
  const { eventsFromCalls: shareOfCalls } = await import('../../files/from-calls.ts')
  return shareOfCalls(callerOf(listed, history))
}

/** For a source that keeps no files. The share is made when it is first asked for. */
export function lazyEventsFromCalls(
  library: Library,
  listed: ListedHistory,
  history: OpenHistory,
): () => Promise<HistoryEvents> {
  let share: Promise<HistoryEvents> | undefined
  return () => {
    share ??= shareFor(library, listed, history)
    return share
  }
}

export function subjectOf(library: Library, listed: ListedHistory, tree: HistoryTree): Subject {
  const fromCalls = (): Snapshots =>
    derivedSnapshots(
      { caveat: '', root: library.entries([listed])[0]?.project ?? null },
      tree.nodes,
      lazyEventsFromCalls(library, listed, tree.history),
    )
  const subject = subjects.get(tree) ?? { tree, snapshots: tree.history.snapshots ?? fromCalls() }
  subjects.set(tree, subject)
  return subject
}
