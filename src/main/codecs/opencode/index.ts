import type { Codec } from '../codec.ts'
import { filesOf } from './files-of.ts'
import { forker } from './fork.ts'
import { openSession } from './history.ts'
import { type SessionRef, SOURCE } from './records.ts'
import { rowsOf } from './rows.ts'
import { defaultPlaces, detect, restamp, sessionsFor, sessionsIn } from './stores.ts'
import { summarize } from './summary.ts'

export const opencode: Codec<SessionRef> = {
  source: SOURCE,
  name: 'OpenCode',
  lookedFor: 'opencode*.db, or storage/session/<project>/ses_*.json',
  defaultPlaces,
  detect,
  list: async (store, host) => sessionsIn(store, host).map(({ ref }) => ref),
  lookUp: async (store, working, host) => sessionsFor(store, working, host).map(({ ref }) => ref),
  restamp: async (ref) => restamp(ref),
  filesOf,
  extractsOf: async (refs) => (await import('./extracts.ts')).extractsOf(refs),
  redactedFilesOf: async (refs, isWithheld) => (await import('./redaction.ts')).redactedFilesOf(refs, isWithheld),
  retentionOf: ({ layout }) => (layout === '2.x' ? null : { days: 7, onlyFiles: true }),
  whyNoPutBack: ({ layout }) =>
    layout === 'json'
      ? 'It imports sessions in this older format only once, when it creates its database.'
      : 'Its sessions are stored in a database, which Backtrail never changes.',
  summarize: async (ref) => summarize(ref),
  open: openSession,
  forker,
  rows: rowsOf,
}
