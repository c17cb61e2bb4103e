// The diff behind an entry of a file's log.
import { LRUCache } from 'lru-cache'
import type { FileChanges } from '../../../shared/changes.ts'
import { messageOf } from '../../../shared/errors.ts'
import type { LogEntry } from '../../../shared/file-log.ts'
import { HistoryTree } from '../../history/tree.ts'
import type { Library, ListedHistory } from '../../library/library.ts'
import { changeSetOf, changesIn } from '../changes/change-set.ts'
import { type Subject, subjectOf } from '../changes/subject.ts'

const HISTORIES_KEPT = 4
const NO_DIFFERENCE = 'The record shows no difference in the file across this step.'

export function changesReader(library: Library): (entry: LogEntry) => Promise<FileChanges> {
  async function open(key: string): Promise<Subject> {
    const listed = library.get(key) as ListedHistory
    return subjectOf(library, listed, new HistoryTree(await library.open(listed)))
  }
  const subjects = new LRUCache<string, Promise<Subject>>({ max: HISTORIES_KEPT, memoMethod: open })
  return async ({ key, node, path }) => {
    try {
      const { pairs } = await changeSetOf(await subjects.memo(key), { of: 'step', node })
      const pair = pairs.find((each) => each.path === path || each.from === path)
      return pair ? await changesIn(pair, false) : { diff: { type: 'unavailable', reason: NO_DIFFERENCE } }
    } catch (error) {
      return { diff: { type: 'unavailable', reason: messageOf(error) } }
    }
  }
}
