import { codecOf } from '../codecs/index.ts'
import type { HistoryRef } from '../history/history.ts'
import { type OverlaySource, withOverlay } from '../vault/copies/overlay.ts'

/** Opens each history and counts its problems. Runs on a worker thread. */
export async function countProblems(
  jobs: readonly { ref: HistoryRef; overlays: OverlaySource[] }[],
): Promise<number[]> {
  const counts: number[] = []
  for (const { ref, overlays } of jobs) {
    const count = async (): Promise<number> => (await codecOf(ref).open(ref)).graph.problems.length
    counts.push(await withOverlay(overlays, count).catch(() => 1))
  }
  return counts
}
