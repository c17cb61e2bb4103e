import { basename, dirname, join } from 'node:path'
import { filesAt } from '../../io/files.ts'
import type { Codec } from '../codec.ts'
import { type FileRef, summarizeFile } from '../history-files.ts'
import { openRollout } from './history.ts'
import { factOf, rolloutOf } from './records.ts'
import { CWD_FILE, detect, lookUp, rollouts, SOURCE } from './stores.ts'

export const locode: Codec<FileRef> = {
  source: SOURCE,
  name: 'locode',
  lookedFor: 'sessions/<folder>/rollout-*.jsonl',
  defaultPlaces: ({ env, home }) => [join(env.LOCODE_HOME || join(home, '.locode'), 'sessions')],
  detect,
  list: async ({ path }) => rollouts.at(path),
  lookUp,
  restamp: async (ref) => rollouts.restamp(ref),
  filesOf: async ({ path }) =>
    [basename(path), CWD_FILE].flatMap((name) => filesAt(dirname(path), name)).map((path) => ({ path, shared: false })),
  summarize: async (ref) => summarizeFile(ref, factOf.bind(null, rolloutOf(ref))),
  open: openRollout,
}
