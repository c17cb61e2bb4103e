// What takes the space in Backtrail's own folder.
import { join } from 'node:path'
import { Refusal } from '../../shared/errors.ts'
import type { KeptHistory, Storage } from '../../shared/keeping.ts'
import { pacer } from '../io/pacing.ts'
import type { Library } from '../library/library.ts'
import { withSizes } from '../recorder/expiry.ts'
import { readRecording } from '../recorder/recordings.ts'
import { allRecordings } from '../recorder/roots.ts'
import { type Copy, manifestOf, readKeptLog } from '../vault/copies/kept-log.ts'
import { keepSettingsOf } from '../vault/copies/settings.ts'
import { identityOf } from '../vault/identity.ts'
import type { Vault } from '../vault/vault.ts'

const FOLDERS = [
  { folder: 'journal', name: 'Restore journal', about: 'What restores replaced, so that they can be undone' },
  { folder: 'notes', name: 'Notes', about: 'Stars, names, notes and bookmarks' },
  { folder: 'catalogue', name: 'Index', about: 'A cache for the library, search and usage' },
  { folder: 'browser', name: 'Window', about: 'A cache of the window’s own' },
]

function objectsOf(vault: Vault, { copy }: Copy): string[] {
  try {
    return [copy, ...manifestOf(vault, copy).files.flatMap(({ chunks }) => chunks.map(([hash]) => hash))]
  } catch (error) {
    if (error instanceof Refusal) return [copy]
    throw error
  }
}

async function keptHistories(library: Library): Promise<KeptHistory[]> {
  const { vault } = library
  const entries = new Map(library.entries().map((entry) => [identityOf(entry.source, entry.id), entry]))
  const kept = new Map<string, KeptHistory>()
  const counted = new Set<string>()
  const pace = pacer()
  for (const copy of readKeptLog(vault).copies) {
    const source = copy.source
    const [id] = copy.members[0]
    const { key = null, title = id, kept: isKept = false } = entries.get(identityOf(source, id)) ?? {}
    const history = kept.get(identityOf(source, id)) ?? { source, id, key, title, isOnlyCopy: isKept, bytes: 0 }
    kept.set(identityOf(source, id), history)
    for (const hash of objectsOf(vault, copy)) {
      if (!counted.has(hash)) history.bytes += Math.round(vault.objects.storedBytes(hash) ?? 0)
      counted.add(hash)
    }
    await pace()
  }
  return [...kept.values()].sort((a, b) => b.bytes - a.bytes)
}

export async function storageOf(library: Library): Promise<Storage> {
  const { vault, options } = library
  vault.requireKnownFormat()
  const folders = [vault.folder, ...FOLDERS.map(({ folder }) => join(options.home, folder))]
  const [inVault = 0, ...sizes] = await library.workers.borrow((jobs) => jobs.bytesAt(folders))
  const kept = await keptHistories(library)
  const inCopies = kept.reduce((sum, { bytes }) => sum + bytes, 0)
  const recorded = Math.round(
    withSizes(vault, allRecordings(vault).map(readRecording)).reduce((sum, [, bytes]) => sum + bytes, 0),
  )
  return {
    folder: options.home,
    auto: keepSettingsOf(vault).auto,
    parts: [
      { name: 'Kept histories', about: 'Copies that outlast their tool’s clean-up', bytes: inCopies },
      { name: 'Recordings', about: 'The recorder’s snapshots of projects', bytes: recorded },
      {
        name: 'Rest of the vault',
        about: 'Its lists, and what waits to be cleared',
        bytes: Math.max(0, inVault - inCopies - recorded),
      },
      ...FOLDERS.map(({ name, about }, index) => ({ name, about, bytes: sizes[index] ?? 0 })),
    ],
    kept,
  }
}
