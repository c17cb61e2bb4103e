import { basename, dirname, relative } from 'node:path'
import { filesAt } from '../../io/files.ts'
import type { HistoryFile } from '../codec.ts'
import { ENTRIES } from './container.ts'
import type { ZenithRef } from './stores.ts'

const OBJECT = /^objects[\\/][0-9a-f]{2}[\\/][0-9a-f]{62}$/

/** Documents share no objects. The working file belongs to the user, and is not part of the history. */
export async function filesOf({ form, path }: ZenithRef): Promise<HistoryFile[]> {
  const paths =
    form === 'folder'
      ? [
          ...Object.values(ENTRIES).flatMap((entry) => filesAt(path, entry)),
          ...filesAt(path, 'objects').filter((file) => OBJECT.test(relative(path, file))),
        ]
      : filesAt(dirname(path), basename(path))
  return paths.map((file) => ({ path: file, shared: false }))
}
