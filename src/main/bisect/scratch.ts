// The temporary folder that the command runs in.

import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { lstatOf, namesIn, realPath } from '../io/files.ts'
import { exists } from '../io/processes.ts'
import { refusing } from '../restore/disk/errors.ts'
import { NewFolder, removeFolder } from '../restore/new-folder.ts'

const PREFIX = 'backtrail-bisect-'

/** A process that was killed leaves its scratch folder behind, with a copy of the dependencies. */
async function removeAbandoned(): Promise<void> {
  for (const name of namesIn(tmpdir())) {
    const pid = new RegExp(`^${PREFIX}(\\d+)-\\w{6}$`).exec(name)?.[1]
    const isOwn = pid !== undefined && lstatOf(join(tmpdir(), name))?.uid === (process.getuid?.() ?? 0)
    if (isOwn && !exists(Number(pid))) await removeFolder(join(tmpdir(), name)).catch(() => undefined)
  }
}

/** The folder has the name of `original`, which some build tools take for the project's name. */
export function withScratch<T>(original: string | null, use: (scratch: NewFolder) => Promise<T>): Promise<T> {
  return refusing(async () => {
    await removeAbandoned()
    const holder = realPath(fs.mkdtempSync(join(tmpdir(), `${PREFIX}${process.pid}-`)))
    const removeNow = (): void => fs.rmSync(holder, { recursive: true, force: true })
    process.on('exit', removeNow)
    try {
      const root = join(holder, basename(original ?? '') || 'project')
      fs.mkdirSync(root)
      return await use(new NewFolder(root, original))
    } finally {
      await removeFolder(holder).finally(() => process.off('exit', removeNow))
    }
  })
}
