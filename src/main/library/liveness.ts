// Decides whether a history is still running, from what is known of its process or else from its last write.
import type { LibraryEntry } from '../../shared/library.ts'
import type { RecordedProcess } from '../codecs/codec.ts'
import type { Summarized } from '../history/history.ts'
import { INPUT } from '../recorder/session-state.ts'

/** How long a history counts as running after it was seen to grow. */
const GROWING_MS = 4000
/** The same for a history that ends in mid-turn, since a model call or a tool can be silent for this long. */
const WATCHED_SILENCE_MS = 300_000
const UNWATCHED_SILENCE_MS = 20_000

export type Liveness = Pick<LibraryEntry, 'status' | 'waitingFor' | 'doing' | 'terminal' | 'endedBy'>

export interface ProcessState extends Pick<LibraryEntry, 'waitingFor' | 'terminal'> {
  /** `possible` means that a process of the agent runs, and may or may not be this history's. */
  state: RecordedProcess['state'] | 'possible'
}

function running({ latest, openEnded }: Summarized, waitingFor: string | undefined, terminal?: string): Liveness {
  const doing = latest?.call ?? (openEnded && !waitingFor ? 'Waiting for the model' : undefined)
  return {
    status: 'running',
    ...(doing && { doing }),
    ...(waitingFor && { waitingFor }),
    ...(waitingFor && terminal && { terminal }),
  }
}

/** The status of a history that no process is writing, such as a kept copy. */
export function notRunning({ summary: { status }, openEnded }: Summarized): Liveness {
  return openEnded ? { status, endedBy: 'silence' } : { status }
}

/** `grewAt` is when this process last saw the history grow. */
export function livenessOf(
  summarized: Summarized,
  grewAt: number | null,
  process?: ProcessState,
  now = Date.now(),
): Liveness {
  const { summary, openEnded, latest } = summarized
  const { status } = summary
  switch (process?.state) {
    case 'busy':
    case 'waiting':
      return running(summarized, process.waitingFor, process.terminal)
    case 'idle':
      return { status }
    case 'gone':
      return openEnded ? { status, endedBy: 'exit' } : { status }
  }
  const within = (time: number | null, ms: number): boolean => time !== null && Math.abs(now - time) < ms
  // After a declined call, some agents end the turn without recording so, and wait for the next prompt.
  const hasProcess = process !== undefined && !latest?.wasDeclined
  const isLive = openEnded
    ? (hasProcess && process.state === 'alive') ||
      within(grewAt, WATCHED_SILENCE_MS) ||
      within(summary.updatedAt, UNWATCHED_SILENCE_MS)
    : status === 'running' || (status === 'complete' && within(grewAt, GROWING_MS))
  if (isLive) return running(summarized, latest?.asksUser ? INPUT : undefined, process?.terminal)
  return hasProcess && openEnded ? { status: 'unknown', endedBy: 'silence' } : notRunning(summarized)
}
