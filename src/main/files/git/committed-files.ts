// The project's files as commits hold them. Paths are relative to the project, with `/` separators.

import { join, win32 } from 'node:path'
import { LRUCache } from 'lru-cache'
import { unlessRefused } from '../../../shared/errors.ts'
import type { Host } from '../../io/host.ts'
import { changedPaths } from '../../storage/git/changes.ts'
import type { Commit, TreeEntry } from '../../storage/git/repository.ts'
import type { Checkout } from '../../storage/git/worktree/checkout.ts'
import { Conversions } from '../../storage/git/worktree/conversions.ts'
import type { SnapshotFile } from '../snapshot.ts'
import { convertedBack } from '../trees/lookup.ts'

const LFS_POINTER = 'version https://git-lfs.'

/** By folder and commit. A running history is opened anew each time that it grows. */
const pathsOfCommits = new LRUCache<string, string[]>({ maxSize: 100_000, sizeCalculation: ({ length }) => length + 1 })

export class CommittedFiles {
  readonly checkout: Checkout
  /** Where the project is now. */
  readonly folder: string
  readonly #host: Host
  #conversions: Conversions | undefined

  constructor(checkout: Checkout, folder: string, host: Host) {
    this.checkout = checkout
    this.folder = folder
    this.#host = host
  }

  get conversions(): Conversions {
    this.#conversions ??= new Conversions(this.checkout, this.#host)
    return this.#conversions
  }

  /** Undefined where the commit has no such file, and null where that is not known. */
  async entry(commit: string, path: string): Promise<TreeEntry | undefined | null> {
    if (win32.isAbsolute(path) || path.split('/').includes('..')) return null
    return this.checkout.entryAt(commit, join(this.folder, path))
  }

  /** Against its first parent. Null where an object is missing. */
  async changedBy({ oid, parent }: Commit): Promise<string[] | null> {
    const { repository } = this.checkout
    const names = this.checkout.namesOf(this.folder) ?? []
    const compare = async (): Promise<string[]> =>
      changedPaths(
        repository,
        parent === null ? [] : await repository.folder(parent, ...names),
        await repository.folder(oid, ...names),
      )
    const key = `${oid} ${this.folder}`
    const paths = pathsOfCommits.get(key) ?? (await unlessRefused(compare()))
    if (paths) pathsOfCommits.set(key, paths)
    return paths
  }

  /** Null where the commit has no such file, or where git stored other bytes than the file's, as with LFS. */
  async file(commit: string, path: string): Promise<SnapshotFile | null> {
    const { checkout } = this
    const entry = await this.entry(commit, path)
    if (!entry || (entry.kind !== 'file' && entry.kind !== 'symlink')) return null
    const isLink = entry.kind === 'symlink'
    const conversion = isLink
      ? undefined
      : await this.conversions.of(commit, checkout.namesOf(join(this.folder, path)) ?? [])
    const bytes = conversion === 'content' ? null : await unlessRefused(checkout.repository.blob(entry.oid))
    if (!bytes || bytes.toString('latin1', 0, LFS_POINTER.length) === LFS_POINTER) return null
    return {
      path,
      kind: entry.kind,
      version: entry.oid,
      hashing: 'git',
      origin: 'recorded',
      // Git knows only whether a file is executable, and on some disks not even that.
      mode: entry.executable && !isLink ? 0o755 : null,
      read: async () => bytes,
      readLike: conversion && convertedBack(() => bytes, conversion === 'crlf' ? 'crlf' : 'lf'),
    }
  }
}
