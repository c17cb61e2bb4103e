// Forks and bisect, as the commands use them.
import { resolve } from 'node:path'
import type { BisectRange } from '../../shared/bisecting.ts'
import { Refusal } from '../../shared/errors.ts'
import type { AttemptComparison, Fork } from '../../shared/fork.ts'
import { type PreparedBisect, planBisect } from '../bisect/bisect.ts'
import type { FileHistory } from '../files/file-history.ts'
import { compareAttempts } from '../fork/compare.ts'
import { type ForkChoice, type PreparedFork, planFork } from '../fork/create.ts'
import { findFork, shownForks } from '../fork/forks.ts'
import { type PreparedRemoval, planRemoval } from '../fork/remove.ts'
import { isFolder } from '../io/files.ts'
import type { Library } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'

interface OpenedFiles {
  listed: ListedHistory
  files: FileHistory
}

function movedTo(project: string | undefined): string | null {
  if (project !== undefined && !isFolder(project)) throw new Refusal(`${project} is not a folder.`)
  return project === undefined ? null : resolve(project)
}

/** Each `project` is where the history's project is now, as the user typed it. */
export class RetryCommands {
  readonly #library: Library

  constructor(library: Library) {
    this.#library = library
  }

  planFork(
    { listed, files }: OpenedFiles,
    choice: Omit<ForkChoice, 'movedTo'>,
    project?: string,
  ): Promise<PreparedFork> {
    return planFork(this.#library, listed, files, { ...choice, movedTo: movedTo(project) })
  }

  /** Oldest first. */
  forks(): Fork[] {
    return shownForks(this.#library)
  }

  /** `name` is a fork's folder or id. */
  planRemoval(name: string): Promise<PreparedRemoval> {
    return planRemoval(this.#library, findFork(this.#library, name))
  }

  async compare({ listed, files }: OpenedFiles, project?: string): Promise<AttemptComparison> {
    const { diff: _, ...comparison } = await compareAttempts(this.#library, listed, files, () => movedTo(project))
    return comparison
  }

  planBisect({ listed, files }: OpenedFiles, range: BisectRange, project?: string): Promise<PreparedBisect> {
    return planBisect(this.#library, listed, files, range, movedTo(project))
  }
}
