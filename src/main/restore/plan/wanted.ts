// What a plan is asked to make of one file.
import type { Resolver } from '../../files/conflict.ts'
import type { SnapshotFile } from '../../files/snapshot.ts'

/** The bytes now at one of the plan's paths, or null. Throws a `Refusal` where that path may not be touched. */
export type OnDisk = (path: string) => Buffer | null

export interface Wanted extends Pick<SnapshotFile, 'path' | 'kind' | 'origin' | 'mode' | 'modeWarning' | 'harness'> {
  /** Null for a file that is to go. It is asked again before the write, and must give the same for the same disk. */
  onto(disk: OnDisk, resolver: Resolver): Promise<Buffer | null>
  /** What the user must know where the file would change. */
  warnings: readonly string[] | ((now: Buffer | null) => string[])
  /** Where it would change the file on disk, it is ticked only if the user named it. */
  isOptional?: boolean | 'over-a-file' | ((now: Buffer | null) => boolean)
  /** The path of a file that takes this one's content. */
  needs?: string
  /** The path of the file whose mode it takes. */
  modeOf?: string
}

const UNTOUCHED =
  'No call of the agent is known to have changed this file, so what is on disk may be someone else’s work.'
const REPLAYED = 'The content is rebuilt from recorded edits, and the file may have been changed between them.'

/** The file as a snapshot has it. Line endings or an encoding that the history does not know follow the disk. */
export function asItWas(file: SnapshotFile, inPlace: boolean): Wanted {
  const { path, kind, origin, mode, modeWarning, harness, doubt, readLike } = file
  const isOthersWork = inPlace && file.isUntouched
  const isUnconfirmed = (now: Buffer | null): boolean =>
    file.isReplayConfirmedBy !== undefined && !(now && file.isReplayConfirmedBy(now))
  return {
    path,
    kind,
    origin,
    mode,
    modeWarning,
    harness,
    onto: async (disk) => (kind === 'absent' ? null : (readLike?.(disk(path)).bytes ?? file.read())),
    warnings: (now) =>
      [
        isOthersWork && now ? UNTOUCHED : undefined,
        doubt?.reason,
        isUnconfirmed(now) ? REPLAYED : undefined,
        readLike?.(now).note,
      ].filter((text) => text !== undefined),
    isOptional:
      doubt?.isLikely ||
      (inPlace && doubt?.isGuess) ||
      (isOthersWork ? 'over-a-file' : file.isReplayConfirmedBy && isUnconfirmed),
  }
}
