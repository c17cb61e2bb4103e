// What takes the space in Backtrail's own folder.
import { join } from 'node:path'
import type { KeptHistory, Storage } from '../../shared/keeping.ts'
import { bytesAt } from '../io/disk-usage.ts'
import { mapPaced } from '../io/pacing.ts'
import type { Library } from '../library/library.ts'
import { recordingSummaries } from '../recorder/summaries.ts'
import { keptSizes } from '../vault/copies/kept-sizes.ts'
import { keepSettingsOf } from '../vault/copies/settings.ts'
import { identityOf } from '../vault/identity.ts'

const FOLDERS = [
  { folder: 'journal', name: 'Undo data', about: 'Files that restores and reverts replaced' },
  { folder: 'notes', name: 'Notes', about: 'Stars, names, notes, bookmarks and review comments' },
  { folder: 'catalogue', name: 'Search index', about: 'Speeds up the library, search and usage' },
  { folder: 'browser', name: 'App cache', about: 'Temporary files of this window' },
]

async function keptHistories(library: Library): Promise<KeptHistory[]> {
  const sizes = await keptSizes(library.vault)
  const entries = new Map(library.entries().map((entry) => [identityOf(entry.source, entry.id), entry]))
  const kept = sizes.map(({ source, id, bytes }): KeptHistory => {
    const { key = null, title = id, kept: isOnlyCopy = false } = entries.get(identityOf(source, id)) ?? {}
    return { source, id, key, title, isOnlyCopy, bytes }
  })
  return kept.sort((a, b) => b.bytes - a.bytes)
}

export async function storageOf(library: Library): Promise<Storage> {
  const { vault, options } = library
  vault.requireKnownFormat()
  const folders = [vault.folder, ...FOLDERS.map(({ folder }) => join(options.home, folder))]
  const [inVault = 0, ...sizes] = await mapPaced(folders, bytesAt)
  const kept = await keptHistories(library)
  const inCopies = kept.reduce((sum, { bytes }) => sum + bytes, 0)
  const recorded = (await recordingSummaries(vault)).reduce((sum, { bytes }) => sum + bytes, 0)
  return {
    folder: options.home,
    auto: keepSettingsOf(vault).auto,
    parts: [
      { name: 'Kept histories', about: 'Copies that stay when an agent deletes its own', bytes: inCopies },
      { name: 'Recordings', about: 'Snapshots of your projects, taken by the recorder', bytes: recorded },
      {
        name: 'Other data',
        about: 'The index of kept histories, and unused data that will be deleted',
        bytes: Math.max(0, inVault - inCopies - recorded),
      },
      ...FOLDERS.map(({ name, about }, index) => ({ name, about, bytes: sizes[index] ?? 0 })),
    ],
    kept,
  }
}
