// Finds the recordings of other histories that kept histories use, as a fork uses its origin's for the steps that it
// copied. Only a history's own calls show that, so each copy that may use one is opened, once.
import { codecOf } from '../codecs/index.ts'
import type { Subagents } from '../files/from-calls.ts'
import { keptRoot } from '../io/mounts.ts'
import { refsIn } from '../library/copies/copy-refs.ts'
import { withFileHistory } from '../library/file-history.ts'
import { summarizeAll } from '../library/summaries.ts'
import { mayUseAnyOf } from '../recorder/of-histories.ts'
import { type Recording, timeRangeOf } from '../recorder/recordings.ts'
import { readCache, writeCache } from '../vault/caches.ts'
import { type Copy, readKeptLog } from '../vault/copies/kept-log.ts'
import { allowMounts } from '../vault/copies/mounting.ts'
import type { Vault } from '../vault/vault.ts'

const CACHE = 'inherited-1'

/** For each recording, by its path below the vault, the time of the last entry that is used. */
type Uses = Record<string, number>

export interface Inherited {
  /** The time of the recording's last entry that a kept history uses, or undefined if none uses it. */
  usedUntil(recording: Recording): number | undefined
  /** False once another history has been kept that may use one of the recordings. */
  isCurrent(): boolean
}

const routeOf = ({ folder }: Vault, { path }: Recording): string => path.slice(folder.length)

function mayUse(recordings: readonly Recording[]): (copy: Copy) => boolean {
  const isNear = mayUseAnyOf(recordings)
  return ({ source, isForeign, members: [[id, , project, from, to]] }) =>
    !isForeign && isNear({ source, id, project, from, to })
}

async function usesOf(vault: Vault, { copy, members: [[rootId, , project]] }: Copy): Promise<Uses> {
  const refs = await refsIn({ root: keptRoot(vault.folder, copy), holder: vault.folder, copy })
  const root = refs.find(({ id }) => id === rootId)
  if (!root) throw new Error(`The copy does not contain ${rootId}.`)
  const children = refs.filter(({ id }) => id !== rootId)
  const summaries = (await summarizeAll(children.map((ref) => ({ ref })))).map(({ summary }) => summary)
  const childrenOf = (parent: string): Subagents =>
    new Map(
      children.flatMap((ref, position) => {
        const { id } = ref
        const open = async () => ({
          id,
          project: summaries[position]?.project ?? null,
          history: await codecOf(ref).open(ref),
          children: childrenOf(id),
        })
        return summaries[position]?.parent === parent ? [[id, { open }] as const] : []
      }),
    )
  const history = await codecOf(root).open(root)
  const context = { ref: root, project, vault, subagents: async () => childrenOf(rootId) }
  const recordings = await (await withFileHistory(history, context)).recordings()
  const used = recordings.filter(({ entries }) => entries.some(({ tree }) => tree))
  return Object.fromEntries(used.map((log) => [routeOf(vault, log), timeRangeOf(log.entries)?.[1] ?? 0]))
}

/** Asks the copies for which `isAsked` holds. One that cannot be read is taken to use all that it may. */
export async function inheritedAmong(
  vault: Vault,
  recordings: readonly Recording[],
  isAsked: (copy: Copy) => boolean = () => true,
): Promise<Inherited> {
  const isNear = mayUse(recordings)
  const candidates = (): Copy[] => readKeptLog(vault).copies.filter((copy) => isAsked(copy) && isNear(copy))
  const asked = candidates()
  const cached = new Map(asked.length > 0 ? readCache<[string, Uses][]>(vault, CACHE) : [])
  const cachedCount = cached.size
  const until = new Map<string, number>()
  const unreadable: Copy[] = []
  allowMounts()
  for (const copy of asked) {
    const uses = cached.get(copy.copy) ?? (await usesOf(vault, copy).catch(() => null))
    if (uses) cached.set(copy.copy, uses)
    else unreadable.push(copy)
    for (const [route, time] of Object.entries(uses ?? {})) until.set(route, Math.max(time, until.get(route) ?? 0))
  }
  if (cached.size > cachedCount) {
    const present = new Set(readKeptLog(vault).copies.map(({ copy }) => copy))
    writeCache(
      vault,
      CACHE,
      [...cached].filter(([copy]) => present.has(copy)),
    )
  }
  const hashes = new Set(asked.map(({ copy }) => copy))
  return {
    usedUntil: (recording) =>
      unreadable.length > 0 && unreadable.some(mayUse([recording])) ? Infinity : until.get(routeOf(vault, recording)),
    isCurrent: () => candidates().every(({ copy }) => hashes.has(copy)),
  }
}
