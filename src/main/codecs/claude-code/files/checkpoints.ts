// Claude Code's own backups: which file each is of, and at what moment.
import { posix } from 'node:path'
import { codeOf } from '../../../../shared/errors.ts'
import type { FileEvent, FullContent } from '../../../files/events.ts'
import { type Content, decode } from '../../../files/text-form.ts'
import { pathKey, resolvePath } from '../../../history/paths.ts'
import { readBytes } from '../../../io/files.ts'
import { type Json, obj, str } from '../../../storage/shape.ts'
import type { TranscriptLocation } from '../layout.ts'
import { backupFinder, type SideFile } from '../side-files.ts'

export interface Backup {
  key: string
  /** Null for a file that did not exist. */
  name: string | null
  folder: string | undefined
  /** Set where it was taken at a file's first edit, not at the prompt: the record of that call. */
  takenAt?: string
}

/** The folder that keys start from. */
export interface Base {
  folder: string | null
  /** The session has changed its folder. Existing keys then still carry the `realParentDir` of the old one. */
  hasMoved: boolean
}

export class Checkpoints {
  /** By the prompt that each belongs to, then by key. */
  readonly #byPrompt = new Map<string, Map<string, Backup>>()
  readonly #byCall = new Map<string, Backup[]>()
  /** Most backups are named again by every later checkpoint. */
  readonly #latest = new Map<string, Backup>()

  add(record: Json): void {
    const snapshot = obj(record.snapshot)
    const isDelta = record.type === 'file-history-delta'
    const prompt = str(isDelta ? record.snapshotMessageId : snapshot.messageId)
    if (!prompt || !(isDelta || record.type === 'file-history-snapshot')) return
    const backups = this.#byPrompt.get(prompt) ?? new Map<string, Backup>()
    this.#byPrompt.set(prompt, backups)
    const entries = isDelta ? { [str(record.trackingPath) ?? '']: record.backup } : obj(snapshot.trackedFileBackups)
    for (const [key, entry] of Object.entries(entries)) {
      const { backupFileName: name, realParentDir, version } = obj(entry)
      // Only an explicit null says "did not exist": anything else must never turn into a delete.
      if (!key || (name !== null && typeof name !== 'string')) continue
      const isLate = isDelta || (record.isSnapshotUpdate === true && version === 1)
      if (backups.has(key) && (isLate || record.isSnapshotUpdate === true)) continue
      const folder = str(realParentDir)
      const latest = this.#latest.get(key)
      if (isLate) {
        const backup = { key, name, folder, takenAt: str(record.messageId) ?? '' }
        backups.set(key, backup)
        this.#byCall.set(backup.takenAt, [...this.takenAt(backup.takenAt), backup])
      } else {
        const backup = latest?.name === name && latest.folder === folder ? latest : { key, name, folder }
        backups.set(key, backup)
        this.#latest.set(key, backup)
      }
    }
  }

  of(record: string): Backup[] | undefined {
    const backups = this.#byPrompt.get(record)
    return backups && [...backups.values()]
  }

  /** The backups that the call in `record` made. */
  takenAt(record: string): readonly Backup[] {
    return this.#byCall.get(record) ?? []
  }
}

export function realPathOf({ key, folder }: Backup, base: string | null): string {
  const named = resolvePath(base, key)
  return folder === undefined ? named : resolvePath(folder, posix.basename(resolvePath(folder, key)))
}

function contentEventOf(
  find: (name: string) => SideFile,
  path: string,
  name: string | null,
  damage?: string,
): FullContent {
  if (name === null) return { type: 'content', path, content: 'absent', recorded: { name: '', mode: () => null } }
  // Hundreds of checkpoints can name one backup that has been pruned.
  let isGone = false
  const orNull = <T>(use: (file: SideFile) => T): T | null => {
    try {
      return isGone ? null : use(find(name))
    } catch (error) {
      isGone = error instanceof Error && codeOf(error.cause) === 'ENOENT'
      return null
    }
  }
  // A store copied read-only must not make the restored file read-only.
  const modeOf = ({ stats }: SideFile): number => ((stats?.mode ?? 0o644) & 0o777) | 0o200
  // The mode is taken along with the content, which saves finding the file again.
  let mode: number | null = null
  const read = (file: SideFile): Content => {
    mode ??= modeOf(file)
    return decode(readBytes(file.path))
  }
  return {
    type: 'content',
    path,
    content: (): Content | null => orNull(read),
    recorded: { name, mode: () => mode ?? orNull(modeOf), damage },
  }
}

/** Walks a session from its start, and gives each backup as a content event at the moment when it was taken. */
export class BackupPlacer {
  readonly #checkpoints: Checkpoints
  readonly #findBackup: (name: string) => SideFile
  readonly #lost: ReadonlyMap<string, string>
  readonly #truePath: (path: string) => string
  readonly #events = new Map<Backup, { base: Base; event: FullContent }>()
  /** This turn's first backups that no edit has claimed yet, by file name. */
  #waiting = new Map<string, Backup[]>()

  /** `lost` has a message for each backup whose absence is damage, by the backup's name. */
  constructor(
    checkpoints: Checkpoints,
    location: TranscriptLocation,
    lost: ReadonlyMap<string, string>,
    truePath: (path: string) => string,
  ) {
    this.#truePath = truePath
    this.#lost = lost
    this.#checkpoints = checkpoints
    this.#findBackup = backupFinder(location)
  }

  at(record: string, base: Base): FileEvent[] {
    const backups = this.#checkpoints.of(record)
    if (!backups) return []
    const late = backups.filter(({ takenAt }) => takenAt !== undefined)
    this.#waiting = Map.groupBy(late, ({ key }) => fileName(key))
    return backups.filter(({ takenAt }) => takenAt === undefined).map((backup) => this.#eventOf(backup, base))
  }

  /** An edit that failed has made a backup only if the backup says so. */
  beforeEdit(path: string, callRecord: string, hasFailed: boolean, base: Base): FileEvent[] {
    const waiting = this.#waiting.get(fileName(path)) ?? []
    const names = (backup: Backup): boolean =>
      [resolvePath(base.folder, backup.key), realPathOf(backup, base.folder)].some(
        (each) => pathKey(this.#truePath(each)) === pathKey(path),
      )
    const backup = waiting.find((each) => names(each) && (!hasFailed || each.takenAt === callRecord))
    if (!backup) return []
    waiting.splice(waiting.indexOf(backup), 1)
    return [this.#eventAt(path, backup)]
  }

  #eventAt(path: string, { name }: Backup): FullContent {
    return contentEventOf(this.#findBackup, path, name, this.#lost.get(name ?? ''))
  }

  #eventOf(backup: Backup, base: Base): FullContent {
    const cached = this.#events.get(backup)
    if (cached?.base === base) return cached.event
    const path = base.hasMoved ? resolvePath(base.folder, backup.key) : realPathOf(backup, base.folder)
    const event = this.#eventAt(this.#truePath(path), backup)
    this.#events.set(backup, { base, event })
    return event
  }
}

function fileName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1).toLowerCase()
}
