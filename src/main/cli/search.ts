import pLimit from 'p-limit'
import { counted } from '../../shared/format.ts'
import { placeOf } from '../../shared/review.ts'
import type { Engine } from '../engine/engine.ts'
import type { MatchedHistory, SearchChoice } from '../engine/searching.ts'
import { printable } from '../engine/text.ts'
import type { CommonOptions } from './options.ts'
import { exitWhenStdoutCloses, print, printJson, warn } from './terminal.ts'

export type SearchOptions = CommonOptions & SearchChoice & { limit?: number }

function jsonOf({ entry, hits }: MatchedHistory): object[] {
  return hits.map(({ key: _key, ...hit }) => ({ history: entry.id, source: entry.source, ...hit }))
}

async function printHits({ entry, hits }: MatchedHistory, hasHeading: boolean): Promise<void> {
  if (hasHeading) await print(['bold', entry.title], ['dim', `  ${entry.source} ${entry.id}`])
  for (const { node, snippet, inNotes, comment } of hits) {
    const note = comment ? `comment on ${placeOf(comment)}` : 'note'
    const where = inNotes ? (node === null ? note : `${node} bookmark`) : (node ?? 'title')
    await print(['dim', `  ${where}  `], printable(snippet))
  }
}

export async function search(engine: Engine, query: string, options: SearchOptions): Promise<void> {
  const { project, source, status, kind, since, until, typed, words } = options
  const printQueue = pLimit(1)
  const printed: Promise<void>[] = []
  let last: string | undefined
  const queuePrint = (found: MatchedHistory): void => {
    const isNew = found.entry.key !== last
    last = found.entry.key
    printed.push(printQueue(() => printHits(found, isNew)))
  }
  const onMatched = options.json ? undefined : queuePrint
  const filter = { project, source, status, kind, since, until, typed, words, onMatched }
  exitWhenStdoutCloses()
  const { matched, histories, truncated, failures } = await engine.search(query, options.in, filter, options.limit)
  await (options.json ? printJson(matched.flatMap(jsonOf)) : Promise.all(printed))
  if (!options.json && matched.length === 0 && histories > 0) warn('Nothing matches.')
  for (const failure of failures) warn(failure)
  if (truncated) warn(`Stopped at ${counted(options.limit ?? 0, 'match', 'matches')}.`)
}

export async function index(engine: Engine, options: CommonOptions): Promise<void> {
  const histories = await engine.index(options.in)
  return options.json ? printJson({ histories }) : print(`Indexed ${counted(histories, 'history', 'histories')}.`)
}
