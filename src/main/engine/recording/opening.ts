// Opens a history with its recordings among the evidence of its files.
import { messageOf } from '../../../shared/errors.ts'
import { endOf } from '../../../shared/format.ts'
import { derivedSnapshots } from '../../files/derived-snapshots.ts'
import type { OpenHistory, Verified } from '../../history/history.ts'
import { extrasFolder } from '../../keep/bundle-extras.ts'
import type { Library, ListedHistory } from '../../library/library.ts'
import type { SessionScope } from '../../recorder/placement/finding.ts'
import { type Recording, RUN } from '../../recorder/recordings.ts'
import { lazyEventsFromCalls } from '../../review/changes/subject.ts'
import { Vault } from '../../vault/vault.ts'

export interface RecordedOpenHistory extends OpenHistory {
  /** The marks that its files draw on, and without their snapshots those of others who worked there meanwhile. */
  recordings?(): Promise<Recording[]>
}

const CAVEAT = 'The recorder took snapshots of the whole project, but for ignored folders and large files.'

function sessionScopeOf(library: Library, listed: ListedHistory, { graph, snapshots }: OpenHistory): SessionScope {
  const project = snapshots?.root ?? library.entries([listed])[0]?.project ?? null
  const where = { source: listed.ref.source, project, from: Infinity, to: 0 }
  for (const node of graph.nodes) {
    where.from = Math.min(where.from, node.time ?? Infinity)
    where.to = Math.max(where.to, endOf(node) ?? node.time ?? 0)
  }
  return where
}

/** A run can go on for days, through other histories. Its snapshots of those times are not this one's to hand on. */
function during(log: Recording, { from, to }: SessionScope): Recording {
  const { entries } = log
  if (entries[0]?.source !== RUN) return log
  const first = Math.max(
    0,
    entries.findLastIndex(({ time }) => time < from),
  )
  const last = entries.findIndex(({ time }) => time > to)
  return { ...log, entries: entries.slice(first, last < 0 ? undefined : last + 1) }
}

/** The vault that holds a history's recordings, if any does; or why those that came with it cannot be used. */
export async function recordingsFor(library: Library, { copied }: ListedHistory): Promise<Vault | string | null> {
  const vault = copied?.isForeign ? new Vault(extrasFolder(copied)) : library.vault
  if (!vault.isReadable) return null
  try {
    if (vault !== library.vault) (await import('../../recorder/bundle-recordings.ts')).requireSound(vault)
    return vault
  } catch (error) {
    return `The recordings in the bundle cannot be used. ${messageOf(error)}`
  }
}

/** A source that keeps whole states of its own, and no account of evidence, is left as it is. */
export async function withRecordings(
  library: Library,
  listed: ListedHistory,
  history: OpenHistory,
): Promise<RecordedOpenHistory> {
  const { snapshots, graph } = history
  const vault = snapshots && !snapshots.share ? null : await recordingsFor(library, listed)
  if (typeof vault === 'string') graph.problems.push({ file: listed.copied?.holder ?? '', line: null, message: vault })
  if (!(vault instanceof Vault)) return history
  const { RecordedHistory } = await import('../../recorder/placement/recorded.ts')
  await library.summarize(listed.summarized ? [] : [listed])
  const where = sessionScopeOf(library, listed, history)
  const recordings = new RecordedHistory(vault, where, graph.nodes)
  if (!recordings.mayHaveAny(listed.ref.id)) return history

  const base = snapshots?.share ?? lazyEventsFromCalls(library, listed, history)
  const recorded = async (): ReturnType<typeof recordings.with> => recordings.with(await base())
  if (!snapshots && !(await recorded()).coverage) return history
  const caveat = snapshots && !recordings.isHooked(listed.ref.id) ? snapshots.caveat : CAVEAT
  const account = derivedSnapshots({ caveat, root: where.project }, graph.nodes, async () => (await recorded()).events)
  return {
    ...history,
    snapshots: { ...snapshots, ...account, coverage: async () => (await recorded()).coverage },
    async recordings() {
      const { logs, concurrentSessions } = await recorded()
      const timesOf = (log: Recording): Recording => ({
        ...log,
        entries: log.entries.map(({ tree: _tree, ...entry }) => entry),
      })
      return [...logs.map((log) => during(log, where)), ...concurrentSessions.map(timesOf)]
    },
    async *verify(): AsyncIterable<Verified> {
      yield* history.verify?.() ?? []
      const { damageInRecordings: damageInLogs } = await import('../../recorder/roots.ts')
      yield { done: 1, total: 1, problems: await damageInLogs(vault, (await recorded()).logs) }
    },
  }
}

export async function openRecorded(library: Library, listed: ListedHistory): Promise<OpenHistory> {
  return withRecordings(library, listed, await library.open(listed))
}
