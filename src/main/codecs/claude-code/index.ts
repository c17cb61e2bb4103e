import type { HistoryRef, Passage } from '../../history/history.ts'
import { passageOf } from '../../history/passage.ts'
import { statOf } from '../../io/files.ts'
import { obj } from '../../storage/shape.ts'
import type { Codec } from '../codec.ts'
import { factOf, OWN_WORDS } from './facts.ts'
import { borrowedFilesOf, filesOf } from './files-of.ts'
import { forker } from './fork.ts'
import { open } from './history.ts'
import { defaultPlaces, detect, locationOf, SOURCE } from './layout.ts'
import { processesIn } from './processes.ts'
import { SPILL_MARKERS } from './record.ts'
import { type ClaudeRef, list, lookUp, restamp } from './refs.ts'
import { checkedPath, summarize } from './summary.ts'

function passages(ref: HistoryRef): (value: unknown) => Passage | null {
  const location = locationOf(ref.path)
  checkedPath(ref.path, location)
  return (value) => {
    const fact = factOf(obj(value), location.isAgent, location)
    return fact && passageOf(fact)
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
  processesIn,
  filesOf,
  borrowedFilesOf,
  // Claude Code's clean-up goes by the file's mtime, so the period starts again for a restored file.
  retentionOf: ({ path }) => ({ days: 30, since: statOf(path)?.mtimeMs ?? Date.now() }),
  summarize: async (ref, previous) => summarize(ref, previous),
  open,
  // Imported lazily, like everything that a listing does not need.
  digest: async (...args) => (await import('./digest/digest.ts')).digest(...args),
  hasUnmarkedCopies: true,
  forker,
  records: { passages, outsideMarkers: SPILL_MARKERS, ownWords: OWN_WORDS },
}
