// A recording: one line for each snapshot of one session in one project, or for why there is none.
import { join } from 'node:path'
import type { Problem } from '../../shared/model.ts'
import { pathKey, resolvePath } from '../history/paths.ts'
import { firstBytes, namesIn, sha256, toText } from '../io/files.ts'
import { appendLines, readLines } from '../vault/checked-lines.ts'
import type { Vault } from '../vault/vault.ts'

/** The source of the recordings that `record run` makes, whatever agent it runs. */
export const RUN = 'run'
const FIRST_BYTES = 64

export interface RecordingEntry {
  /** When the scan began. */
  time: number
  /** A hook's: before a `prompt`, `before` or `after` a call, or at the `stop` of a turn. The rest are a run's. */
  event: 'prompt' | 'before' | 'after' | 'stop' | 'start' | 'settled' | 'end'
  source: string
  session: string
  root: string
  /** The tool's id of the call, where its hooks give one. */
  call?: string
  /** The hash of the root's listing. Without it, `gap` says why there is none. */
  tree?: string
  gap?: string
  /** In a run, when the first and the last of the changes since the mark before were made. */
  changed?: [number, number]
}

export interface Recording {
  path: string
  /** In order of time. */
  entries: RecordingEntry[]
  problems: Problem[]
}

/** Neither a path nor a tool's id is safe as a file's name. */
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

export function append(vault: Vault, mark: RecordingEntry): void {
  appendLines(recordingPath(vault, mark), [mark])
}

/** The snapshot of a line that was cut short is a gap. */
export function readRecording(path: string): Recording {
  const { values, problems } = readLines<RecordingEntry>(path)
  return { path, entries: values.sort((a, b) => a.time - b.time), problems }
}

/** The time of its first line. */
export function startOf(path: string): number {
  return Number(/"time":(\d+)/.exec(toText(firstBytes(path, FIRST_BYTES)))?.[1] ?? 0)
}

export function projectFolders(vault: Vault): string[] {
  return namesIn(recordingsFolder(vault)).map((name) => join(recordingsFolder(vault), name))
}

export function recordingsIn(folder: string): string[] {
  return namesIn(folder).flatMap((name) => (name.endsWith('.log') ? join(folder, name) : []))
}
