import { join } from 'node:path'
import type { HistoryRef, Passage, Summarized } from '../../history/history.ts'
import { passageOf } from '../../history/passage.ts'
import { filesAt, lstatOf } from '../../io/files.ts'
import { type Extract, linesAt } from '../../storage/extract.ts'
import { obj } from '../../storage/shape.ts'
import type { Codec, HistoryFile, RecordSearch } from '../codec.ts'
import { forker } from './fork.ts'
import { headerOf } from './header.ts'
import { open } from './history.ts'
import { detect, INDEX_FILE, SOURCE } from './layout.ts'
import { lineageOf, startOf } from './lineage.ts'
import { aliasOf, factOf, OWN_WORDS } from './records.ts'
import { list, lookUp, restamp, type ThreadRef, threadsIn } from './refs.ts'
import { type SummaryMemo, summarize } from './summary.ts'

/**
 * A fork also needs its source's files, which show where the copied lines end and what later happened to the project.
 */
function filesOf(ref: ThreadRef): HistoryFile[] {
  const { id, home, name, files } = ref
  const { pieces } = lineageOf(ref)
  const sources = new Set(
    pieces.flatMap(({ thread, header }) => [thread, header.parent ? id : (header.forkedFrom ?? id)]),
  )
  sources.delete(id)
  const threads = sources.size > 0 ? threadsIn(home) : undefined
  const others = [...sources].flatMap((source) => threads?.get(source) ?? []).map(({ path }) => path)
  return [
    ...files.map(({ path }) => ({ path, shared: false })),
    ...[...others, ...(name ? filesAt(home, INDEX_FILE) : [])].map((path) => ({ path, shared: true })),
  ].filter(({ path }) => lstatOf(path)?.isFile())
}

/** Extracts only these threads' lines from the index of thread names. */
function extractsOf(refs: readonly ThreadRef[]): Extract[] {
  const indexOf = ({ home }: ThreadRef): string => join(home, INDEX_FILE)
  const named = Map.groupBy(
    refs.filter(({ name }) => name),
    indexOf,
  )
  return [
    ...[...named].map(([path, threads]) =>
      linesAt(
        path,
        threads.map(({ id, name }) => JSON.stringify({ id, thread_name: name })),
      ),
    ),
    ...refs.flatMap((ref) => filesOf(ref).filter(({ path, shared }) => shared && path !== indexOf(ref))),
  ]
}

function searchedFiles(given: HistoryRef, summarized?: Summarized): ReturnType<NonNullable<RecordSearch['files']>> {
  const ref = given as ThreadRef
  const memo = summarized?.memo as SummaryMemo | undefined
  if (memo?.copyEnd === 0 && !memo.hasBase) return ref.files
  const { pieces } = lineageOf(ref, memo?.copyEnd ?? undefined)
  return pieces.map((piece) => ({ path: piece.path, start: startOf(piece), end: piece.end }))
}

function passages({ path }: HistoryRef): (value: unknown) => Passage | null {
  const { cwd } = headerOf(path)
  return (value) => {
    const fact = factOf(obj(value), cwd)
    const passage = fact && passageOf(fact)
    return passage && { ...passage, node: aliasOf(obj(value), fact) }
  }
}

/** The oldest rollouts have this field in their header, whose label names a folder that only a later line records. */
const BARE_HEADER_FIELD = '"instructions"'

export const codex: Codec<ThreadRef> = {
  source: SOURCE,
  name: 'Codex',
  lookedFor: 'a .codex folder, its sessions folder or a part of that, or a rollout-*.jsonl file',
  defaultPlaces: ({ env, home }) => [env.CODEX_HOME || join(home, '.codex')],
  detect,
  list: async (store) => list(store),
  lookUp,
  restamp: async (ref) => restamp(ref),
  filesOf: async (ref) => filesOf(ref),
  extractsOf: async (refs) => extractsOf(refs),
  summarize: async (ref) => summarize(ref),
  open,
  forker,
  records: { files: searchedFiles, passages, outsideMarkers: [BARE_HEADER_FIELD], ownWords: OWN_WORDS },
}
