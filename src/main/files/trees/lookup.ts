// Converts the lookup of one file in a tree to a `SnapshotFile`, or to an event that joins the file's other events.
import { messageOf, Refusal } from '../../../shared/errors.ts'
import type { TreeEntry } from '../../storage/git/repository.ts'
import type { DatedFileEvent } from '../events.ts'
import type { SnapshotFile } from '../snapshot.ts'
import { type Content, decode, type Endings, encode } from '../text-form.ts'
import type { TreeLookup } from './file-in-series.ts'
import { isExact } from './store.ts'

const GONE = 'The snapshot lists this file, but its content is no longer in the agent’s repository or the project’s.'
const FILTERED =
  'Git passes this file through a filter, such as LFS, so the snapshot does not contain its real content.'
const CONVERTED = 'Git may have changed the file’s line endings to LF when it stored the snapshot.'

export type PresentLookup = TreeLookup & { entry: TreeEntry }

export const isPresent = (lookup: TreeLookup): lookup is PresentLookup => lookup.entry !== null

const conversionOf = ({ tree: { store, hash }, route, entry }: PresentLookup): ReturnType<typeof store.conversionOf> =>
  entry.kind === 'file' ? store.conversionOf(hash, route) : undefined

/** Why the file's bytes cannot be read from the tree, or undefined if they can. */
export function whyLost(lookup: PresentLookup): string | undefined {
  const { store } = lookup.tree
  const { oid } = lookup.entry
  if (conversionOf(lookup) === 'content') return FILTERED
  return store.whyLeftOut?.(oid) ?? (store.has(oid) ? undefined : (store.whyMissing?.(oid) ?? GONE))
}

/** Encodes `text` with each usual BOM and line ending, and returns the bytes that have the entry's hash, if any. */
export function bytesWithHash({ tree: { store }, entry }: PresentLookup, text: string): Buffer | undefined {
  const boms = ['none', 'utf8', 'utf16le'] as const
  const forms = boms.flatMap((bom) => (['lf', 'crlf'] as const).map((endings) => ({ bom, endings })))
  return forms
    .values()
    .map((form) => encode(text, form))
    .find((bytes) => store.hashOf(bytes) === entry.oid)
}

/** Git converts only text, and leaves no CRLF in what it converts. */
export const mayBeConverted = ({ text, endings, bytes }: Content): boolean =>
  endings === 'lf' && text.includes('\n') && !bytes?.includes(0)

export function convertedBack(read: () => Buffer, usual: Endings): SnapshotFile['readLike'] {
  return (disk) => {
    const stored = read()
    const content = decode(stored)
    if (!mayBeConverted(content)) return { bytes: stored }
    if (!disk && usual === 'lf') return { bytes: stored, note: CONVERTED }
    const endings = (disk?.includes('\n') && decode(disk).endings) || usual
    const note = `${CONVERTED} A restore uses ${disk ? 'the line endings of the file on disk' : 'CRLF, as a checkout would'}.`
    return { bytes: encode(content.text, { bom: content.bom ?? 'none', endings }), note }
  }
}

/** `knownBytes` supplies the file's content where the store has lost it. */
export function fileFromTree(lookup: PresentLookup, knownBytes?: Buffer): Omit<SnapshotFile, 'path'> {
  const { tree, entry } = lookup
  const read = (): Buffer => knownBytes ?? tree.store.read(entry.oid)
  const conversion = conversionOf(lookup)
  return {
    kind: entry.kind === 'symlink' ? 'symlink' : 'file',
    version: entry.oid,
    hashing: tree.store.hashing,
    origin: 'recorded',
    mode: entry.kind === 'symlink' ? null : (entry.mode ?? (entry.executable ? 0o755 : 0o644)),
    read: async () => read(),
    readLike: conversion && convertedBack(read, conversion === 'crlf' ? 'crlf' : 'lf'),
  }
}

export function eventOf(lookup: TreeLookup, path: string): DatedFileEvent {
  const { at, by, store } = lookup.tree
  if (!isPresent(lookup))
    return { type: 'content', path, content: 'absent', recorded: { name: 'absent', mode: () => null }, at, by }
  if (whyLost(lookup)) {
    const fits = (text: string): boolean =>
      conversionOf(lookup) === 'content' || isExact(store) || bytesWithHash(lookup, text) !== undefined
    return { type: 'partial-read', path, fits, at, by }
  }
  const file = fileFromTree(lookup)
  const recorded = {
    name: `${file.version} ${file.mode}`,
    mode: () => file.mode,
    file: () => file,
    damage: undefined as string | undefined,
  }
  function content(): Content | null {
    try {
      const stored = decode(store.read(file.version))
      return file.readLike && mayBeConverted(stored) ? { ...stored, endings: undefined } : stored
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      recorded.damage = messageOf(error)
      return null
    }
  }
  return { type: 'content', path, content, recorded, at, by }
}
