import type { FileState } from '../journal/format.ts'

const PERMISSIONS = 0o777
const EXECUTE = 0o111
const OWNER = 0o700
const OWNER_EXECUTE = 0o100

/** Git records these two and no other, so they say only whether a file is executable. */
const GIT_MODES = [0o644, 0o755]

function executeWhereReadable(mode: number): number {
  return ((mode & 0o444) >> 2) | OWNER_EXECUTE
}

function replacementMode(recorded: number | null, present: number): number {
  if (recorded === null) return present
  if (!GIT_MODES.includes(recorded)) return recorded & (OWNER | present | executeWhereReadable(present))
  if ((recorded & OWNER_EXECUTE) === (present & OWNER_EXECUTE)) return present
  return recorded & OWNER_EXECUTE ? present | executeWhereReadable(present) : present & ~EXECUTE
}

/** What a snapshot's file becomes on disk: never more open to others than before, and never set-id. */
export function restoredFile(hash: string, recordedMode: number | null, before: FileState, umask: number): FileState {
  const recorded = recordedMode === null || process.platform === 'win32' ? null : recordedMode & PERMISSIONS
  if (before.kind !== 'file') return { kind: 'file', hash, mode: (recorded ?? 0o666) & ~umask, owner: null }
  const present = before.mode & PERMISSIONS
  const mode = replacementMode(recorded, present)
  return hash === before.hash && mode === present ? before : { ...before, hash, mode }
}
