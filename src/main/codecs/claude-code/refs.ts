// The transcripts of a store as refs, each with the title that Claude Desktop keeps for it.
import { basename } from 'node:path'
import type { HistoryRef } from '../../history/history.ts'
import { sha256, stampOf, statOf } from '../../io/files.ts'
import type { Host, Place, Store } from '../codec.ts'
import { codeTabRecords, coworkRecordOf, desktopRecordAt } from './desktop-app.ts'
import { idOf, projectFolders, SOURCE, transcriptsIn } from './layout.ts'
import { transcriptsOf } from './look-up.ts'

export interface ClaudeRef extends HistoryRef {
  /** The path of Claude Desktop's record of this session. */
  desktopRecord?: string
  desktopTitle?: string
}

/** The app rewrites its record whenever the session is viewed, so only the title goes into the stamp. */
function refAt(path: string, id: string, desktopRecord: string | undefined): ClaudeRef {
  const ref = { source: SOURCE, id, path, stamp: stampOf(path) }
  if (desktopRecord === undefined) return ref
  const { session, title } = desktopRecordAt(desktopRecord)
  if (session !== id || title === undefined) return { ...ref, desktopRecord }
  return { ...ref, stamp: `${ref.stamp} ${sha256(title).slice(0, 16)}`, desktopRecord, desktopTitle: title }
}

function refsAt(paths: readonly string[], host: Host | undefined): ClaudeRef[] {
  const codeTab = host && paths.length > 0 ? codeTabRecords(host) : undefined
  return paths.map((path) => {
    const id = idOf(basename(path))
    return refAt(path, id, coworkRecordOf(path) ?? codeTab?.get(id))
  })
}

export async function list(store: Store, host?: Host): Promise<ClaudeRef[]> {
  return refsAt(transcriptsIn(store), host)
}

export async function lookUp(store: Store, working: Place, host?: Host): Promise<ClaudeRef[]> {
  return working.names ? refsAt(await transcriptsOf(projectFolders(store), working.path), host) : []
}

export async function restamp({ path, id, desktopRecord }: ClaudeRef): Promise<ClaudeRef | null> {
  return statOf(path) ? refAt(path, id, desktopRecord) : null
}
