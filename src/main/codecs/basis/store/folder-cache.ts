import { stampOf } from '../../../io/files.ts'
import { mapPaced } from '../../../io/pacing.ts'

/** Caches what was read from the files of each folder, so that listing a folder again costs one `stat` per file. */
export class FolderCache<T> {
  readonly #folders = new Map<string, Map<string, { stamp: string; value: T }>>()

  /**
   * Returns one value for each of `files` that exists, and drops cached files that are no longer listed. `isStale` can
   * be called at any later time to check whether the file has changed since it was read.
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
