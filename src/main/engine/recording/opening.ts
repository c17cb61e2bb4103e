// Opens a history with its recordings among the evidence of its files.
import { endOf } from '../../../shared/format.ts'
import { codecOf } from '../../codecs/index.ts'
import { accountedSnapshots } from '../../history/files/accounted.ts'
import type { OpenHistory, Verified } from '../../history/history.ts'
import type { Library, ListedHistory } from '../../library/library.ts'
import type { Whereabouts } from '../../recorder/evidence/finding.ts'
import { sharesOfCalls } from '../changes/subject.ts'

const CAVEAT = 'The recorder took snapshots of the whole project, but for ignored folders and large files.'

function whereaboutsOf(library: Library, listed: ListedHistory, { graph, snapshots }: OpenHistory): Whereabouts {
  const project = snapshots?.root ?? library.entries([listed])[0]?.project ?? null
  const where = { source: listed.ref.source, project, from: Infinity, to: 0 }
  for (const node of graph.nodes) {
    where.from = Math.min(where.from, node.time ?? Infinity)
    where.to = Math.max(where.to, endOf(node) ?? node.time ?? 0)
  }
  return where
}

/** A source that keeps whole states of its own, and no account of evidence, is left as it is. */
export async function withRecordings(
  library: Library,
  listed: ListedHistory,
  history: OpenHistory,
): Promise<OpenHistory> {
  const [{ vault }, { snapshots, graph }] = [library, history]
  if ((snapshots && !snapshots.share) || !vault.isReadable) return history
  const { RecordedHistory } = await import('../../recorder/evidence/recorded.ts')
  await library.summarize(listed.summarized ? [] : [listed])
  const where = whereaboutsOf(library, listed, history)
  const recordings = new RecordedHistory(vault, where, graph.nodes)
  if (!recordings.mayHaveAny(listed.ref.id)) return history

  const base = snapshots?.share ?? sharesOfCalls(library, listed, history)
  const recorded = async (): ReturnType<typeof recordings.with> => recordings.with(await base())
  if (!snapshots && !(await recorded()).coverage) return history
  const caveat = snapshots && !recordings.isHooked(listed.ref.id) ? snapshots.caveat : CAVEAT
  const account = accountedSnapshots({ caveat, root: where.project }, graph.nodes, async () => (await recorded()).share)
  return {
    ...history,
    snapshots: { ...snapshots, ...account, coverage: async () => (await recorded()).coverage },
    async *verify(): AsyncIterable<Verified> {
      yield* history.verify?.() ?? []
      const { damageInLogs } = await import('../../recorder/roots.ts')
      yield { done: 1, total: 1, problems: await damageInLogs(vault, (await recorded()).logs) }
    },
  }
}

export async function openRecorded(library: Library, listed: ListedHistory): Promise<OpenHistory> {
  return withRecordings(library, listed, await codecOf(listed.ref).open(listed.ref))
}
