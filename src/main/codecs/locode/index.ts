import { join } from 'node:path'
import { stampOf } from '../../io/files.ts'
import type { Codec } from '../codec.ts'
import { filesOf } from './files-of.ts'
import { openRollout, summarizeRollout } from './history.ts'
import { type LocodeRef, listRollouts, lookUpRollouts, refAt, SOURCE, storePathAt } from './stores.ts'

export const locode: Codec<LocodeRef> = {
  source: SOURCE,
  name: 'locode',
  lookedFor: 'sessions/<folder>/rollout-*.jsonl',
  defaultPlaces: ({ env, home }) => [join(env.LOCODE_HOME || join(home, '.locode'), 'sessions')],
  detect(place) {
    const path = storePathAt(place)
    return path === null ? null : { source: SOURCE, path, data: [path] }
  },
  list: async (store) => listRollouts(store),
  lookUp: async (store, working) => lookUpRollouts(store, working),
  async restamp(ref) {
    if (stampOf(ref.path) === ref.stamp) return ref
    const fresh = refAt(ref.path)
    return fresh && { ...fresh, id: ref.id }
  },
  filesOf,
  summarize: async (ref) => summarizeRollout(ref),
  open: openRollout,
}
