// The changes between two ticks of an event log, each with its author, and the calls whose effects are not known.

import { pathKey, resolvePath, selfAndFolders } from '../../history/paths.ts'
import type { HistoryTree } from '../../history/tree.ts'
import type { TickSpan } from '../event-log.ts'
import { RISK } from '../events.ts'
import type { FileResolver } from '../file-resolver.ts'
import { type FilePair, pairOfStates, pairUp } from '../pairs.ts'
import type { HistoryEvents } from '../source.ts'
import { FileInTrees } from '../trees/file-in-trees.ts'
import { namesFile } from './attribution.ts'
import { blindSpotsOf, type CallBlindSpot } from './blind-spots.ts'
import { Commits } from './committed.ts'
import { Moves } from './moves.ts'
import { isGone, isOlderThan, localFolder } from './on-disk.ts'
import { Ownership, type Work } from './ownership.ts'
import { type ChangePart, FileParts, type Piece, unseenAround } from './parts.ts'
import { type WritingCall, WritingCalls, writesTo } from './writing-calls.ts'

const OLDER =
  'The file is older than the agent’s command, so a person wrote it or it was moved here. It may be the only copy.'

export interface AuthoredPair extends FilePair {
  /** The change, split by author, oldest first. */
  parts: ChangePart[]
  /** The times around the parts in which the file is only assumed to have stayed the same. */
  unseen?: TickSpan[]
  /** A commit has the change, and nothing shows that it was made during the history. */
  isOnlyInCommit?: boolean
}

export interface WorkChanges {
  /** Sorted by path. */
  files: AuthoredPair[]
  /** The work's calls whose effects are not fully known, in order. */
  blindSpots: CallBlindSpot[]
}

/** For a source that stores whole states, where nobody else writes. */
export function allByAgent(pairs: readonly FilePair[]): WorkChanges {
  const changed = pairs.filter(({ change }) => change)
  return {
    files: changed.map((pair) => ({ ...pair, parts: [{ ...pair, author: 'agent', isReverted: true }] })),
    blindSpots: [],
  }
}

/**
 * For a file that ends as it began: the agent's last change, if that took away someone else's. An example is a file
 * that the user made and `git clean` then deleted.
 */
function destroyedIn({ parts }: AuthoredPair): AuthoredPair | undefined {
  const last = parts.at(-1)
  const previous = parts.at(-2)
  if (last?.author !== 'agent' || !previous || previous.isReverted || previous.author === 'git') return undefined
  const { path, before, after, change, unknown, exists, calls } = last
  // If the agent also made the file, taking that out would delete the other author's work again.
  const kept = parts[0]?.isReverted && parts[0].change === 'added' ? [previous, last] : parts
  return { path, before, after, change, unknown, exists, calls, parts: kept }
}

export class Authors {
  readonly #events: HistoryEvents
  readonly #resolver: FileResolver
  readonly #root: string | null
  readonly #folder: string | null
  readonly #calls: WritingCalls
  readonly #ownership: Ownership
  readonly #commits: Commits

  constructor(events: HistoryEvents, resolver: FileResolver, tree: HistoryTree, root: string | null) {
    this.#events = events
    this.#resolver = resolver
    this.#root = root === null ? null : resolvePath(null, root)
    this.#calls = new WritingCalls(events.log)
    this.#ownership = new Ownership(events, tree, this.#calls)
    this.#folder = localFolder(root)
    this.#commits = new Commits(this.#folder)
  }

  async changes(work: Work, only?: string): Promise<WorkChanges> {
    const calls = this.#ownership.callsOf(work)
    const files = new Map<string, AuthoredPair>()
    for (const pair of await this.#pairs(work.from, work.to, only)) {
      if (pair.change) files.set(pair.path, await this.#authored(pair, work, work.to))
      else if (pair.before?.lastChange !== pair.after?.lastChange && !pair.unknown) {
        const destroyed = destroyedIn(await this.#authored(pair, work, work.to))
        if (destroyed) files.set(pair.path, destroyed)
      }
    }

    const reach = work.isUndoneAfter ? work.to : this.#reachOf(calls)
    for (const { path } of reach > work.to ? await this.#changed(work.to, reach, only) : []) {
      const later = await this.#partsOf(path, work).pieces(work.to, reach)
      const end = later.findLast((piece) => this.#isWorks(piece, work))?.sides[1]
      if (!end) continue
      const pair = await pairOfStates(path, await this.#resolver.stateOf(path, work.from), end.state)
      if (pair.change) files.set(path, await this.#authored(pair, work, end.tick))
      else files.delete(path)
    }

    return {
      files: [...files.values()].sort((a, b) => (a.path < b.path ? -1 : 1)),
      blindSpots: only === undefined ? this.#blindSpotsOf(calls, [...files.keys()]) : [],
    }
  }

  callsOf(work: Work): WritingCall[] {
    return this.#ownership.callsOf(work)
  }

  async blindSpots(work: Work): Promise<CallBlindSpot[]> {
    const calls = this.#ownership.callsOf(work)
    if (!calls.some(({ writes }) => writes.some(({ type }) => type === 'possible-write'))) return []
    const changed = await this.#changed(work.from, work.to, undefined)
    return this.#blindSpotsOf(
      calls,
      changed.map(({ path }) => path),
    )
  }

  /** Whether the history's own work changed the file at any time, or, where no snapshot shows it, was meant to. */
  async wasChangedByAgent(name: string): Promise<boolean> {
    const { index } = this.#events.log
    const work = { from: 0, to: index.clock }
    const path = this.#resolver.absolutePath(name)
    const isMeant = (call: WritingCall): boolean =>
      this.#ownership.ownerOf(call, work) === 'agent' &&
      writesTo(call, path).some((write) =>
        write.type === 'possible-write'
          ? !write.git && (write.risk === RISK.likely || namesFile(write, this.#root))
          : true,
      )
    const fileInTrees = new FileInTrees(index, path)
    // A tool stores copies of the files that it changes.
    const hasCopy = fileInTrees.events.some((event) => 'recorded' in event)
    const naming = fileInTrees.events.flatMap(({ at }) => this.#calls.at(at) ?? [])
    // The calls that name the file are tried first, because there are far fewer of them.
    if (fileInTrees.lookups().length === 0 && (hasCopy || naming.some(isMeant) || this.#calls.all.some(isMeant)))
      return true
    const pieces = await this.#partsOf(name, work).pieces(work.from, work.to)
    return pieces.some(({ isReverted, author, calls }) => isReverted || (author === 'unclear' && calls.some(isMeant)))
  }

  #blindSpotsOf(calls: readonly WritingCall[], changed: readonly string[]): CallBlindSpot[] {
    const listed = changed.map((name) => pathKey(this.#resolver.absolutePath(name)))
    const context = {
      index: this.#events.log.index,
      root: this.#root,
      listed: { files: new Set(listed), folders: new Set(listed.flatMap(selfAndFolders)) },
      nodeOf: (call: WritingCall) => this.#ownership.nodeOf(call)?.id ?? call.by.record,
      startOf: (call: WritingCall) => this.#startOf(call),
    }
    return calls.flatMap((call) => blindSpotsOf(call, context))
  }

  async #changed(from: number, to: number, only: string | undefined): Promise<FilePair[]> {
    return (await this.#pairs(from, to, only)).filter(({ change }) => change)
  }

  /** The files that differ between two ticks or changed in between, and some others. */
  async #pairs(from: number, to: number, only: string | undefined): Promise<FilePair[]> {
    const resolver = this.#resolver
    const ends =
      only === undefined
        ? await resolver.around(from, to)
        : ([await resolver.at(from, only), await resolver.at(to, only)] as const)
    return pairUp(...ends)
  }

  /** The last tick at which an effect of these calls can show. Subagents and background commands outlast their step. */
  #reachOf(calls: readonly WritingCall[]): number {
    const { index } = this.#events.log
    const reachOf = ({ to, until, isCutOff }: WritingCall): number =>
      until > to || isCutOff ? (index.trees.nextTick(until) ?? until) : to
    return Math.min(
      index.clock,
      calls.reduce((last, call) => Math.max(last, reachOf(call)), 0),
    )
  }

  /** For a change after the work's own end: whether the work's calls, and no later ones, can have made it. */
  #isWorks({ isReverted, author, calls }: Piece, work: Work): boolean {
    const isOwn = (call: WritingCall): boolean => this.#ownership.ownerOf(call, work) === 'agent'
    return isReverted || ((author === 'unclear' || author === 'either') && calls.every(isOwn))
  }

  #partsOf(name: string, work: Work): FileParts {
    const context = {
      log: this.#events.log,
      calls: this.#calls,
      commits: this.#commits,
      root: this.#root,
      ownerOf: (call: WritingCall) => this.#ownership.ownerOf(call, work),
    }
    const resolver = this.#resolver
    return new FileParts(context, name, resolver.absolutePath(name), (tick) => resolver.stateOf(name, tick))
  }

  async #authored(pair: FilePair, work: Work, to: number): Promise<AuthoredPair> {
    const file = this.#partsOf(pair.path, work)
    const parts: ChangePart[] = []
    const moves = new Moves({
      resolver: this.#resolver,
      root: this.#root,
      start: work.from,
      partsOf: (name) => this.#partsOf(name, work),
      isGone: (path) => this.#folder !== null && isGone(path),
    })
    const all = await file.pieces(work.from, to)
    for (const { part, pieces } of await file.runs(all)) {
      const { madeBy, onlyCopy } =
        part.isReverted && part.change !== 'deleted' ? await moves.originOf(part.path, pieces) : {}
      const start = part.author === 'agent' && madeBy?.by.isCommand ? this.#startOf(madeBy) : undefined
      const isOlder = start !== undefined && this.#folder !== null && (await isOlderThan(start, this.#folder, part))
      parts.push(
        isOlder ? { ...part, author: 'unclear', reason: OLDER, isReverted: false, isOlder } : { ...part, onlyCopy },
      )
    }
    const unseen = unseenAround({ tick: work.from, state: pair.before }, all, { tick: to, state: pair.after })
    return { ...pair, parts, unseen }
  }

  #startOf(call: WritingCall): number | undefined {
    const starts = this.#ownership.nodeOf(call)?.tools?.flatMap(({ start }) => start ?? []) ?? []
    return starts.length > 0 ? Math.min(...starts) : call.stepTime
  }
}
