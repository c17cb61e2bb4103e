// What a bundle holds beside a history's own files.
import { join } from 'node:path'
import { messageOf } from '../../../shared/errors.ts'
import { EXTRAS } from '../../vault/copies/bundle.ts'
import { Vault } from '../../vault/vault.ts'

/** The part of `Copied` that says where a history's copy is mounted, and whether it came from someone else. */
interface CopyOrigin {
  root: string
  isForeign?: boolean
}

/** The vault that may hold a history's recordings, or else why the recordings in its bundle cannot be used. */
export async function vaultOfRecordings(own: Vault, copied: CopyOrigin | undefined): Promise<Vault | string | null> {
  const vault = copied?.isForeign ? new Vault(join(copied.root, EXTRAS)) : own
  if (!vault.isReadable) return null
  try {
    if (vault !== own) (await import('../../recorder/bundle-recordings.ts')).requireValidRecordings(vault)
    return vault
  } catch (error) {
    return `The recordings in the bundle cannot be used. ${messageOf(error)}`
  }
}
