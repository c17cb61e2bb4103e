// The snapshots and events behind a history's files, for deciding which content may leave the machine.
import { pathKey } from '../history/paths.ts'
import { joinSpans } from './event-log.ts'
import type { DatedFileEvent, TreeSnapshot } from './events.ts'
import type { HistoryEvents } from './source.ts'

/** All paths are absolute, as `resolvePath` gives them. */
export interface FileEvidence {
  /** Every snapshot of a whole folder, those of the history's relatives included. */
  trees: readonly TreeSnapshot[]
  /** The events of each file that a call names. */
  files: readonly { path: string; events: readonly DatedFileEvent[] }[]
  /** The files and folders that a call moved, or probably did. */
  moves: readonly { from: string; to: string }[]
  /** The `pathKey` of each file that changed while the history ran, even if it changed back. */
  changed: readonly string[]
}

export const NO_EVIDENCE: FileEvidence = { trees: [], files: [], moves: [], changed: [] }

const isWrite = (event: DatedFileEvent): boolean =>
  event.type === 'change' || (event.type === 'content' && Boolean(event.isRemoval || event.keeps))

export async function evidenceOf({ log, family }: HistoryEvents): Promise<FileEvidence> {
  const { index } = log
  await index.trees.ready()
  const all = log.batches.flatMap(({ initialEvents = [], events = [] }) => [...initialEvents, ...events])
  const moves = all.flatMap((event) =>
    'movedFrom' in event && event.movedFrom ? { from: event.movedFrom, to: event.path } : [],
  )
  const files = [...index.files].map(([key, { path }]) => ({ path, events: index.eventsOf(key) }))
  const written = files.filter(({ events }) =>
    events.some((event) => isWrite(event) && family.has(event.by.actor ?? '')),
  )
  const spans = [...family].flatMap((member) => log.spanOf(member) ?? [])
  const span = spans.length > 0 ? spans.reduce(joinSpans) : undefined
  const differing = span ? index.trees.differingAround(span.before, span.after) : []
  return {
    trees: index.trees.withStale(),
    files,
    moves,
    changed: [...written.map(({ path }) => path), ...differing].map(pathKey),
  }
}
