// Finds the recordings that may concern a history.
import { basename, dirname, join } from 'node:path'
import { lstatOf, stampOfStats } from '../../io/files.ts'
import type { Vault } from '../../vault/vault.ts'
import { realFolder } from '../recorder.ts'
import { projectFolders, projectName, recordingName, recordingsFolder, recordingsIn, startOf } from '../recordings.ts'

/** A hook's clock reading can lie this far outside the times of the session's records. */
const MARGIN_MS = 60_000

/** Where and when a session ran. */
export interface SessionScope {
  source: string
  project: string | null
  from: number
  to: number
}

export interface RecordingFile {
  path: string
  stamp: string
  modifiedAt: number
  /** Read from the file when it is first needed. */
  startedAt?: number
}

const withParents = (folder: string): string[] =>
  dirname(folder) === folder ? [] : [folder, ...withParents(dirname(folder))]

function fileAt(path: string): RecordingFile[] {
  const stats = lstatOf(path)
  return stats ? [{ path, stamp: stampOfStats(stats), modifiedAt: stats.mtimeMs }] : []
}

/** The vault's recordings at one moment. Each folder is listed once, so one finder can serve a whole library. */
export class RecordingFinder {
  readonly #vault: Vault
  readonly #byName: Map<string, string[]>
  readonly #byProject = new Map<string, RecordingFile[]>()

  constructor(vault: Vault) {
    this.#vault = vault
    this.#byName = Map.groupBy(projectFolders(vault).flatMap(recordingsIn), (path) => basename(path))
  }

  get isEmpty(): boolean {
    return this.#byName.size === 0
  }

  /** `own` are the recordings of `sessions`, in any folder. `near` are the others of that project and time. */
  find(sessions: Iterable<string>, scope: SessionScope): { own: RecordingFile[]; near: RecordingFile[] } {
    const paths = [...sessions].flatMap((session) => this.#byName.get(recordingName(scope.source, session)) ?? [])
    const near = this.#ofProject(scope.project).filter((file) => {
      if (file.modifiedAt <= scope.from - MARGIN_MS || paths.includes(file.path)) return false
      file.startedAt ??= startOf(file.path)
      return file.startedAt < scope.to + MARGIN_MS
    })
    return { own: paths.flatMap(fileAt), near }
  }

  /** The recordings of the project and of the folders above it, since `record run` may have been started there. */
  #ofProject(project: string | null): RecordingFile[] {
    if (project === null) return []
    let files = this.#byProject.get(project)
    if (!files) {
      const names = new Set([project, realFolder(project)].flatMap(withParents).map(projectName))
      files = [...names].flatMap((name) => recordingsIn(join(recordingsFolder(this.#vault), name))).flatMap(fileAt)
      this.#byProject.set(project, files)
    }
    return files
  }
}

/** Changes whenever one of the files does. Empty where there are none. */
export function stampOfRecordings({ own, near }: ReturnType<RecordingFinder['find']>): string {
  return [...own, ...near].map(({ stamp }) => stamp).join()
}
