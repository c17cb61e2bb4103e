import { join } from 'node:path'
import type { Codec } from '../codec.ts'
import { osDataHome } from '../common/data-home.ts'
import { storePathAt } from './detect.ts'
import { openDocument, summarizeDocument } from './history.ts'
import { listDocuments, lookUpDocuments, restampDocument, SOURCE, type ZenithRef } from './stores.ts'

export const zenith: Codec<ZenithRef> = {
  source: SOURCE,
  name: 'zenith',
  lookedFor: 'docs/<doc id> folders, a .zenithbundle, or a journal.jsonl or versions.jsonl',
  defaultPlaces: (host) => [join(host.env.ZENITH_DATA_DIR || join(osDataHome(host, 'Roaming'), 'zenith'), 'docs')],
  detect(place) {
    const path = storePathAt(place)
    return path === null ? null : { source: SOURCE, path, data: [path] }
  },
  list: async (store) => listDocuments(store),
  lookUp: async (store, working) => lookUpDocuments(store, working),
  restamp: async (ref) => restampDocument(ref),
  summarize: async (ref) => summarizeDocument(ref),
  open: openDocument,
}
