import { basename, dirname } from 'node:path'
import type { Passage, Summarized } from '../../history/history.ts'
import { storedTitle } from '../../history/message-labels.ts'
import { passageOf } from '../../history/passage.ts'
import { filesAt } from '../../io/files.ts'
import { type LastFound, lastIn } from '../../storage/last-record.ts'
import { isObject, type Json, str, timeOf } from '../../storage/shape.ts'
import type { Codec } from '../codec.ts'
import { type FileRef, summarizeFile } from '../history-files.ts'
import { type Context, contextOf, factOf, OWN_WORDS } from './entries.ts'
import { forker } from './fork.ts'
import { openSession } from './history.ts'
import { defaultPlaces, detect, headerOf, lookUp, SOURCE, sessions, sessionsAt } from './stores.ts'

const nameIn = ({ type, name }: Json): string | undefined => (type === 'session_info' ? (str(name) ?? '') : undefined)

async function summarize(ref: FileRef, previous?: Summarized): Promise<Summarized> {
  const header = headerOf(ref.path)
  const context = contextOf(ref.path, header)
  const { summary, ...rest } = summarizeFile(ref, factOf.bind(null, context))
  const name = lastIn(ref.path, '"session_info"', nameIn, previous?.memo as LastFound | undefined)
  // A fork's entries can all be older than the fork.
  const startedAt = timeOf(header.timestamp) ?? summary.startedAt
  const updatedAt = startedAt === null ? summary.updatedAt : Math.max(startedAt, summary.updatedAt ?? 0)
  const title = storedTitle(name.value ?? str(header.title)) || summary.title
  return {
    summary: { ...summary, title, startedAt, updatedAt },
    ...rest,
    isFork: context.forkedAt !== null,
    memo: name,
  }
}

function passageIn(context: Context, entry: unknown): Passage | null {
  if (!isObject(entry)) return null
  const fact = factOf(context, entry)
  const node = str(entry.targetId)
  const text = str(entry.label)
  if (fact && entry.type === 'label' && node && text) return { node, kind: 'event', time: fact.time, text }
  return fact && passageOf(fact)
}

export const pi: Codec<FileRef> = {
  source: SOURCE,
  name: 'pi',
  lookedFor: 'a .pi/agent folder, its sessions folder or one project in it, or a session’s .jsonl file',
  defaultPlaces,
  detect,
  list: async ({ path }) => sessionsAt(path),
  lookUp,
  restamp: async (ref) => sessions.restamp(ref),
  filesOf: async ({ path }) => filesAt(dirname(path), basename(path)).map((path) => ({ path, shared: false })),
  summarize,
  open: openSession,
  forker,
  records: {
    passages: ({ path }) => passageIn.bind(null, contextOf(path, headerOf(path))),
    outsideMarkers: [],
    ownWords: OWN_WORDS,
  },
}
