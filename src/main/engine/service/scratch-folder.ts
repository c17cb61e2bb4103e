// The folder that stands in for the project of an example history, so that restores and reverts can be tried.
import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, isAbsolute, join } from 'node:path'
import type { FileHistory } from '../../files/file-history.ts'
import { isFolder, isWithin, sha256 } from '../../io/files.ts'
import type { ListedHistory } from '../../library/listed-history.ts'

/** `home` is Backtrail's own folder. */
export function scratchFolderOf(home: string, { ref }: ListedHistory): string {
  return join(home, 'example', `${ref.source}-${sha256(ref.id).slice(0, 8)}`)
}

/** Creates the folder with the history's last known files. An existing folder is left as the user's trials made it. */
export async function fillScratchFolder(folder: string, files: FileHistory): Promise<void> {
  if (isFolder(folder)) return
  const last = files.kind === 'calls' ? null : await files.at('end')
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 })
  // The files are written under another name first, so that a crash never leaves a half-filled folder in use.
  const draft = mkdtempSync(`${folder}.`)
  try {
    for (const file of last?.files ?? []) {
      const target = join(draft, file.path)
      if (file.kind !== 'file' || file.harness || isAbsolute(file.path) || !isWithin(draft, target)) continue
      mkdirSync(dirname(target), { recursive: true })
      writeFileSync(target, await file.read(), { mode: file.mode ?? undefined })
    }
    if (!isFolder(folder)) renameSync(draft, folder)
  } finally {
    rmSync(draft, { recursive: true, force: true })
  }
}
