// A history that ran in a fork's folder is a new attempt at the fork's origin, whichever agent ran it.
import type { HistoryNode, HistorySummary } from '../../shared/model.ts'
import { isSameProject } from '../../shared/projects.ts'
import { withOwnEventsOnly } from '../files/own-events.ts'
import type { SourceHistory } from '../files/source.ts'
import { totalsOf } from '../history/nodes.ts'
import { stampOf } from '../io/files.ts'
import { forksFolder, readForks, type StoredFork } from '../vault/forks.ts'

const NEW_ATTEMPT = { kind: 'info', text: 'new attempt' } as const

export class Attempts {
  readonly #home: string
  #forks: StoredFork[] = []
  #stamp: string | undefined

  constructor(home: string) {
    this.#home = home
  }

  /** Reads the forks again if they have changed, and returns them oldest first. */
  refresh(isChanged = false): readonly StoredFork[] {
    const stamp = stampOf(forksFolder(this.#home))
    if (isChanged || stamp !== this.#stamp) this.#forks = readForks(this.#home)
    this.#stamp = stamp
    return this.#forks
  }

  /** As of the last `refresh`. A folder's name can be used again once its fork is removed. */
  forkOf({ project, parent, startedAt, updatedAt }: HistorySummary): StoredFork | undefined {
    if (project === null || parent !== null) return undefined
    return this.#forks.findLast(
      (fork) =>
        (isSameProject(project, fork.project) || isSameProject(project, fork.folder)) &&
        fork.createdAt <= (updatedAt ?? 0) &&
        (startedAt ?? 0) <= (fork.removedAt ?? Infinity),
    )
  }
}

/** Marks what the attempt copied from its origin, so that its changes, tokens and cost are only its own. */
export function asAttempt(history: SourceHistory, { createdAt }: Pick<StoredFork, 'createdAt'>): SourceHistory {
  const { graph, fileSource } = history
  const isCopy = ({ inherited, time }: HistoryNode): boolean => inherited === true || (time ?? Infinity) < createdAt
  const copies = graph.nodes.findLastIndex(isCopy) + 1
  if (copies === 0) return history
  const own = graph.nodes.slice(copies)
  const nodes = [
    ...graph.nodes.slice(0, copies).map((node) => ({ ...node, inherited: true, usage: undefined })),
    ...own.slice(0, 1).map((node) => ({ ...node, marks: [NEW_ATTEMPT, ...(node.marks ?? [])] })),
    ...own.slice(1),
  ]
  return {
    ...history,
    graph: { ...graph, nodes, ...totalsOf(own) },
    fileSource: fileSource?.kind === 'events' ? withOwnEventsOnly(fileSource, own) : fileSource,
  }
}
