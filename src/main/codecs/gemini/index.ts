import type { HistoryRef, Passage } from '../../history/history.ts'
import { passageOf } from '../../history/passage.ts'
import { obj } from '../../storage/shape.ts'
import type { Codec } from '../codec.ts'
import { SPILL_MARKER } from './calls.ts'
import { extractsOf, filesOf } from './files-of.ts'
import { forker } from './fork.ts'
import { open } from './history.ts'
import { defaultPlaces, detect, SOURCE } from './layout.ts'
import { factOf, isSummary, OWN_WORDS, roleOf } from './messages.ts'
import { isOneObject, messagesIn } from './records.ts'
import { filesIn, type GeminiRef, list, lookUp, restamp } from './refs.ts'
import { summarize } from './summary.ts'
import { contextOf } from './transcript.ts'

function passages(ref: HistoryRef): (value: unknown) => Passage | null {
  const context = contextOf(ref)
  return (value) => {
    const record = obj(value)
    // A rewritten list only repeats known messages, except for the summary that a compaction puts first.
    const message = 'id' in record ? record : messagesIn(record).slice(0, 2).find(isSummary)
    if (!message) return null
    const role = roleOf(message)
    return passageOf(factOf(message, role === 'prompt' && isSummary(message) ? 'compaction' : role, context))
  }
}

export const gemini: Codec<GeminiRef> = {
  source: SOURCE,
  name: 'Gemini CLI',
  lookedFor: 'a .gemini folder, its tmp folder or one project in it, or a session’s .jsonl or .json file',
  defaultPlaces,
  detect,
  list: async (store) => list(store),
  lookUp: async (store, working) => lookUp(store, working),
  restamp: async (ref) => restamp(ref),
  filesOf,
  extractsOf,
  retentionOf: () => ({ days: 30 }),
  summarize: async (ref, previous) => summarize(ref, previous),
  open,
  forker,
  records: {
    covers: (ref) => !filesIn(ref as GeminiRef).some(isOneObject),
    files: (ref) => filesIn(ref as GeminiRef).map((path) => ({ path })),
    passages,
    outsideMarkers: [SPILL_MARKER],
    ownWords: OWN_WORDS,
  },
}
