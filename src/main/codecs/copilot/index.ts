import { passageOf } from '../../history/passage.ts'
import { isObject } from '../../storage/shape.ts'
import type { Codec } from '../codec.ts'
import { factOf, OWN_WORDS } from './facts.ts'
import { extractsOf, filesOf, redactedFilesOf } from './files-of.ts'
import { forker } from './fork.ts'
import { openSession } from './history.ts'
import { processesIn } from './processes.ts'
import { type CopilotRef, defaultPlaces, detect, refsAt, restamp, SOURCE } from './stores.ts'
import { summarize } from './summary.ts'

/** Copilot CLI's database, checkpoints and locks in a session's folder. They change often, and are not read. */
const UNREAD = /^[^\\/]+[\\/](session\.db|inuse\.|checkpoints|files|research)|\.lock$/

export const copilot: Codec<CopilotRef> = {
  source: SOURCE,
  name: 'Copilot CLI',
  lookedFor: 'a .copilot folder, its session-state folder or one session in it, or a session’s events.jsonl',
  defaultPlaces,
  detect,
  list: async ({ path }, _host, memosOf) => refsAt(path, memosOf),
  lookUp: async ({ path }, working, _host, memosOf) =>
    working.names ? refsAt(path, memosOf).filter(({ project }) => project === working.path) : [],
  restamp: async (ref) => restamp(ref),
  ownerOf: (route) => (UNREAD.test(route) ? null : undefined),
  processesIn,
  filesOf,
  extractsOf,
  redactedFilesOf,
  whyNoPutBack: ({ subagent, session }) =>
    subagent ? `This subagent is stored in the log of the session ${session}. Put that session back instead.` : null,
  summarize,
  open: openSession,
  forker,
  records: {
    files: (ref) => {
      const { path, subagent } = ref as CopilotRef
      return [{ path, start: subagent?.start, end: subagent?.end, reader: subagent ? ref.id : undefined }]
    },
    passages: (ref) => (record) => {
      const fact = isObject(record) ? factOf(ref as CopilotRef, record) : null
      return fact && passageOf(fact)
    },
    outsideMarkers: [],
    ownWords: OWN_WORDS,
  },
}
