// The recordings that may bear on one history.
import { basename, dirname, join } from 'node:path'
import { LRUCache } from 'lru-cache'
import { lstatOf, stampOf } from '../../io/files.ts'
import type { Vault } from '../../vault/vault.ts'
import { realFolder } from '../recorder.ts'
import {
  projectFolders,
  projectName,
  type Recording,
  readRecording,
  recordingName,
  recordingsFolder,
  recordingsIn,
  startOf,
} from '../recordings.ts'

const MARGIN_MS = 60_000
const CACHED_MARKS = 200_000

export interface SessionScope {
  source: string
  project: string | null
  from: number
  to: number
}

const logs = new LRUCache<string, Recording>({
  maxSize: CACHED_MARKS,
  sizeCalculation: ({ entries }) => entries.length + 1,
})

export function cachedRecording(path: string): Recording {
  const key = `${path} ${stampOf(path)}`
  const log = logs.get(key) ?? readRecording(path)
  logs.set(key, log)
  return log
}

/** In whatever folders the sessions worked. */
export function recordingsOfSessions(vault: Vault, source: string, sessions: Iterable<string>): string[] {
  const names = new Set([...sessions].map((session) => recordingName(source, session)))
  return projectFolders(vault)
    .flatMap(recordingsIn)
    .filter((path) => names.has(basename(path)))
}

const withParents = (folder: string): string[] =>
  dirname(folder) === folder ? [] : [folder, ...withParents(dirname(folder))]

/** Of the project, and the folders above it, at the same time. */
export function recordingsNear(vault: Vault, { project, from, to }: SessionScope): string[] {
  const folders = project === null ? [] : [project, realFolder(project)].flatMap(withParents)
  return [...new Set(folders.map(projectName))]
    .flatMap((name) => recordingsIn(join(recordingsFolder(vault), name)))
    .filter((path) => (lstatOf(path)?.mtimeMs ?? 0) > from - MARGIN_MS && startOf(path) < to + MARGIN_MS)
}
