// The formats of a repository that are not read. They are told without opening its configuration.
import { join } from 'node:path'
import { isFolder } from '../../io/files.ts'
import { isSha256, type Refs } from './refs.ts'

export type UnreadFormat = 'reftable' | 'SHA-256'

/** `refs` are any of its refs. */
export function unreadFormatOf(repository: string, refs: Refs): UnreadFormat | null {
  if (isFolder(join(repository, 'reftable'))) return 'reftable'
  return refs.values().some(isSha256) ? 'SHA-256' : null
}

export function unreadFormatNotice(format: UnreadFormat): string {
  return `Its git repository is in the ${format} format, which Backtrail does not support, so its snapshots are not read.`
}
