// Decides whether a history is still running, from the agent's record of its process or else from its last write.
import type { LibraryEntry } from '../../shared/library.ts'
import type { RecordedProcess } from '../codecs/codec.ts'
import type { Summarized } from '../history/history.ts'

/** How long a history counts as running after it was seen to grow. */
const GROWING_MS = 4000
/** The same for a history that ends in mid-turn, since a model call or a tool can be silent for this long. */
const WATCHED_SILENCE_MS = 300_000
const UNWATCHED_SILENCE_MS = 20_000

export type Liveness = Pick<LibraryEntry, 'status' | 'waitingFor' | 'doing' | 'endedBy'>

function running({ latest, openEnded }: Summarized, waitingFor: string | undefined): Liveness {
  const doing = latest?.call ?? (openEnded && !waitingFor ? 'Waiting for the model' : undefined)
  return { status: 'running', ...(doing && { doing }), ...(waitingFor && { waitingFor }) }
}

/** The status of a history that no process is writing, such as a kept copy. */
export function notRunning({ summary: { status }, openEnded }: Summarized): Liveness {
  return openEnded ? { status, endedBy: 'silence' } : { status }
}

/** `grewAt` is when this process last saw the history grow. */
export function livenessOf(
  summarized: Summarized,
  grewAt: number | null,
  process?: Pick<RecordedProcess, 'state' | 'waitingFor'>,
  now = Date.now(),
): Liveness {
  const { summary, openEnded, latest } = summarized
  const { status } = summary
  switch (process?.state) {
    case 'busy':
    case 'waiting':
      return running(summarized, process.waitingFor)
    case 'idle':
      return { status }
    case 'gone':
      return openEnded ? { status, endedBy: 'exit' } : { status }
  }
  const within = (time: number | null, ms: number): boolean => time !== null && Math.abs(now - time) < ms
  const isLive = openEnded
    ? process !== undefined || within(grewAt, WATCHED_SILENCE_MS) || within(summary.updatedAt, UNWATCHED_SILENCE_MS)
    : status === 'running' || (status === 'complete' && within(grewAt, GROWING_MS))
  return isLive ? running(summarized, latest?.asksUser ? 'input needed' : undefined) : notRunning(summarized)
}
