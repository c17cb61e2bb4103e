import { stampOf } from '../../../io/files.ts'
import { mapPaced } from '../../../io/pacing.ts'

/** Remembers what was read from the files of each folder, so that listing it again costs one `stat` a file. */
export class FolderMemo<T> {
  readonly #folders = new Map<string, Map<string, { stamp: string; value: T }>>()

  /**
   * One value for each of `files`. Files that are no longer asked for are forgotten.
   * `isStale` tells at any later time whether the file has changed since it was read.
   */
  async read(
    folder: string,
    files: readonly string[],
    read: (file: string, isStale: () => boolean) => T,
  ): Promise<T[]> {
    const known = this.#folders.get(folder) ?? new Map<string, { stamp: string; value: T }>()
    this.#folders.set(folder, known)
    for (const file of new Set(known.keys()).difference(new Set(files))) known.delete(file)
    const values = await mapPaced(files, (file) => {
      const stamp = stampOf(file)
      const before = known.get(file)
      if (stamp === '-') return []
      const kept = before?.stamp === stamp ? before : { stamp, value: read(file, () => stampOf(file) !== stamp) }
      known.set(file, kept)
      return [kept.value]
    })
    return values.flat()
  }
}
