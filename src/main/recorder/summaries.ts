// The size and the latest entries of each recording. They are cached, so that an unchanged recording is not read again.
import { lstatOf } from '../io/files.ts'
import { type Measured, measure, type Owner } from '../vault/sizes.ts'
import type { Vault } from '../vault/vault.ts'
import { type RecordingEntry, readRecordingIfThere } from './recordings.ts'
import { allRecordings, treesOf } from './roots.ts'
import { walkTree } from './tree.ts'

const CACHE = 'recordings-1'

export type LatestEntry = Omit<RecordingEntry, 'session' | 'call'>

interface Facts {
  snapshots: number
  /** The last entry with a snapshot, and the last entry if that is a gap. */
  latest: LatestEntry[]
}

export interface RecordingSummary extends Facts {
  path: string
  /** With its objects. An object that several recordings share counts for the first of them. */
  bytes: number
}

function factsOf(entries: readonly RecordingEntry[]): Facts {
  const inOrder = entries.toSorted((a, b) => a.time - b.time)
  const snapshots = inOrder.filter(({ tree }) => tree)
  const latest = [...new Set([...snapshots.slice(-1), ...inOrder.slice(-1)])]
  return { snapshots: snapshots.length, latest: latest.map(({ session: _session, call: _call, ...entry }) => entry) }
}

async function summarize(
  vault: Vault,
  paths: readonly string[],
  cacheName: string | null,
  afresh: boolean,
): Promise<RecordingSummary[]> {
  const walked = new Set<string>()
  const logs = paths.map((path) => ({ path, stats: lstatOf(path) }))
  const owners = logs.map(
    ({ path, stats }): Owner<Facts> => ({
      key: path.slice(vault.folder.length),
      stamp: `${stats?.size}:${stats?.mtimeMs}`,
      read() {
        const log = readRecordingIfThere(path)
        return {
          facts: factsOf(log.entries),
          walk({ isOld, count }) {
            const seen = { has: (hash: string) => walked.has(hash) || isOld(hash), add: walked.add.bind(walked) }
            for (const tree of treesOf(log)) walkTree(vault.objects, tree, seen, count)
          },
        }
      },
    }),
  )
  const measured = await measure(vault, cacheName, owners, afresh)
  return logs.map(({ path, stats }, position) => {
    const { facts, bytes } = measured[position] as Measured<Facts>
    return { ...facts, path, bytes: bytes + (stats?.size ?? 0) }
  })
}

/** Without `afresh`, the size of a recording that has changed since the last garbage collection is an estimate. */
export function recordingSummaries(vault: Vault, afresh = false): Promise<RecordingSummary[]> {
  return summarize(vault, allRecordings(vault), CACHE, afresh)
}

/** The sizes that the recordings would have if there were no others. */
export async function sizesOfRecordings(vault: Vault, paths: readonly string[]): Promise<number[]> {
  return (await summarize(vault, paths, null, true)).map(({ bytes }) => bytes)
}
