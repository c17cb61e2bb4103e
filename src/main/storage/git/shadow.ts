// The objects of a tool's snapshot repositories. Any copy of an object is the right one, since its hash is checked.

import { join, resolve } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import { LEFT_OUT_OF_BUNDLE, type LeftOutOfBundle } from '../../../shared/keeping.ts'
import { firstBytes, isFolder, isNetworkPath, pathInside, toText } from '../../io/files.ts'
import { mountOf } from '../../io/mounts.ts'
import { runToEnd } from '../../io/pacing.ts'
import { type ObjectFolder, objectFolder } from './folder.ts'
import { leftOutAt } from './left-out.ts'
import type { GitObject } from './object.ts'
import { checkOid, MissingObject, unreadableObject, verified } from './objects.ts'
import { isOid } from './refs.ts'
import { parseTree } from './repository.ts'

const ALTERNATES_BYTES = 16 * 1024

/** The object folders that a repository borrows from. They lie outside the store, so only objects may be read there. */
export function alternatesOf(root: string, gitdir: string): string[] {
  // A kept copy or a bundle holds all of its objects, and must not lead to this machine's.
  const list = mountOf(root) ? null : pathInside(root, gitdir, 'objects', 'info', 'alternates')
  return (list ? toText(firstBytes(list, ALTERNATES_BYTES)).split(/\r?\n/) : [])
    .filter((line) => line.trim() !== '' && !line.startsWith('#') && !line.includes('\0') && !isNetworkPath(line))
    .map((line) => resolve(root, gitdir, 'objects', line))
    .filter(isFolder)
}

export interface Reached {
  oid: string
  type: 'commit' | 'tree' | 'blob'
  /** From the root of its tree. */
  path: string
  /** What is wrong with it. An object that is merely gone has none. */
  damage?: string
}

export class ShadowObjects {
  readonly #folders: readonly ObjectFolder[]
  readonly #root: string
  #leftOut: Map<string, LeftOutOfBundle> | undefined

  /** `gitdirs` are routes from `root`. `borrowed` are whole paths, from `alternatesOf`. */
  constructor(root: string, gitdirs: readonly string[], borrowed: readonly string[] = []) {
    this.#root = root
    this.#folders = [
      ...gitdirs.map((gitdir) => objectFolder(root, join(gitdir, 'objects'))),
      ...borrowed.map((folder) => objectFolder(folder, '')),
    ]
  }

  has(oid: string): boolean {
    if (!isOid(oid)) return false
    return this.#folders.some((folder) => folder.isPacked(oid)) || this.#folders.some((folder) => folder.has(oid))
  }

  /** For a blob that a bundle leaves out on purpose, a sentence that says so. */
  whyLeftOut(oid: string): string | undefined {
    this.#leftOut ??= leftOutAt(this.#root)
    const why = this.#leftOut.get(oid)
    return why && LEFT_OUT_OF_BUNDLE[why]
  }

  filesOf(oid: string): string[] {
    return this.#folders.flatMap((folder) => folder.filesOf(oid))
  }

  /** A tree and each object below it, other than those in `seen`, which grows. A file is read only if `checksFiles`. */
  *below(tree: string, seen: Set<string>, checksFiles: boolean): Generator<Reached> {
    const queue = isOid(tree) && !seen.has(tree) ? [{ oid: tree, path: '', isTree: true }] : []
    seen.add(tree)
    for (const { oid, path, isTree } of queue) {
      let damage: string | undefined
      try {
        if (!isTree && checksFiles) this.read(oid, 'blob')
        for (const { oid: next, name, kind } of isTree ? parseTree(oid, this.read(oid, 'tree')) : []) {
          if (kind === 'submodule' || seen.has(next)) continue
          seen.add(next)
          queue.push({ oid: next, path: path ? `${path}/${name}` : name, isTree: kind === 'tree' })
        }
      } catch (error) {
        if (!(error instanceof Refusal)) throw error
        if (!(error instanceof MissingObject)) damage = error.message
      }
      yield { oid, type: isTree ? 'tree' : 'blob', path, damage }
    }
  }

  /** From the first copy that is sound. Throws a `Refusal`, which is a `MissingObject` where there is no copy. */
  read(oid: string, type: string): Buffer {
    return this.#found(oid, type, () => type).content
  }

  /** As `read`, for an object that may be of another type than was expected. */
  readAny(oid: string, expected: string): GitObject {
    return this.#found(oid, expected, ({ type }) => type)
  }

  #found(oid: string, type: string, typeOf: (object: GitObject) => string): GitObject {
    checkOid(oid)
    let damage: Refusal | undefined
    for (const folder of this.#folders) {
      try {
        const object: GitObject | null = runToEnd(folder.reading(oid))
        if (object) return { type: object.type, content: verified(object, oid, typeOf(object)) }
      } catch (error) {
        damage ??= error instanceof Refusal ? error : unreadableObject(oid, type, error)
      }
    }
    if (damage) throw damage
    return { type, content: verified(null, oid, type) }
  }
}
