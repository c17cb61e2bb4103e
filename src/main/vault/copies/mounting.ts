// Lets the copies in a vault or a bundle be read by path. Each thread that reads stores calls `allowMounts`.
import { basename, dirname } from 'node:path'
import { LRUCache } from 'lru-cache'
import { Refusal } from '../../../shared/errors.ts'
import { stampOf, statOf } from '../../io/files.ts'
import { bundleRoot, type FileTable, keptRoot, type Mount, setMountOpener } from '../../io/mounts.ts'
import { Vault } from '../vault.ts'
import { isBundle, readBundle } from './bundle.ts'
import { manifestOf } from './kept-log.ts'
import { type Manifest, tableOf } from './manifest.ts'

const CACHED_COPIES = 32
const CACHED_FILES = 300_000

interface OpenedCopy {
  manifest: Manifest
  table: FileTable
}

const vaults = new Map<string, Vault>()
const opened = new LRUCache<string, OpenedCopy>({
  max: CACHED_COPIES,
  maxSize: CACHED_FILES,
  sizeCalculation: ({ table }) => Math.min(table.size, CACHED_FILES / 4),
})

function openCopy(folder: string, copy: string): OpenedCopy | null {
  if (basename(folder) !== 'vault') return null
  const vault = vaults.get(folder) ?? new Vault(dirname(folder))
  // The vault inside a bundle holds only recordings, never kept copies.
  if (!vault.isReadable || folder.includes('@bundle')) return null
  vaults.set(folder, vault)
  const manifest = manifestOf(vault, copy)
  return { manifest, table: tableOf(keptRoot(folder, copy), manifest, (hash) => vault.objects.read(hash)) }
}

function openBundle(file: string): OpenedCopy | null {
  if (!statOf(file)?.isFile() || !isBundle(file)) return null
  const { manifest, readObject } = readBundle(file)
  return { manifest, table: tableOf(bundleRoot(file), manifest, readObject) }
}

/** Returns null if there is no such copy or bundle. Throws a `Refusal` if it is damaged. */
function open(holder: string, copy: string | undefined): OpenedCopy | null {
  const key = `${holder} ${copy ?? stampOf(holder)}`
  const found = opened.get(key) ?? (copy ? openCopy(holder, copy) : openBundle(holder))
  if (found) opened.set(key, found)
  return found
}

export function manifestAt({ holder, copy }: Pick<Mount, 'holder' | 'copy'>): Manifest {
  const found = open(holder, copy)
  if (!found) throw new Refusal(copy ? `${holder} does not contain that copy.` : `${holder} is not a Backtrail bundle.`)
  return found.manifest
}

export function allowMounts(): void {
  setMountOpener((holder, copy) => {
    try {
      return open(holder, copy)?.table ?? null
    } catch (error) {
      // Readers then see the mount's files as missing. `manifestAt` reports the reason.
      if (error instanceof Refusal) return null
      throw error
    }
  })
}
