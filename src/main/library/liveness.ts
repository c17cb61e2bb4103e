// Most sources record nothing when they die, so a live run is told from a dead one by how lately it wrote.
import type { Status } from '../../shared/model.ts'
import type { Summarized } from '../history/history.ts'

/** For any history that was seen to grow. */
const GROWING_MS = 4000
/** For one that stops mid-turn: a model call or a tool can be silent for this long. */
const WATCHED_SILENCE_MS = 120_000
const UNWATCHED_SILENCE_MS = 20_000

/** `grewAt` is when this process last saw the history grow. */
export function liveStatus({ summary, openEnded }: Summarized, grewAt: number | null, now = Date.now()): Status {
  const within = (time: number | null, ms: number): boolean => time !== null && Math.abs(now - time) < ms
  const isLive = openEnded
    ? within(grewAt, WATCHED_SILENCE_MS) || within(summary.updatedAt, UNWATCHED_SILENCE_MS)
    : summary.status === 'complete' && within(grewAt, GROWING_MS)
  return isLive ? 'running' : summary.status
}
