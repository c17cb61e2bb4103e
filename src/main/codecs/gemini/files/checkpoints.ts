// Finds the commit of the shadow repository that holds the whole project as it was just before an edit.

import { join, win32 } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { messageOf, Refusal } from '../../../../shared/errors.ts'
import type { Problem } from '../../../../shared/model.ts'
import type { TreeSnapshot } from '../../../files/events.ts'
import { decode } from '../../../files/text-form.ts'
import { GitTrees } from '../../../files/trees/git-trees.ts'
import { entryAt } from '../../../files/trees/store.ts'
import { resolvePath, shownPath } from '../../../history/paths.ts'
import { filesAt, isFolder, stampOf } from '../../../io/files.ts'
import { StampCache } from '../../../io/stamp-cache.ts'
import { type Extract, linesAt } from '../../../storage/extract.ts'
import { snapshotExtract } from '../../../storage/git/extracts.ts'
import { folderSource } from '../../../storage/git/folder.ts'
import { objectFilesBehind } from '../../../storage/git/reachable.ts'
import { repositoryRef } from '../../../storage/git/refs.ts'
import { type Commit, Repository } from '../../../storage/git/repository.ts'
import { ShadowObjects } from '../../../storage/git/shadow.ts'
import { readJson } from '../../../storage/json.ts'
import { arr, type Json, obj, str, timeOf } from '../../../storage/shape.ts'
import { callsIn, EDIT_TOOLS } from '../calls.ts'
import { locationOf } from '../layout.ts'
import { messageAt } from '../records.ts'
import type { Transcript } from '../transcript.ts'
import { originalOf, pathOf } from './calls.ts'
import { BRANCH, gitdirOf, unreadFormatFor } from './repository.ts'

const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904'

/** An index file names the commit of one call. Every start of the tool deletes them. */
interface Index {
  path: string
  commit: string
  call: string | undefined
}

export interface Checkpoint {
  commit: Commit
  snapshot: TreeSnapshot
  index?: Index
}

async function unlessLost<T>(read: () => Promise<T> | T): Promise<T | undefined> {
  try {
    return await read()
  } catch (error) {
    if (error instanceof Refusal) return undefined
    throw error
  }
}

function indexAt(path: string): Index {
  const { commitHash, toolCall, clientHistory } = obj(readJson(path))
  const calls = arr(obj(arr(clientHistory).at(-1)).parts).map((part) => obj(obj(part).functionCall))
  const [call, twin] = calls.filter(
    ({ name, args }) => name === obj(toolCall).name && isDeepStrictEqual(args, obj(toolCall).args),
  )
  return { path, commit: str(commitHash) ?? '', call: twin ? undefined : str(call?.id) }
}

export class Checkpoints {
  readonly home: string
  readonly gitdir: string
  readonly repository: Repository
  /** The index files, by the id of their call. */
  indexes = new Map<string | undefined, Index>()
  /** The commits of all the project's sessions, newest first. */
  commits: Commit[] = []
  readonly #folder: string
  readonly #project: string
  readonly #store: GitTrees
  readonly #read = new StampCache<Promise<Index | undefined>>()

  private constructor(home: string, folder: string, gitdir: string, project: string) {
    this.home = home
    this.gitdir = gitdir
    this.repository = new Repository(join(home, gitdir), folderSource(home, gitdir))
    this.#folder = folder
    this.#project = resolvePath(null, project)
    this.#store = new GitTrees(new ShadowObjects(home, [gitdir]))
  }

  /** Null where the transcript cannot have readable checkpoints. */
  static of({ ref, context: { project } }: Transcript): Checkpoints | null {
    const { home, folder } = locationOf(ref.path)
    if (home === null || folder === null || project === null || unreadFormatFor(ref.path)) return null
    return new Checkpoints(home, folder, gitdirOf(folder), project)
  }

  async refresh(): Promise<this> {
    const indexes: Index[] = []
    for (const path of filesAt(this.#folder, 'checkpoints').filter((each) => each.endsWith('.json'))) {
      const index = await this.#read.get(path, stampOf(path), () => unlessLost(() => indexAt(path)))
      if (index?.call) indexes.push(index)
    }
    this.indexes = new Map(indexes.map((index) => [index.call, index]))
    const isThere = isFolder(join(this.home, this.gitdir))
    const tip = isThere && repositoryRef(this.home, this.gitdir, BRANCH)
    if (!tip || tip === this.commits[0]?.oid) return this
    this.commits = []
    await unlessLost(async () => {
      for await (const commit of this.repository.ancestry(tip)) this.commits.push(commit)
    })
    return this
  }

  /** The checkpoint of each of the step's calls, where it has one. */
  async ofStep(step: Json, isOldestLayout: boolean): Promise<(Checkpoint | undefined)[]> {
    const calls = callsIn(step)
    const hasOneEdit = calls.filter(({ name }) => EDIT_TOOLS.has(name)).length === 1
    const found: (Checkpoint | undefined)[] = []
    for (const [position, call] of calls.entries()) {
      // The oldest versions ask about all calls of a batch before they run any.
      const isEarly = isOldestLayout && calls[position - 1]?.timestamp === call.timestamp
      const index = this.indexes.get(str(call.id) ?? '')
      const commit = index
        ? await unlessLost(() => this.repository.commit(index.commit))
        : hasOneEdit && this.#byTime(step, call)
      const isUsable = commit && !isEarly && (await unlessLost(() => this.#precedes(commit, call))) !== false
      const snapshot =
        isUsable && ({ type: 'tree', path: this.#project, hash: commit.tree, store: this.#store } as const)
      found.push(snapshot ? { commit, snapshot, index } : undefined)
    }
    return found
  }

  #byTime(step: Json, { name, timestamp }: Json): Commit | undefined {
    const from = timeOf(step.timestamp)
    const to = timeOf(timestamp)
    if (from === null || to === null || !EDIT_TOOLS.has(name)) return undefined
    const isWithin = (time: number | null): boolean => time !== null && time >= from - (from % 1000) && time <= to
    const [commit, another] = this.commits.filter(
      ({ time, subject }) => isWithin(time) && subject === `Snapshot for ${name}`,
    )
    return another ? undefined : commit
  }

  /**
   * Whether the commit holds the project as it was before the call. The tool does not wait for its snapshot, so after a
   * quick approval that can hold the edit already. Where the snapshot fails, the tool names the last commit instead,
   * which at first is an empty one.
   */
  #precedes({ tree }: Commit, call: Json): boolean {
    if (tree === EMPTY_TREE) return false
    const path = pathOf(call, this.#project)
    const original = originalOf(call)
    if (!path || !original) return true
    const route = shownPath(this.#project, path)
    const entry = entryAt(this.#store, tree, route)
    if (entry === null)
      return original === 'absent' || win32.isAbsolute(route) || this.#store.mayOmit(tree, route, tree)
    if (entry?.kind !== 'file') return true
    return original !== 'absent' && decode(this.#store.read(entry.oid)).text === original.text
  }
}

function* stepsIn({ conversation }: Transcript): Generator<[step: Json, isOldestLayout: boolean]> {
  for (const message of conversation.shown) {
    const step = message?.role === 'step' && messageAt(message.where, message.id)
    if (step) yield [step, message.isOldestLayout]
  }
}

export async function lostCheckpoints(transcript: Transcript): Promise<Problem[]> {
  const checkpoints = await Checkpoints.of(transcript)?.refresh()
  const problems: Problem[] = []
  if (!checkpoints?.indexes.size) return problems
  for (const [step] of stepsIn(transcript)) {
    for (const { path, commit } of callsIn(step).flatMap(({ id }) => checkpoints.indexes.get(str(id) ?? '') ?? [])) {
      await checkpoints.repository.folder(commit).catch((error: unknown) => {
        problems.push({
          file: path,
          line: null,
          node: str(step.id),
          message: `The checkpoint cannot be read. ${messageOf(error)}`,
        })
      })
    }
  }
  return problems
}

async function ownCheckpoints(transcript: Transcript): Promise<[Checkpoints, Checkpoint[]] | null> {
  const checkpoints = await Checkpoints.of(transcript)?.refresh()
  if (!checkpoints || checkpoints.commits.length + checkpoints.indexes.size === 0) return null
  const own: Checkpoint[] = []
  for (const [step, isOldestLayout] of stepsIn(transcript))
    own.push(...(await checkpoints.ofStep(step, isOldestLayout)).filter((each) => each !== undefined))
  return own.length > 0 ? [checkpoints, own] : null
}

/**
 * The files behind a history's checkpoints: all commits, since a call finds its own by time, but only this history's
 * trees.
 */
export async function checkpointFiles(transcript: Transcript): Promise<string[]> {
  const [checkpoints, own] = (await ownCheckpoints(transcript)) ?? []
  if (!checkpoints || !own) return []
  const { home, gitdir, commits } = checkpoints
  const { loose, packs } = await objectFilesBehind(
    home,
    gitdir,
    own.map(({ commit }) => commit.tree),
    'tree',
  )
  const oids = new Set([...commits, ...own.map(({ commit }) => commit)].map(({ oid }) => oid))
  const routes = [BRANCH, 'packed-refs', ...[...oids].map((oid) => join('objects', oid.slice(0, 2), oid.slice(2)))]
  const indexes = own.flatMap(({ index }) => index?.path ?? [])
  return [...indexes, ...routes.flatMap((route) => filesAt(home, gitdir, route)), ...loose, ...packs]
}

/** The same as `checkpointFiles`, with each object on its own. */
export async function checkpointExtracts(transcript: Transcript): Promise<Extract[]> {
  const [checkpoints, own] = (await ownCheckpoints(transcript)) ?? []
  if (!checkpoints || !own) return []
  const { home, gitdir, commits } = checkpoints
  const objects = new ShadowObjects(home, [gitdir])
  const seen = new Set<string>()
  const folder = join(home, gitdir)
  const reached = [
    ...[...commits, ...own.map(({ commit }) => commit)].map(({ oid }) => ({ oid, type: 'commit' as const })),
    ...own.flatMap(({ commit }) => [...objects.below(commit.tree, seen, false)]),
  ]
  return [
    ...own.flatMap(({ index }) => (index ? { path: index.path, isPrunable: true } : [])),
    ...commits.slice(0, 1).map(({ oid }) => linesAt(join(folder, BRANCH), [oid])),
    ...reached.map((object) => snapshotExtract(folder, objects, object)),
  ]
}
