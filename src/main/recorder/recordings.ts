// A recording is the log of one session in one project. Each line is a snapshot, or the reason why none was taken.
import { join } from 'node:path'
import type { Problem } from '../../shared/model.ts'
import { pathKey, resolvePath } from '../history/paths.ts'
import { firstBytes, lstatOf, namesIn, sha256, toText } from '../io/files.ts'
import { appendLines, readLines } from '../vault/checked-lines.ts'
import type { Vault } from '../vault/vault.ts'
import type { Omission } from './tree.ts'

/** The source of the recordings that `record run` makes, whatever agent it runs. */
export const RUN = 'run'
const FIRST_BYTES = 64

export interface RecordingEntry {
  /** When the scan began. */
  time: number
  /**
   * Hooks record before a `prompt`, `before` and `after` a tool call, and at the `stop` of a turn. The other events
   * come from `record run`, and `settled` also from a look at the project while a call was open.
   */
  event: 'prompt' | 'before' | 'after' | 'stop' | 'start' | 'settled' | 'end'
  source: string
  session: string
  root: string
  /** The agent's id of the tool call, if its hooks provide one. */
  call?: string
  /** The hash of the root folder's listing. If it is absent, `gap` says why. */
  tree?: string
  gap?: string
  /**
   * The hash of a listing with the running calls' targets that `tree` cannot hold. docs/internals/formats.md has its
   * layout.
   */
  targets?: string
  /** The targets, or parts of them, that were not recorded. */
  skipped?: [path: string, why: Omission][]
  /** For `record run`: the times of the first and last file change since the previous entry. */
  changed?: [number, number]
}

export interface Recording {
  path: string
  /** In the order in which they were appended. Their times can go back, where the clock was set back. */
  entries: RecordingEntry[]
  problems: Problem[]
}

/** Hashed, because neither a path nor a session id is safe as a file name. */
const nameFor = (text: string): string => sha256(text).slice(0, 20)
export const projectName = (root: string): string => nameFor(pathKey(resolvePath(null, root)))
export const recordingsFolder = ({ folder }: Vault): string => join(folder, 'recordings')

export function recordingPath(
  vault: Vault,
  { root, source, session }: Pick<RecordingEntry, 'root' | 'source' | 'session'>,
): string {
  return join(recordingsFolder(vault), projectName(root), recordingName(source, session))
}

export const recordingName = (source: string, session: string): string => `${source}.${nameFor(session)}.log`

export function append(vault: Vault, entry: RecordingEntry): void {
  appendLines(recordingPath(vault, entry), [entry])
}

/** A truncated line is skipped, so its snapshot is missing from the result. */
export function readRecording(path: string): Recording {
  const { values, problems } = readLines<RecordingEntry>(path)
  return { path, entries: values, problems }
}

/** A recording that another process has just deleted has no entries. */
export function readRecordingIfThere(path: string): Recording {
  try {
    return readRecording(path)
  } catch (error) {
    if (lstatOf(path)) throw error
    return { path, entries: [], problems: [] }
  }
}

/** The time of the recording's first entry. */
export function startOf(path: string): number {
  return Number(/"time":(\d+)/.exec(toText(firstBytes(path, FIRST_BYTES)))?.[1] ?? 0)
}

export function projectFolders(vault: Vault): string[] {
  return namesIn(recordingsFolder(vault)).map((name) => join(recordingsFolder(vault), name))
}

export function recordingsIn(folder: string): string[] {
  return namesIn(folder).flatMap((name) => (name.endsWith('.log') ? join(folder, name) : []))
}

/** The earliest and the latest time of the entries. */
export function timeRangeOf(entries: readonly RecordingEntry[]): [from: number, to: number] | undefined {
  if (entries.length === 0) return undefined
  const times = entries.map(({ time }) => time)
  return [times.reduce((a, b) => Math.min(a, b)), times.reduce((a, b) => Math.max(a, b))]
}
