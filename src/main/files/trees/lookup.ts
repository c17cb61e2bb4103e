// Converts the lookup of one file in a tree to a `SnapshotFile`, or to an event that joins the file's other events.
import { messageOf, Refusal } from '../../../shared/errors.ts'
import type { TreeEntry } from '../../storage/git/repository.ts'
import type { DatedFileEvent } from '../events.ts'
import type { SnapshotFile } from '../snapshot.ts'
import { type Content, decode, type Endings, encode } from '../text-form.ts'
import type { TreeLookup } from './file-in-series.ts'
import { isExact } from './store.ts'

const GONE = 'The snapshot lists it, but its content is no longer in the tool’s repository or the project’s.'
const FILTERED = 'Git passes it through a filter, such as LFS, so the snapshot does not hold its own bytes.'
const CONVERTED = 'Git may have changed its line endings to LF when it stored the snapshot.'

export type Present = TreeLookup & { entry: TreeEntry }

export const isPresent = (seen: TreeLookup): seen is Present => seen.entry !== null

const conversionOf = ({ tree: { store, hash }, route, entry }: Present): ReturnType<typeof store.conversionOf> =>
  entry.kind === 'file' ? store.conversionOf(hash, route) : undefined

/** Why the file's bytes cannot be read from the tree, or undefined if they can. */
export function whyLost(seen: Present): string | undefined {
  const { store } = seen.tree
  const { oid } = seen.entry
  if (conversionOf(seen) === 'content') return FILTERED
  return store.whyLeftOut?.(oid) ?? (store.has(oid) ? undefined : GONE)
}

/** Encodes `text` with each usual BOM and line ending, and returns the bytes that have the entry's hash, if any. */
export function bytesNamed({ tree: { store }, entry }: Present, text: string): Buffer | undefined {
  const marks = ['none', 'utf8', 'utf16le'] as const
  const forms = marks.flatMap((mark) => (['lf', 'crlf'] as const).map((endings) => ({ mark, endings })))
  return forms
    .values()
    .map((form) => encode(text, form))
    .find((bytes) => store.hashOf(bytes) === entry.oid)
}

/** Git converts only text, and leaves no CRLF in what it converts. */
const mayBeConverted = ({ text, endings, bytes }: Content): boolean =>
  endings === 'lf' && text.includes('\n') && !bytes?.includes(0)

function convertedBack(read: () => Buffer, usual: Endings): SnapshotFile['readLike'] {
  return (disk) => {
    const stored = read()
    const content = decode(stored)
    if (!mayBeConverted(content)) return { bytes: stored }
    if (!disk && usual === 'lf') return { bytes: stored, note: CONVERTED }
    const endings = (disk?.includes('\n') && decode(disk).endings) || usual
    const note = `${CONVERTED} A restore gives it ${disk ? 'those on disk' : 'CRLF, as a checkout would'}.`
    return { bytes: encode(content.text, { mark: content.mark ?? 'none', endings }), note }
  }
}

/** `knownBytes` supplies the file's content where the store has lost it. */
export function fileFromTree(seen: Present, known?: Buffer): Omit<SnapshotFile, 'path'> {
  const { tree: sighting, entry } = seen
  const read = (): Buffer => known ?? sighting.store.read(entry.oid)
  const conversion = conversionOf(seen)
  return {
    kind: entry.kind === 'symlink' ? 'symlink' : 'file',
    version: entry.oid,
    hashing: sighting.store.hashing,
    origin: 'recorded',
    mode: entry.kind === 'symlink' ? null : (entry.mode ?? (entry.executable ? 0o755 : 0o644)),
    read: async () => read(),
    readLike: conversion && convertedBack(read, conversion === 'crlf' ? 'crlf' : 'lf'),
  }
}

export function eventOf(seen: TreeLookup, path: string): DatedFileEvent {
  const { at, by, store } = seen.tree
  if (!isPresent(seen))
    return { type: 'content', path, content: 'absent', recorded: { name: 'absent', mode: () => null }, at, by }
  if (whyLost(seen)) {
    const fits = (text: string): boolean =>
      conversionOf(seen) === 'content' || isExact(store) || bytesNamed(seen, text) !== undefined
    return { type: 'partial-read', path, fits, at, by }
  }
  const file = fileFromTree(seen)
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
