import { stampOf } from '../../common/files.ts'

/** Remembers what was read from the files of each folder, so that listing it again costs one `stat` a file. */
export class FolderMemo<T> {
  readonly #folders = new Map<string, Map<string, { stamp: string; value: T }>>()

  /** One value for each of `files`. Files that are no longer asked for are forgotten. */
  read(folder: string, files: readonly string[], read: (file: string) => T): T[] {
    const before = this.#folders.get(folder)
    const now = new Map<string, { stamp: string; value: T }>()
    this.#folders.set(folder, now)
    return files.flatMap((file) => {
      const [stamp, known] = [stampOf(file), before?.get(file)]
      if (stamp === '-') return []
      const kept = known?.stamp === stamp ? known : { stamp, value: read(file) }
      now.set(file, kept)
      return [kept.value]
    })
  }
}
