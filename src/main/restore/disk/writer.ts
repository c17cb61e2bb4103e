// The only code that changes a user's folders. Each step is one that a saved record has announced.
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import type { Change, FileState, Folder, RestoreRecord } from '../journal/format.ts'
import type { Objects } from '../journal/objects.ts'
import { tolerating } from './errors.ts'
import { removeFile, syncFolder, writeNew } from './io.ts'
import { replace } from './locked.ts'
import { approachTo, directEntryAt, observe, sameState } from './observe.ts'

/** From a disk without owners or modes, or a user who may not give files away. */
const NOT_SETTABLE = ['EPERM', 'ENOTSUP', 'EINVAL', 'ENOSYS']

export function changedSincePreview(target: string): string {
  return `${target} has changed since the preview.`
}

export function assertUnchanged({ target, before, after }: Change): void {
  if (!sameState(observe(target, after.kind), before)) throw new Refusal(changedSincePreview(target))
}

function assertDirect(path: string): void {
  const [blocked] = approachTo(path).missingFolders
  if (blocked) throw new Refusal(changedSincePreview(blocked))
}

function setAccess(fd: number, { owner, mode }: FileState & { kind: 'file' }): void {
  // The owner first, since changing it clears the set-id bits.
  if (owner) {
    tolerating(NOT_SETTABLE, () => fs.fchownSync(fd, -1, owner.gid))
    tolerating(NOT_SETTABLE, () => fs.fchownSync(fd, owner.uid, -1))
  }
  tolerating(NOT_SETTABLE, () => fs.fchmodSync(fd, mode))
}

function outermostFirst(folders: readonly Folder[]): Folder[] {
  return folders.toSorted((a, b) => a.path.length - b.path.length)
}

export class Writer {
  readonly #temporaries: Map<string, string>
  readonly #touchedFolders = new Set<string>()
  readonly #madeFolders: Folder[] = []

  constructor({ changes, token }: RestoreRecord) {
    this.#temporaries = new Map(
      changes.map(({ target }, index) => [target, join(dirname(target), `.backtrail-${token}-${index}.tmp`)]),
    )
  }

  makeFolders(folders: readonly Folder[]): void {
    for (const { path, mode } of outermostFirst(folders)) {
      if (directEntryAt(path)?.isDirectory()) continue
      assertDirect(path)
      fs.mkdirSync(path, mode === null ? 0o777 : 0o700)
      this.#madeFolders.push({ path, mode })
      this.#touchedFolders.add(dirname(path))
      if (mode !== null) tolerating(NOT_SETTABLE, () => fs.chmodSync(path, mode | 0o700))
    }
  }

  /** Puts the new content beside its target, synced. */
  stage({ target, after }: Change, objects: Objects): void {
    if (after.kind === 'missing') return
    assertDirect(target)
    const temporary = this.#temporaryFor(target)
    if (after.kind === 'symlink') fs.symlinkSync(objects.read(after.hash), temporary)
    else writeNew(temporary, objects.chunks(after.hash), (fd) => setAccess(fd, after))
  }

  swap(change: Change): void {
    assertUnchanged(change)
    if (change.after.kind === 'missing') fs.unlinkSync(change.target)
    else replace(this.#temporaryFor(change.target), change)
    this.#touchedFolders.add(dirname(change.target))
  }

  /** A folder that holds anything stays. */
  removeFolders(folders: readonly Folder[]): void {
    for (const { path } of outermostFirst(folders).reverse()) {
      if (!directEntryAt(path)?.isDirectory()) continue
      tolerating(['ENOTEMPTY', 'EEXIST', 'EBUSY'], () => {
        fs.rmdirSync(path)
        this.#touchedFolders.delete(path)
        this.#touchedFolders.add(dirname(path))
      })
    }
  }

  removeTemporaries(): void {
    for (const path of this.#temporaries.values()) if (directEntryAt(path)) removeFile(path)
  }

  /** Takes back all that was done short of a swap. */
  withdraw(): void {
    this.removeTemporaries()
    this.removeFolders(this.#madeFolders)
  }

  sync(): void {
    for (const folder of this.#touchedFolders) syncFolder(folder)
  }

  #temporaryFor(target: string): string {
    const path = this.#temporaries.get(target)
    if (!path) throw new Error(`${target} is not in the journal`)
    return path
  }
}
