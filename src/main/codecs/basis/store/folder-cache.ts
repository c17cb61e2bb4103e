import { stampOf } from '../../../io/files.ts'
import { mapPaced } from '../../../io/pacing.ts'
import { StampCache } from '../../../io/stamp-cache.ts'

/** Caches what was read from the files of each folder, so that listing a folder again costs one `stat` per file. */
export class FolderCache<T> {
  readonly #folders = new Map<string, StampCache<T>>()

  /**
   * Returns one value for each of `files` that exists, and drops cached files that are no longer listed. `isStale` can
   * be called at any later time to check whether the file has changed since it was read.
   */
  async read(
    folder: string,
    files: readonly string[],
    read: (file: string, isStale: () => boolean) => T,
  ): Promise<T[]> {
    const previous = this.#folders.get(folder) ?? new StampCache<T>()
    this.#folders.set(folder, previous)
    // Only the listed files are carried over. Until that is done, a concurrent listing shares `previous`.
    const current = new StampCache<T>()
    const values = await mapPaced(files, (file) => {
      const stamp = stampOf(file)
      if (stamp === '-') return []
      const value = previous.get(file, stamp, () => read(file, () => stampOf(file) !== stamp))
      return [current.get(file, stamp, () => value)]
    })
    this.#folders.set(folder, current)
    return values.flat()
  }
}
