// The threads of a store, each with its files and its name.
import { basename, dirname, parse } from 'node:path'
import { LRUCache } from 'lru-cache'
import { unlessRefusedSync } from '../../../shared/errors.ts'
import { isSameProject } from '../../../shared/projects.ts'
import type { HistoryRef } from '../../history/history.ts'
import { isFolder, isWithin, lstatOf, pathInside, stampOf, statOf } from '../../io/files.ts'
import { mapPaced } from '../../io/pacing.ts'
import { StampCache } from '../../io/stamp-cache.ts'
import { recordsFrom } from '../../storage/growing-file.ts'
import { str } from '../../storage/shape.ts'
import type { Place, Store } from '../codec.ts'
import { headerOf } from './header.ts'
import { homeContaining, INDEX_FILE, type Rollout, rolloutNamed, rolloutsIn, SOURCE } from './layout.ts'

/** `path` is the thread's first file. */
export interface ThreadRef extends HistoryRef {
  home: string
  /** Oldest first. */
  files: Rollout[]
  name?: string
}

const indexes = new StampCache<Map<string, string>>(16)
const walks = new LRUCache<string, Map<string, Rollout>>({ max: 16 })

function threadNames(home: string): Map<string, string> {
  const path = pathInside(home, INDEX_FILE)
  return indexes.get(home, path ? stampOf(path) : '', () => readThreadNames(path))
}

function readThreadNames(path: string | null): Map<string, string> {
  const names = new Map<string, string>()
  unlessRefusedSync(() => {
    for (const { id, thread_name } of path ? recordsFrom(path) : []) names.set(str(id) ?? '', str(thread_name) ?? '')
  })
  return names
}

/** The files of each thread, as they are now. */
export function threadsIn(home: string): Map<string, Rollout[]> {
  const rollouts = rolloutsIn(home)
  walks.set(home, rollouts)
  return Map.groupBy(rollouts.values(), ({ thread }) => thread)
}

/** Walks the home again only if the last walk did not find the rollout, or its file has moved. */
export function findRollout(home: string, id: string): Rollout | undefined {
  const known = walks.get(home)?.get(id)
  if (known && lstatOf(known.path)) return known
  threadsIn(home)
  return walks.get(home)?.get(id)
}

function refOf(home: string, files: Rollout[], names: ReadonlyMap<string, string>): ThreadRef {
  const { thread: id, path } = files[0] as Rollout
  const name = names.get(id) || undefined
  return {
    source: SOURCE,
    id,
    path,
    stamp: [...files.map(({ path }) => `${basename(dirname(path))} ${stampOf(path)}`), name].join(' '),
    site: rolloutNamed(path) ? home : undefined,
    writtenAt: Math.trunc(statOf((files.at(-1) as Rollout).path)?.mtimeMs ?? 0),
    home,
    files,
    name,
  }
}

/** Returns `ids` and their descendants. One pass is enough: a child is newer than its parent, and ids sort by age. */
function withDescendants(ids: Iterable<string>, threads: ReadonlyMap<string, Rollout[]>): Set<string> {
  const family = new Set(ids)
  const [oldest = ''] = [...family].sort()
  for (const [id, [first]] of threads)
    if (first && id > oldest && family.has(headerOf(first.path).parent ?? '')) family.add(id)
  return family
}

/** Opening one file also lists the rest of its thread and its descendants, so that links to them work. */
function threadsAt(path: string, home: string): Rollout[][] {
  const threads = threadsIn(home)
  if (path === home) return [...threads.values()]
  if (isFolder(path)) return [...threads.values()].filter((files) => files.some((file) => isWithin(path, file.path)))
  const named = rolloutNamed(path)
  const id = named?.thread ?? headerOf(path).id ?? parse(path).name
  if (!named || !threads.has(id)) threads.set(id, [named ?? { path, thread: id, id }])
  return [...withDescendants([id], threads)].map((each) => threads.get(each) as Rollout[])
}

export function list({ path }: Store): ThreadRef[] {
  const home = homeContaining(path)
  const names = threadNames(home)
  return lstatOf(path) ? threadsAt(path, home).map((files) => refOf(home, files, names)) : []
}

export async function lookUp(store: Store, working: Place): Promise<ThreadRef[]> {
  const refs = working.names ? list(store) : []
  const here = await mapPaced(refs, ({ id, path }) => (isSameProject(headerOf(path).cwd, working.path) ? [id] : []))
  const wanted = withDescendants(here.flat(), new Map(refs.map(({ id, files }) => [id, files])))
  return refs.filter(({ id }) => wanted.has(id))
}

/** Archiving and compression move a thread's files. */
export function restamp({ id, home, files }: ThreadRef): ThreadRef | null {
  const now = files.every(({ path }) => lstatOf(path)) ? files : threadsIn(home).get(id)
  return now ? refOf(home, now, threadNames(home)) : null
}
