import { messageOf } from '../../shared/errors.ts'
import { codecOf } from '../codecs/index.ts'
import type { HistoryRef, Summarized } from '../history/history.ts'
import { mainProjectOf } from './worktrees.ts'

export interface SummaryJob {
  ref: HistoryRef
  previous?: Summarized
}

/**
 * A `failed` result is not cached, because its cause, such as a permission, may be fixed without changing the stamp.
 */
export type SummaryResult = Summarized & { failed?: boolean }

/** An unreadable history gets a summary with the error as its title, and does not stop the others. */
export async function summarizeAll(jobs: readonly SummaryJob[]): Promise<SummaryResult[]> {
  const results: SummaryResult[] = []
  for (const { ref, previous } of jobs) {
    try {
      const summarized = await codecOf(ref).summarize(ref, previous)
      const mainProject = mainProjectOf(summarized.summary.project) ?? previous?.mainProject
      results.push(mainProject ? { ...summarized, mainProject } : summarized)
    } catch (error) {
      const { source, id } = ref
      const unknown = { project: null, parent: null, startedAt: null, updatedAt: null }
      results.push({
        summary: { source, id, ...unknown, title: messageOf(error), status: 'unknown' },
        openEnded: false,
        failed: true,
      })
    }
  }
  return results
}
