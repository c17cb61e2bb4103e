import { setImmediate } from 'node:timers/promises'
import { messageOf } from '../../shared/errors.ts'
import type { Problem, ReplayResult } from '../../shared/model.ts'
import type { OpenHistory } from '../history/history.ts'
import { withOmissions } from '../io/omissions.ts'
import type { Library } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'
import { searchedPaths, worthReporting } from '../library/omitted.ts'
import { openWithFiles } from '../library/opening.ts'

export interface VerifyOptions {
  signal?: AbortSignal
  onProgress?(fraction: number): void
}

/**
 * The damage in a history's records and in every object that they refer to. If cancelled, returns what was found so
 * far.
 */
export async function verifyHistory(
  history: OpenHistory,
  { signal, onProgress }: VerifyOptions = {},
): Promise<Problem[]> {
  const problems = [...history.graph.problems]
  for await (const batch of history.verify?.() ?? []) {
    problems.push(...batch.problems)
    onProgress?.(batch.done / batch.total)
    await setImmediate()
    if (signal?.aborted) break
  }
  return problems
}

/** `history` is null for a problem that belongs to no history, such as a folder that could not be listed. */
export type Damage = Problem & { history: string | null }

export type OnDamage = (damage: Damage) => Promise<void>

export interface VerifyResult {
  histories: number
  hasVault: boolean
  damage: Damage[]
}

async function problemsOf(file: string, open: () => Promise<OpenHistory>): Promise<Problem[]> {
  try {
    return await verifyHistory(await open())
  } catch (error) {
    return [{ file, line: null, message: messageOf(error) }]
  }
}

/**
 * Verifies the history `only` with its recordings, or else every history and the vault. Also reports each unreadable
 * path once, whether it was found while verifying or earlier, in `unlisted`.
 */
export async function verifyAll(
  library: Library,
  unlisted: readonly Problem[],
  onDamage: OnDamage,
  only?: ListedHistory,
): Promise<VerifyResult> {
  const histories = only ? [only] : library.all()
  const places = searchedPaths(library)
  const open = async (history: ListedHistory): Promise<OpenHistory> =>
    only ? (await openWithFiles(library, only)).tree.history : library.open(history)
  const damage: Damage[] = []
  const report = async (history: string | null, problems: readonly Problem[]): Promise<void> => {
    for (const problem of problems) {
      damage.push({ history, ...problem })
      await onDamage({ history, ...problem })
    }
  }
  for (const history of histories) {
    const [problems, omissions] = await withOmissions(() => problemsOf(history.ref.path, () => open(history)))
    await report(history.ref.id, problems)
    await report(history.ref.id, worthReporting(omissions, places, damage))
  }
  await report(null, worthReporting(unlisted, places, damage))
  const hasVault = !only && library.vault.exists
  if (hasVault) await report(null, await (await import('../keep/vault-damage.ts')).damageInVault(library.vault))
  return { histories: histories.length, hasVault, damage }
}

export interface NodeReplay {
  node: string
  result: ReplayResult
  reason?: string
}

/** Rebuilds the request of each of `nodes` that is a model call. */
export async function replayAll(history: OpenHistory, nodes: readonly string[]): Promise<NodeReplay[]> {
  const results: NodeReplay[] = []
  for (const node of nodes) {
    const replay = await history.replay?.(node)
    if (replay) results.push({ node, result: replay.result, reason: replay.reason })
    await setImmediate()
  }
  return results
}
