// The only code that changes a user's folders. Each step is one that a saved record has announced.
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import type { FileState, Folder, RestoreRecord } from '../journal/format.ts'
import type { Objects } from '../journal/objects.ts'
import { folded } from '../plan/names.ts'
import type { Step } from '../plan/step.ts'
import { tolerating } from './errors.ts'
import { removeFile, syncFolder, writeNew } from './io.ts'
import { replace } from './locked.ts'
import { ancestorsOf, approachTo, directEntryAt, entryAt, MISSING, observe, sameState } from './observe.ts'
import { entriesFrom, isDisplaced, obstacleTo } from './obstacles.ts'

/** From a disk without owners or modes, or a user who may not give files away. */
const NOT_SETTABLE = ['EPERM', 'ENOTSUP', 'EINVAL', 'ENOSYS']

export const STAGED_FILE = /[\\/]\.backtrail-[0-9a-f]{16}-\d+\.tmp$/

export function changedSincePreview(target: string): string {
  return `${target} has changed since the preview.`
}

/** A step with a clearing has nothing at its target to compare. `assertClearable` checks its obstacle instead. */
export function assertUnchanged(step: Step): void {
  const { target, before, after, clearing } = step
  if (clearing) return
  const isElsewhere = isDisplaced(step)
  if (isElsewhere && after.kind !== 'missing') throw new Refusal(changedSincePreview(target))
  if (!sameState(isElsewhere ? MISSING : observe(target, after.kind), before))
    throw new Refusal(changedSincePreview(target))
}

/** The step's obstacle holds nothing but what the plan removes. */
export function assertClearable(step: Step): void {
  const { deletions = [], folders = [], at } = step.clearing ?? {}
  const obstacle = obstacleTo(step)
  if (!obstacle || obstacle.at !== at) throw new Refusal(changedSincePreview(step.target))
  const removed = [...deletions.map(({ target }) => target), ...folders]
  const expected = new Set(removed.map(folded))
  const found = [...entriesFrom(obstacle.occupant)]
  if (found.length !== removed.length || found.some(({ path }) => !expected.has(folded(path))))
    throw new Refusal(changedSincePreview(obstacle.occupant))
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
  /** The name of each target's staged file. */
  readonly #temporaries: Map<string, string>
  readonly #touchedFolders = new Set<string>()
  readonly #madeFolders: Folder[] = []

  constructor({ changes, token }: RestoreRecord) {
    this.#temporaries = new Map(changes.map(({ target }, index) => [target, `.backtrail-${token}-${index}.tmp`]))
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

  /** Puts the new content beside its target, or beside what is in the target's way, synced. */
  stage(step: Step, objects: Objects): void {
    const { after } = step
    if (after.kind === 'missing') return
    const temporary = this.#temporaryFor(step)
    assertDirect(temporary)
    if (after.kind === 'symlink') fs.symlinkSync(objects.read(after.hash), temporary)
    else writeNew(temporary, objects.chunks(after.hash), (fd) => setAccess(fd, after))
  }

  swap(step: Step): void {
    // By now the way has been cleared, so the target itself is checked.
    assertUnchanged({ ...step, clearing: undefined })
    if (step.after.kind === 'missing') fs.unlinkSync(step.target)
    else replace(this.#temporaryFor(step), step)
    this.#touchedFolders.add(dirname(step.target))
    if (step.clearing) this.#touchedFolders.add(dirname(step.clearing.at))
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

  /** The record does not say in which of its target's folders a file was staged, so each is tried. */
  removeTemporaries(): void {
    for (const [target, name] of this.#temporaries) {
      const { folder } = approachTo(target)
      for (const path of [...ancestorsOf(folder), folder].map((each) => join(each, name)))
        if (entryAt(path)) removeFile(path)
    }
  }

  /** Takes back all that was done short of a swap. */
  withdraw(): void {
    this.removeTemporaries()
    this.removeFolders(this.#madeFolders)
  }

  sync(): void {
    for (const folder of this.#touchedFolders) syncFolder(folder)
  }

  #temporaryFor({ target, clearing }: Step): string {
    const name = this.#temporaries.get(target)
    if (!name) throw new Error(`${target} is not in the journal`)
    return join(dirname(clearing?.at ?? target), name)
  }
}
