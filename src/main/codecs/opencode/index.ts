import type { Codec } from '../codec.ts'
import { filesOf } from './files-of.ts'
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
  summarize: async (ref) => summarize(ref),
  open: openSession,
  rows: rowsOf,
}
