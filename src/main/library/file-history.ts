// Gives an open history its FileHistory, with its recordings. It needs no library, so worker threads use it too.
import { endOf } from '../../shared/format.ts'
import type { FileHistory } from '../files/file-history.ts'
import { type HistoryContext, openFileHistory } from '../files/open.ts'
import type { SourceHistory } from '../files/source.ts'
import type { HistoryRef, Verified } from '../history/history.ts'
import { HistoryTree } from '../history/tree.ts'
import type { SessionScope } from '../recorder/placement/finding.ts'
import type { RecordedHistory, TakeSnapshot } from '../recorder/placement/recorded.ts'
import type { Recording } from '../recorder/recordings.ts'
import type { Vault } from '../vault/vault.ts'

export interface HistoryWithFiles {
  tree: HistoryTree
  files: FileHistory
  /** The recordings that `files` uses, and, without their snapshots, those of sessions that worked there meanwhile. */
  recordings(): Promise<Recording[]>
}

export interface FilesContext extends Pick<HistoryContext, 'project' | 'subagents' | 'git'> {
  ref: HistoryRef
  /** The vault that may hold its recordings. */
  vault: Vault | null
  /** Absent where the recordings are not this machine's own, or must only be read. */
  takeSnapshot?: TakeSnapshot
  /** The tree of the same history before it grew, whose index is reused. */
  earlier?: HistoryTree
}

async function recordingsOf(
  { graph, fileSource }: SourceHistory,
  { ref, project, vault, takeSnapshot }: FilesContext,
): Promise<RecordedHistory | null> {
  if (!vault || fileSource?.kind === 'stored') return null
  const scope: SessionScope = { source: ref.source, project: fileSource?.root ?? project, from: Infinity, to: 0 }
  for (const node of graph.nodes) {
    scope.from = Math.min(scope.from, node.time ?? Infinity)
    scope.to = Math.max(scope.to, endOf(node) ?? node.time ?? 0)
  }
  const { RecordedHistory } = await import('../recorder/placement/recorded.ts')
  return RecordedHistory.find(vault, ref.id, scope, graph.nodes, takeSnapshot)
}

export async function withFileHistory(history: SourceHistory, context: FilesContext): Promise<HistoryWithFiles> {
  const { ref, project, subagents, git, earlier } = context
  const recordings = await recordingsOf(history, context)
  async function* verify(): AsyncIterable<Verified> {
    yield* history.verify?.() ?? []
    await files.coverage()
    yield { done: 1, total: 1, problems: (await recordings?.damage()) ?? [] }
  }
  const tree = new HistoryTree(recordings ? { ...history, verify } : history, earlier)
  const files = await openFileHistory(tree, { id: ref.id, project, recordings, subagents, git })
  return {
    tree,
    files,
    async recordings() {
      await files.coverage()
      return recordings?.forBundle() ?? []
    },
  }
}
