// The diff behind an entry of a file's log.
import { LRUCache } from 'lru-cache'
import type { FileChanges } from '../../../shared/changes.ts'
import { messageOf } from '../../../shared/errors.ts'
import type { LogEntry } from '../../../shared/file-log.ts'
import type { FileHistory } from '../../files/file-history.ts'
import type { Library } from '../../library/library.ts'
import type { ListedHistory } from '../../library/listed-history.ts'
import { openWithFiles } from '../../library/opening.ts'
import { changeSetOf, changesIn } from '../changes/change-set.ts'

const HISTORIES_KEPT = 4
const NO_DIFFERENCE = 'The record shows no difference in the file across this step.'

export function changesReader(library: Library): (entry: LogEntry) => Promise<FileChanges> {
  async function open(key: string): Promise<FileHistory> {
    const listed = library.get(key) as ListedHistory
    return (await openWithFiles(library, listed)).files
  }
  const opened = new LRUCache<string, Promise<FileHistory>>({ max: HISTORIES_KEPT, memoMethod: open })
  return async ({ key, node, path }) => {
    try {
      const { pairs } = await changeSetOf(await opened.memo(key), { of: 'step', node })
      const pair = pairs.find((each) => each.path === path || each.from === path)
      return pair ? await changesIn(pair, false) : { diff: { type: 'unavailable', reason: NO_DIFFERENCE } }
    } catch (error) {
      return { diff: { type: 'unavailable', reason: messageOf(error) } }
    }
  }
}
