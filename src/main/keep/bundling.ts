// A history with its children, its files, its recordings and its notes, as one file for someone else.

import { join } from 'node:path'
import { Refusal } from '../../shared/errors.ts'
import type { BundlePlan } from '../../shared/keeping.ts'
import { codecOf, recordSearchOf } from '../codecs/index.ts'
import type { FileHistory } from '../files/file-history.ts'
import { statOf } from '../io/files.ts'
import { vaultOfRecordings } from '../library/copies/extras.ts'
import { descendantsOf } from '../library/family.ts'
import type { Library } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'
import { openWithFiles } from '../library/opening.ts'
import { bundleRecordings, snapshotsIn } from '../recorder/bundle-recordings.ts'
import type { Recording } from '../recorder/recordings.ts'
import { readRecording } from '../recorder/recordings.ts'
import { saveFile } from '../restore/index.ts'
import { storePaths } from '../review/restoring.ts'
import { EXTRAS, writeBundle } from '../vault/copies/bundle.ts'
import { addToOverlay } from '../vault/copies/overlay.ts'
import { notesRoute, notesText } from '../vault/notes.ts'
import { Vault } from '../vault/vault.ts'
import { BundleContent } from './bundle-content.ts'
import { notesToBundle } from './bundle-notes.ts'
import { commitLinksToBundle } from './commit-links.ts'
import { copied, type Family, type FileToCopy, gather } from './gathering.ts'
import type { KeepOptions } from './keep.ts'
import { SecretCount } from './secret-count.ts'

export interface BundleOptions extends KeepOptions {
  /** Also hold the recorded content of the files that the history did not change. */
  withUnchanged?: boolean
}

export interface PreparedBundle {
  plan: BundlePlan
  writeTo(write: (bytes: Buffer) => Promise<void>, options?: KeepOptions): Promise<void>
  saveAs(path: string, options?: KeepOptions): Promise<void>
}

/** Several histories can use one recording. Each entry that any of them uses is kept, in the recording's own order. */
function merged(recordings: readonly Recording[]): Recording[] {
  return [...Map.groupBy(recordings, ({ path }) => path)].map(([path, uses]) => {
    const used = new Set(uses.flatMap(({ entries }) => entries.map((entry) => JSON.stringify(entry))))
    const entries = readRecording(path).entries.flatMap((entry) => {
      const { tree: _tree, ...withoutSnapshot } = entry
      return [entry, withoutSnapshot].find((each) => used.has(JSON.stringify(each))) ?? []
    })
    return { path, problems: [], entries }
  })
}

/** Reads everything once, to count its secrets, and writes nothing. */
export async function prepareBundle(
  library: Library,
  listed: ListedHistory,
  { signal, onProgress, withUnchanged = false }: BundleOptions = {},
): Promise<PreparedBundle> {
  const family: Family = [listed, ...(await descendantsOf(library, listed))]
  addToOverlay(family.flatMap(library.copies.overlaySources()))
  const gathered = await gather(family)
  if (gathered.omitted[0]) throw new Refusal(`The bundle would be incomplete. ${gathered.omitted[0]}`)
  const secrets = new SecretCount(signal)
  const vault = await vaultOfRecordings(library.vault, listed.copied)
  const usedRecordings: Recording[] = []
  const histories: FileHistory[] = []
  const hasSnapshots =
    codecOf(listed.ref).redactedFilesOf !== undefined || gathered.originals.some(({ projectBlob }) => projectBlob)
  for (const member of gathered.family) {
    const hasLines = recordSearchOf(member.ref) !== undefined
    if (hasLines && !vault && !hasSnapshots) continue
    const { tree, files, recordings } = await openWithFiles(library, member, { signal })
    const used = await recordings()
    usedRecordings.push(...used)
    if (!hasLines || hasSnapshots || used.length > 0 || member === listed) histories.push(files)
    if (!hasLines) await secrets.inHistory(tree.history)
  }
  const logs = merged(usedRecordings)
  const project = histories[0]?.root ?? null
  const recordedTrees = vault instanceof Vault ? snapshotsIn(vault, logs, project) : []
  const content = await BundleContent.of(histories, recordedTrees, library.options.host, withUnchanged)
  const originals = await content.filter(gathered)
  const notes = await notesToBundle(library, gathered.family, signal)
  for (const each of notes) {
    const make = (): Buffer => Buffer.from(notesText(each))
    originals.push({ path: join('/', EXTRAS, notesRoute(each)), make, mtime: Date.now() })
  }
  originals.push(...(await commitLinksToBundle(library, gathered.family)))
  for (const [done, original] of originals.entries()) {
    await secrets.inFile(original)
    onProgress?.(done / originals.length)
  }
  const recorded =
    vault instanceof Vault &&
    logs.length > 0 &&
    (await bundleRecordings(vault, logs, {
      project,
      whyLeftOut: (path) => content.whyLeftOut(path),
      onContent: (bytes) => secrets.inBytes(bytes),
    }))
  const { files = new Map<string, () => Buffer>(), snapshots = 0 } = recorded || {}
  for (const [route, make] of files)
    originals.push({ path: join('/', EXTRAS, 'vault', route), make, mtime: Date.now() })

  const sizeOf = ({ path, make }: FileToCopy): number => make?.()?.length ?? statOf(path)?.size ?? 0
  const bytes = originals.reduce((sum, original) => sum + sizeOf(original), 0)
  const writeTo: PreparedBundle['writeTo'] = (write, options = {}) =>
    writeBundle(write, async (put) => {
      let done = 0
      const manifest = await copied({ ...gathered, originals }, null, (chunk) => {
        options.signal?.throwIfAborted()
        done += chunk.length
        options.onProgress?.(Math.min(1, done / bytes))
        return put(chunk)
      })
      return { ...manifest, files: manifest.files.map(({ stamp: _stamp, ...file }) => file) }
    })
  return {
    plan: {
      histories: gathered.members.length,
      files: originals.length,
      bytes,
      hasNotes: notes.some(({ name, note, bookmarks, comments }) => name || note || bookmarks.size + comments.size > 0),
      snapshots,
      withheld: content.leftOut.withheld.size + content.leftOut.outside.size,
      unchanged: content.leftOut.unchanged.size,
      secrets: secrets.total,
    },
    writeTo,
    saveAs: async (path, options) => saveFile(path, await storePaths(library), (write) => writeTo(write, options)),
  }
}
