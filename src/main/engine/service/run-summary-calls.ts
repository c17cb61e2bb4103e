// Computes the run summaries for the Home page, one at a time. Each is cached until its history changes.

import { setTimeout } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import pLimit from 'p-limit'
import type { EngineCalls } from '../../../shared/ipc.ts'
import type { RunSummary } from '../../../shared/library.ts'
import { descendantsOf } from '../../library/family.ts'
import { Checkout } from '../../storage/git/worktree/checkout.ts'
import type { Tasks } from './tasks.ts'
import type { WatchedLibrary } from './watched-library.ts'

/**
 * A summary is not recomputed for this multiple of the time that it took, so that a history that grows all day does not
 * keep the engine busy.
 */
const COOLDOWN_FACTOR = 20
const LONGEST_COOLDOWN_MS = 30_000
/** The user may be about to leave Home to open a history, and reading a large one would delay that. */
const LARGE_ONES_AFTER_MS = 1000

export function runSummaryCalls(watched: WatchedLibrary, tasks: Tasks): Pick<EngineCalls, 'runSummary' | 'findings'> {
  const cache = new LRUCache<string, { stamp: string; summary: RunSummary; cooldownEndsAt: number }>({ max: 500 })
  /** Large histories are read on worker threads. They have their own queue, so that small ones do not wait for them. */
  const queues = { small: pLimit(1), large: pLimit(1) }

  async function summarize(key: string, signal: AbortSignal): Promise<RunSummary | null> {
    const listed = watched.listed(key)
    const family = [listed, ...(await descendantsOf(watched.library, listed))] as const
    const project = listed.summarized?.summary.project
    // A commit changes what is uncommitted, although the history stays the same.
    const stamp = [...family.map(({ ref }) => ref.stamp), project && Checkout.around(project)?.stamp].join()
    const last = cache.get(key)
    if (last?.stamp === stamp) return last.summary
    const { runSummaryOf, isLarge } = await import('../run-summary.ts')
    const size = isLarge(family) ? 'large' : 'small'
    if (size === 'large') await setTimeout(LARGE_ONES_AFTER_MS)
    return queues[size](async () => {
      if (signal.aborted) return null
      const started = performance.now()
      const summary = await runSummaryOf(watched.library, family)
      const cooldown = Math.min(LONGEST_COOLDOWN_MS, (performance.now() - started) * COOLDOWN_FACTOR)
      cache.set(key, { stamp, summary, cooldownEndsAt: last ? performance.now() + cooldown : 0 })
      return summary
    })
  }

  return {
    runSummary: (key) =>
      tasks.run('runSummary', async (_report, signal) => {
        await watched.loaded
        await setTimeout(Math.max(0, (cache.get(key)?.cooldownEndsAt ?? 0) - performance.now()))
        const summary = await summarize(key, signal)
        return summary && { ...summary, findings: watched.findings.cached(watched.listed(key)) }
      }),
    findings: async (key) => watched.findings.current(watched.listed(key)),
  }
}
