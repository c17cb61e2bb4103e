// Which of the backups and large results that a transcript names are gone, and whether Claude Code removed them by design.
import { join } from 'node:path'
import { codeOf, messageOf } from '../../../shared/errors.ts'
import type { Problem } from '../../../shared/model.ts'
import { lstatOf } from '../../io/files.ts'
import { type Json, obj, str, timeOf } from '../../storage/shape.ts'
import type { TranscriptLocation } from './layout.ts'
import { backupFinder, type SideFile, sideFileAt, spillPath } from './side-files.ts'

const KEPT_CHECKPOINTS = 100
/** The smallest possible `cleanupPeriodDays`. Backtrail does not open the settings to find the real value. */
const SHORTEST_CLEANUP_MS = 24 * 60 * 60_000

/** Where the transcript first refers to a backup or a large result. */
interface FileReference {
  line: number
  time: number | null
  node?: string
  /** The number of the last checkpoint that refers to the file. */
  checkpoint?: number
  isPresent?: boolean
}

export interface MissingFiles {
  /** The missing files that Claude Code's clean-up does not explain. */
  problems: (Omit<Problem, 'file'> & { isAbsent: boolean })[]
  /** The message of each of those problems, by the backup's name. */
  byName: Map<string, string>
  cleanedUp: boolean
}

function faultIn(locate: () => SideFile): { message: string; isAbsent: boolean } | null {
  try {
    const { path, stats } = locate()
    return stats?.isFile() ? null : { message: `Cannot read ${path}: it is not a regular file.`, isAbsent: false }
  } catch (error) {
    return { message: messageOf(error), isAbsent: error instanceof Error && codeOf(error.cause) === 'ENOENT' }
  }
}

/**
 * A clean-up deletes every old file in a folder. So a missing file counts as cleaned up only if all remaining files are
 * newer than it by at least the clean-up period.
 */
function missingAmong(
  files: readonly [string, FileReference][],
  locate: (name: string) => SideFile,
  lastTime: number | null,
): MissingFiles {
  const faults = files.flatMap(([name, reference]) => {
    const fault = reference.isPresent ? null : faultIn(() => locate(name))
    reference.isPresent = fault === null
    return fault ? [{ ...reference, ...fault, name }] : []
  })
  const oldestKept = files.reduce(
    (oldest, [, { isPresent, time }]) => (isPresent ? Math.min(oldest, time ?? oldest) : oldest),
    lastTime ?? 0,
  )
  const lost = faults.filter(
    ({ isAbsent, time }) => !isAbsent || time === null || oldestKept - time < SHORTEST_CLEANUP_MS,
  )
  return {
    problems: lost.map(({ line, message, node, isAbsent }) => ({ line, message, node, isAbsent })),
    byName: new Map(lost.map(({ name, message }) => [name, message])),
    cleanedUp: lost.length < faults.length,
  }
}

export class SideFiles {
  readonly #backups = new Map<string, FileReference>()
  readonly #spills = new Map<string, FileReference>()
  /** Each checkpoint's number, by the id of its prompt. */
  readonly #checkpoints = new Map<string, number>()

  noteCheckpoint(record: Json, line: number): void {
    const snapshot = obj(record.snapshot)
    const isDelta = record.type === 'file-history-delta'
    const prompt = str(isDelta ? record.snapshotMessageId : snapshot.messageId)
    if (!prompt || !(isDelta || record.type === 'file-history-snapshot')) return
    const checkpoint = this.#checkpoints.get(prompt) ?? this.#checkpoints.size
    this.#checkpoints.set(prompt, checkpoint)
    for (const backup of isDelta ? [record.backup] : Object.values(obj(snapshot.trackedFileBackups))) {
      const name = str(obj(backup).backupFileName)
      if (name === undefined) continue
      const known = this.#backups.get(name)
      if (known) known.checkpoint = Math.max(checkpoint, known.checkpoint ?? 0)
      else this.#backups.set(name, { line, time: timeOf(obj(backup).backupTime ?? snapshot.timestamp), checkpoint })
    }
  }

  noteSpill(recorded: string, reference: FileReference): void {
    if (!this.#spills.has(recorded)) this.#spills.set(recorded, reference)
  }

  /** `lastTime` is the time of the transcript's last record. */
  missingFiles(location: TranscriptLocation, lastTime: number | null): MissingFiles & { lacksBackups: boolean } {
    const firstKept = this.#checkpoints.size - KEPT_CHECKPOINTS
    const unpruned = [...this.#backups].filter(
      ([name, { checkpoint = 0 }]) => checkpoint >= firstKept || name.endsWith('@v1'),
    )
    const backups = missingAmong(unpruned, backupFinder(location), lastTime)
    const spills = missingAmong([...this.#spills], (recorded) => sideFileAt(spillPath(location, recorded)), lastTime)
    // A store that was copied without any backups is incomplete, not damaged. A name that is not a file's still is.
    const { home } = location
    const hasFolder = home === null || lstatOf(join(home, 'file-history')) !== null
    const damaged = backups.problems.filter(({ isAbsent }) => hasFolder || !isAbsent)
    return {
      lacksBackups: damaged.length < backups.problems.length,
      problems: [...damaged, ...spills.problems],
      byName: backups.byName,
      cleanedUp: backups.cleanedUp || spills.cleanedUp,
    }
  }
}
