// What lies at a target now. Nothing here follows a symbolic link.
import fs from 'node:fs'
import { dirname } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import { readBytes } from '../../io/files.ts'
import type { FileState } from '../journal/format.ts'
import { Blocked, tolerating } from './errors.ts'
import { type Chunks, chunksOfFile, hashOf } from './io.ts'

export const MISSING: FileState = { kind: 'missing' }

/** The way to a path: the deepest folder on it that exists, and what comes after that. */
export interface Approach {
  folder: string
  /** Outermost first. */
  missingFolders: string[]
  /** What stands where a folder is needed. */
  obstacle: { path: string; isLink: boolean } | null
}

export function entryAt(path: string): fs.Stats | undefined {
  return tolerating(['ENOTDIR'], () => fs.lstatSync(path, { throwIfNoEntry: false }))
}

/** Outermost first. */
export function ancestorsOf(path: string): string[] {
  const parent = dirname(path)
  return parent === path ? [] : [...ancestorsOf(parent), parent]
}

export function approachTo(path: string): Approach {
  const ancestors = ancestorsOf(path)
  for (const [depth, ancestor] of ancestors.entries()) {
    const stats = entryAt(ancestor)
    if (stats?.isDirectory()) continue
    const obstacle = stats ? { path: ancestor, isLink: stats.isSymbolicLink() } : null
    return { folder: dirname(ancestor), missingFolders: ancestors.slice(depth), obstacle }
  }
  return { folder: dirname(path), missingFolders: [], obstacle: null }
}

/** Undefined also where the path leads through a link. */
export function directEntryAt(path: string): fs.Stats | undefined {
  return approachTo(path).missingFolders.length === 0 ? entryAt(path) : undefined
}

export function chunksAt(target: string, kind: 'file' | 'symlink'): Chunks {
  return kind === 'file' ? chunksOfFile(target) : [fs.readlinkSync(target, 'buffer')]
}

export function bytesAt(target: string): Buffer | null {
  const stats = directEntryAt(target)
  if (stats?.isSymbolicLink()) return fs.readlinkSync(target, 'buffer')
  return stats?.isFile() ? readBytes(target) : null
}

function stamp(stats: fs.Stats | undefined): string {
  return [stats?.ino, stats?.size, stats?.mtimeMs, stats?.ctimeMs].join()
}

function stateOf(target: string, stats: fs.Stats): FileState {
  if (stats.isSymbolicLink()) return { kind: 'symlink', hash: hashOf(chunksAt(target, 'symlink')) }
  if (!stats.isFile()) throw new Refusal(`${target} is a device, pipe or socket.`)
  const hash = hashOf(chunksAt(target, 'file'))
  if (stamp(entryAt(target)) !== stamp(stats)) throw new Refusal(`${target} changed while it was being read.`)
  return { kind: 'file', hash, mode: stats.mode & 0o7777, owner: { uid: stats.uid, gid: stats.gid } }
}

export function refuseLink({ obstacle }: Approach): void {
  if (obstacle?.isLink)
    throw new Blocked(`${obstacle.path} is a symbolic link, and Backtrail never writes through links.`)
}

/** Throws a `Refusal` where `wanted` could not safely be put there. A folder counts as no file. */
export function observe(target: string, wanted: FileState['kind']): FileState {
  const approach = approachTo(target)
  const { obstacle, missingFolders } = approach
  refuseLink(approach)
  if (obstacle && wanted !== 'missing') throw new Refusal(`${obstacle.path} is in the way: it is not a folder.`)
  const stats = missingFolders.length === 0 ? entryAt(target) : undefined
  if (!stats) return MISSING
  if (!stats.isDirectory()) return stateOf(target, stats)
  if (wanted === 'missing') return MISSING
  throw new Refusal(`${target} is in the way: it is a folder.`)
}

export function sameContent(a: FileState, b: FileState): boolean {
  return a.kind === 'missing' || b.kind === 'missing' ? a.kind === b.kind : a.kind === b.kind && a.hash === b.hash
}

export function sameState(a: FileState, b: FileState): boolean {
  return sameContent(a, b) && (a.kind !== 'file' || b.kind !== 'file' || a.mode === b.mode)
}
