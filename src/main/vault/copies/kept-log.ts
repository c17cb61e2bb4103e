// The log of the copies in the vault. Each line adds a copy, or records that histories were forgotten.
import { join } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import type { Problem } from '../../../shared/model.ts'
import { lstatOf, stampOf, toText } from '../../io/files.ts'
import { StampCache } from '../../io/stamp-cache.ts'
import { appendLines, linesOf, readLines } from '../checked-lines.ts'
import type { MarkReachable } from '../collect.ts'
import { writeAtomically } from '../disk.ts'
import { identityHash } from '../identity.ts'
import type { Vault } from '../vault.ts'
import type { Manifest } from './manifest.ts'

export interface Copy extends Omit<Manifest, 'files'> {
  /** The hash of the copy's manifest. */
  copy: string
  time: number
  /** The stamp of each member when it was copied. */
  stamps: string[]
  /** The size of the history's own records in bytes, which decides which of two copies is more complete. */
  weight: number
  /** The hashes of earlier copies whose content is all in this one. */
  replaces?: string[]
  /** The copy came from a bundle, so its paths belong to another machine. */
  isForeign?: boolean
}

type KeptLogLine = Copy | { forgotten: string[] }

export interface KeptLog {
  /** Oldest first. */
  copies: Copy[]
  /** The `identityHash` of each forgotten history. These are kept again only if the user asks for them by name. */
  forgotten: Set<string>
  problems: Problem[]
  lines: number
}

const logOf = ({ folder }: Vault): string => join(folder, 'kept.log')

function read(vault: Vault): KeptLog {
  const isThere = vault.isReadable && lstatOf(logOf(vault))
  const { values, problems } = isThere ? readLines<KeptLogLine>(logOf(vault)) : { values: [], problems: [] }
  const copies = new Map<string, Copy>()
  const forgotten = new Set<string>()
  for (const line of values) {
    if ('forgotten' in line) {
      for (const name of line.forgotten) forgotten.add(name)
      continue
    }
    for (const hash of [...(line.replaces ?? []), line.copy]) copies.delete(hash)
    copies.set(line.copy, line)
    for (const [id] of forgotten.size > 0 ? line.members : []) forgotten.delete(identityHash(line.source, id))
  }
  return { copies: [...copies.values()], forgotten, problems, lines: values.length }
}

const cache = new StampCache<KeptLog>()

/** Returns the same object for as long as the log is unchanged. */
export function readKeptLog(vault: Vault): KeptLog {
  // The format file is in the stamp, because the log reads as empty while the format is unknown.
  const stamp = stampOf(logOf(vault), vault.formatFile)
  return cache.get(vault.folder, stamp, () => read(vault))
}

/** The copies' objects must have been flushed first. */
export function addCopies(vault: Vault, copies: readonly Copy[]): void {
  if (copies.length > 0) appendLines(logOf(vault), copies, true)
}

/**
 * A damaged line may be the only reference to a copy, so nothing may be dropped or garbage-collected while there is
 * one.
 */
export function requireUndamaged({ problems: [problem] }: KeptLog): void {
  if (problem)
    throw new Refusal(
      `Line ${problem.line} of ${problem.file} is damaged. Repair the line, or delete it to discard that copy.`,
    )
}

/** The caller must hold the vault's exclusive lock. Leaves no trace of the copies that are not in `kept`. */
export function rewriteLog(vault: Vault, kept: KeptLog): void {
  requireUndamaged(kept)
  const copies = kept.copies.map(({ replaces: _replaces, ...copy }) => copy)
  writeAtomically(logOf(vault), linesOf([...copies, { forgotten: [...kept.forgotten] }]))
}

export const manifestOf = ({ objects }: Pick<Vault, 'objects'>, copy: string): Manifest =>
  JSON.parse(toText(objects.read(copy)))

export function keptObjects(vault: Vault): MarkReachable {
  const followed = new Set<string>()
  return (live) => {
    const kept = readKeptLog(vault)
    requireUndamaged(kept)
    for (const { copy } of kept.copies) {
      if (followed.has(copy)) continue
      for (const { chunks } of manifestOf(vault, copy).files) for (const [hash] of chunks) live.add(hash)
      live.add(copy)
      followed.add(copy)
    }
  }
}
