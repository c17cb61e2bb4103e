import { searchableText } from '../../../shared/searchable.ts'
import type { HistoryRef, Passage } from '../../history/history.ts'
import { obj, timeOf } from '../../storage/shape.ts'
import type { Codec } from '../codec.ts'
import { blocksOf } from './body.ts'
import { labelsOf } from './entry.ts'
import { filesOf } from './files-of.ts'
import { open } from './history.ts'
import { defaultPlaces, detect, SOURCE, surroundingsOf } from './layout.ts'
import { kindOf } from './nodes.ts'
import { identify } from './record.ts'
import { type ClaudeRef, list, lookUp, restamp } from './refs.ts'
import { checkedPath, summarize } from './summary.ts'

/** From body.ts and the labels of entry.ts. */
const OWN_WORDS = `Attempt 1 failed, API error, Compacted tokens, Conversation compacted, Interrupted by the user,
  A background task reported, image, Tool`

function passages(ref: HistoryRef): (value: unknown) => Passage | null {
  const around = surroundingsOf(ref.path)
  checkedPath(ref.path, around)
  return (value) => {
    const record = obj(value)
    const identity = identify(record)
    if (!identity) return null
    const { id, role } = identity
    const content = searchableText(blocksOf(record, role, around))
    const labels = labelsOf(record, role).filter((label) => !content.startsWith(label))
    const text = [content, ...labels].filter(Boolean).join('\n')
    return text
      ? { node: id, kind: role === 'result' ? 'step' : kindOf(role), time: timeOf(record.timestamp), text }
      : null
  }
}

export const claudeCode: Codec<ClaudeRef> = {
  source: SOURCE,
  name: 'Claude Code',
  lookedFor: 'a .claude folder, its projects folder or one project in it, or a session’s .jsonl file',
  defaultPlaces,
  detect,
  list,
  lookUp,
  restamp,
  filesOf,
  summarize: async (ref, previous) => summarize(ref, previous),
  open,
  records: { passages, outsideMarker: '<persisted-output>', ownWords: OWN_WORDS },
}
