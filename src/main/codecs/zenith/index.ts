import { join } from 'node:path'
import { osDataHome } from '../../io/host.ts'
import type { Codec } from '../codec.ts'
import { storePathAt } from './detect.ts'
import { filesOf } from './files-of.ts'
import { openDocument, summarizeDocument } from './history.ts'
import { readWhenStable } from './stable-read.ts'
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
  list: listDocuments,
  lookUp: lookUpDocuments,
  restamp: restampDocument,
  filesOf,
  summarize: (ref) => readWhenStable(ref.form, ref.path, () => summarizeDocument(ref)),
  open: (ref, options) => readWhenStable(ref.form, ref.path, () => openDocument(ref, options)),
}
