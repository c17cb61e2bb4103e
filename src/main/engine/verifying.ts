import { setImmediate } from 'node:timers/promises'
import type { Problem, ReplayResult } from '../../shared/model.ts'
import type { OpenHistory } from '../history/history.ts'

export interface VerifyOptions {
  signal?: AbortSignal
  onProgress?(fraction: number): void
}

/** The damage in a history's records and in every object that they name. A cancel keeps what was found. */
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

export interface Replayed {
  node: string
  result: ReplayResult
  reason?: string
}

/** Rebuilds the request of each of `nodes` that is a model call. */
export async function replayAll(history: OpenHistory, nodes: readonly string[]): Promise<Replayed[]> {
  const results: Replayed[] = []
  for (const node of nodes) {
    const replay = await history.replay?.(node)
    if (replay) results.push({ node, result: replay.result, reason: replay.reason })
    await setImmediate()
  }
  return results
}
