// The diff behind an entry of a file's log, for `log --patch`.
import { LRUCache } from 'lru-cache'
import type { FileChanges } from '../../../shared/changes.ts'
import { messageOf } from '../../../shared/errors.ts'
import type { LogEntry } from '../../../shared/file-log.ts'
import type { FileHistory } from '../../files/file-history.ts'
import type { Library } from '../../library/library.ts'
import type { ListedHistory } from '../../library/listed-history.ts'
import { openWithFiles } from '../../library/opening.ts'
import { changeSetOf, changesIn } from '../changes/change-set.ts'
import { SharingRule, WITHHELD } from '../sharing/rule.ts'

const HISTORIES_KEPT = 4
const NO_DIFFERENCE = 'The recorded file is the same before and after this step.'

export function changesReader(library: Library): (entry: LogEntry) => Promise<FileChanges> {
  async function open(key: string): Promise<[FileHistory, SharingRule]> {
    const listed = library.get(key) as ListedHistory
    const { files } = await openWithFiles(library, listed)
    return [files, await SharingRule.of(files, library.options.host)]
  }
  const opened = new LRUCache<string, Promise<[FileHistory, SharingRule]>>({ max: HISTORIES_KEPT, memoMethod: open })
  return async ({ key, node, path }) => {
    try {
      const [files, rule] = await opened.memo(key)
      const { pairs } = await changeSetOf(files, { of: 'step', node })
      const pair = pairs.find((each) => each.path === path || each.from === path)
      const why = pair && (await rule.whyPairIsWithheld(pair))
      if (why) return { diff: { type: 'unavailable', reason: WITHHELD[why] } }
      return pair ? await changesIn(pair, false) : { diff: { type: 'unavailable', reason: NO_DIFFERENCE } }
    } catch (error) {
      return { diff: { type: 'unavailable', reason: messageOf(error) } }
    }
  }
}
