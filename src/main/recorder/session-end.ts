// Decides whether the end of a session needs a snapshot.

import { lstatOf } from '../io/files.ts'
import type { Vault } from '../vault/vault.ts'
import { type RecordingEntry, readRecording, recordingPath } from './recordings.ts'

/**
 * Whether the session's last turn has no snapshot of its end, as after an interrupted call. Otherwise a snapshot at the
 * session's end, which can be hours later, would only add the user's own edits to the history.
 */
export function hasOpenTurn(vault: Vault, recording: Pick<RecordingEntry, 'root' | 'source' | 'session'>): boolean {
  const path = recordingPath(vault, recording)
  const last = lstatOf(path) && readRecording(path).entries.at(-1)
  return last ? last.event !== 'stop' || !last.tree : false
}
