// Claude Code forks from a copy of a transcript that ends where the conversation is cut.
import type { HistoryRef } from '../../history/history.ts'
import { type Json, str } from '../../storage/shape.ts'
import { type Forker, keptRecords, type LinkOf } from '../forking.ts'

/**
 * Records without a uuid are left out. They hold the title, the worktree and the checkpoints, with which `/rewind` in
 * the fork would write to the original folder.
 */
const linkOf: LinkOf = ({ uuid, parentUuid }) => (str(uuid) ? { id: String(uuid), parent: str(parentUuid) } : null)

export const forker: Forker<HistoryRef> = {
  program: 'claude',
  async fork({ path }, point, { folder, save }) {
    // The first `cwd` of a transcript is its project. The model is not sent this field.
    const moved = (record: Json): Json => ('cwd' in record ? { ...record, cwd: folder } : record)
    const copy = save('conversation.jsonl', keptRecords(path, point, linkOf).map(moved))
    return { argv: ['claude', '--resume', copy, '--fork-session'] }
  },
}
