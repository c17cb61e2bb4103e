import { recordSearchOf } from '../codecs/index.ts'
import type { CallingHistory, Subagent, Subagents } from '../files/from-calls.ts'
import type { OpenHistory, OpenOptions } from '../history/history.ts'
import type { HistoryTree } from '../history/tree.ts'
import { firstBytes, isFolder } from '../io/files.ts'
import type { TakeSnapshot } from '../recorder/placement/recorded.ts'
import { isCompressed } from '../storage/zstd.ts'
import { Vault } from '../vault/vault.ts'
import { asAttempt } from './attempts.ts'
import { gitContextOf } from './commit-context.ts'
import { vaultOfRecordings } from './copies/extras.ts'
import { descendantsOf } from './family.ts'
import { type HistoryWithFiles, withFileHistory } from './file-history.ts'
import type { Library } from './library.ts'
import type { ListedHistory } from './listed-history.ts'

const SNAPSHOT_MS = 10_000
const MOST_SCANNED_BYTES = 32 << 20

const projectOf = ({ summarized }: ListedHistory): string | null => summarized?.summary.project ?? null

/** Only a transcript that is one file of plain lines is looked at. */
function mayMatch({ ref }: ListedHistory, pattern: RegExp): boolean {
  if (!recordSearchOf(ref) || isCompressed(ref.path)) return true
  const bytes = firstBytes(ref.path, MOST_SCANNED_BYTES)
  return bytes.length === MOST_SCANNED_BYTES || pattern.test(bytes.toString('latin1'))
}

async function subagentsOf(library: Library, root: ListedHistory): Promise<Subagents> {
  const byParent = Map.groupBy(await descendantsOf(library, root), ({ summarized }) => summarized?.summary.parent)
  const opener = (listed: ListedHistory) => async (): Promise<CallingHistory> => ({
    id: listed.ref.id,
    project: projectOf(listed),
    history: await library.open(listed),
    children: childrenOf(listed),
  })
  const subagentOf = (listed: ListedHistory): Subagent => {
    const { startedAt, updatedAt } = listed.summarized?.summary ?? {}
    const mayHaveText = (pattern: RegExp): boolean => byParent.has(listed.ref.id) || mayMatch(listed, pattern)
    return { open: opener(listed), from: startedAt, to: updatedAt, mayHaveText }
  }
  const childrenOf = ({ ref }: ListedHistory): Subagents =>
    new Map(byParent.get(ref.id)?.map((child) => [child.ref.id, subagentOf(child)]))
  return childrenOf(root)
}

async function takeSnapshot({ options }: Library, entry: Parameters<TakeSnapshot>[0]): Promise<void> {
  // A project that is gone, or on a disk that is not mounted, must not look as if the call had deleted it.
  if (!isFolder(entry.root)) return
  const { Recorder } = await import('../recorder/recorder.ts')
  await new Recorder(options.host, options.home).record(entry, performance.now() + SNAPSHOT_MS)
}

/** For a history that has been read already. `earlier` is its tree before it grew. */
export async function withFiles(
  library: Library,
  listed: ListedHistory,
  history: OpenHistory,
  earlier?: HistoryTree,
): Promise<HistoryWithFiles> {
  const vault = await vaultOfRecordings(library.vault, listed.copied)
  if (typeof vault === 'string')
    history.graph.problems.push({ file: listed.copied?.holder ?? '', line: null, message: vault })
  if (!listed.summarized) await library.summarize([listed])
  const fork = listed.summarized && library.attempts.forkOf(listed.summarized.summary)
  return withFileHistory(fork ? asAttempt(history, fork) : history, {
    ref: listed.ref,
    project: projectOf(listed),
    vault: vault instanceof Vault ? vault : null,
    subagents: () => subagentsOf(library, listed),
    git: gitContextOf(library, listed),
    takeSnapshot: vault === library.vault ? (entry) => takeSnapshot(library, entry) : undefined,
    earlier,
  })
}

export async function openWithFiles(
  library: Library,
  listed: ListedHistory,
  options?: OpenOptions,
): Promise<HistoryWithFiles> {
  return withFiles(library, listed, await library.open(listed, options))
}
