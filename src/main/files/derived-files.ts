// The FileHistory of a source whose states are worked out from file events. It turns nodes into ticks of the event log.

import type { Scope } from '../../shared/changes.ts'
import type { HistoryNode } from '../../shared/model.ts'
import type { HistoryTree } from '../history/tree.ts'
import { Authors, type WorkChanges } from './authors/authors.ts'
import type { Work } from './authors/ownership.ts'
import type { WritingCall } from './authors/writing-calls.ts'
import { type EventLog, joinSpans } from './event-log.ts'
import { evidenceOf, type FileEvidence } from './evidence.ts'
import type { FileHistory, Point, ScopeSpan } from './file-history.ts'
import { FileResolver } from './file-resolver.ts'
import { type FilePair, pairUp } from './pairs.ts'
import { nodesOf } from './scopes.ts'
import type { Snapshot } from './snapshot.ts'
import type { EventSource, HistoryEvents } from './source.ts'

type Resolving = HistoryEvents & { resolver: FileResolver; authors?: Authors }

const NOT_RECORDED = { coverage: async () => null, recordOpenCall: async () => undefined }

export class DerivedFiles implements FileHistory {
  readonly tree: HistoryTree
  readonly kind: 'derived' | 'calls'
  readonly caveat: string
  readonly root: string | null
  readonly worktrees = null
  readonly usualSide = 'after'
  readonly coverage: FileHistory['coverage']
  readonly recordOpenCall: FileHistory['recordOpenCall']
  readonly git: FileHistory['git']
  readonly #source: EventSource
  #current: { log: EventLog; resolving: Promise<Resolving> } | undefined

  constructor(
    tree: HistoryTree,
    kind: 'derived' | 'calls',
    source: EventSource,
    git: FileHistory['git'],
    recorder: Pick<FileHistory, 'coverage' | 'recordOpenCall'> = NOT_RECORDED,
  ) {
    this.tree = tree
    this.kind = kind
    this.caveat = source.caveat
    this.root = source.root
    this.coverage = recorder.coverage
    this.recordOpenCall = recorder.recordOpenCall
    this.git = git
    this.#source = source
  }

  async span(scope: Scope): Promise<ScopeSpan> {
    const { title, nodes } = nodesOf(this.tree, scope)
    const first = nodes[0]
    const last = nodes.at(-1)
    if (scope.of === 'history' || !first || !last) return { title, from: 'start', to: 'end' }
    return { title, from: [first.id, 'before'], to: [last.id, 'after'] }
  }

  async at(point: Point, path?: string): Promise<Snapshot | null> {
    const current = await this.#load()
    const tick = this.#tickOf(current, point)
    return tick === undefined ? null : current.resolver.at(tick, path)
  }

  async changes(from: Point, to: Point, path?: string): Promise<WorkChanges> {
    const current = await this.#load()
    const work = this.#workOf(current, from, to)
    return work ? (await this.#authorsOf(current)).changes(work, path) : { files: [], blindSpots: [] }
  }

  async blindSpots(from: Point, to: Point): Promise<WorkChanges['blindSpots']> {
    const current = await this.#load()
    const work = this.#workOf(current, from, to)
    return work ? (await this.#authorsOf(current)).blindSpots(work) : []
  }

  async writingCalls(): Promise<WritingCall[]> {
    const current = await this.#load()
    const work = this.#workOf(current, 'start', 'end')
    return work ? (await this.#authorsOf(current)).callsOf(work) : []
  }

  async wasChangedByAgent(path: string): Promise<boolean> {
    return (await this.#authorsOf(await this.#load())).wasChangedByAgent(path)
  }

  async compare(from: Point, to: Point): Promise<FilePair[]> {
    const current = await this.#load()
    const start = this.#tickOf(current, from)
    const end = this.#tickOf(current, to)
    const ends =
      start === undefined || end === undefined
        ? ([await this.at(from), await this.at(to)] as const)
        : await current.resolver.around(start, end)
    return pairUp(...ends)
  }

  mayChangeFiles({ tools, edits, kind, parent }: HistoryNode): boolean {
    return Boolean(tools?.length || edits) || kind !== 'step' || parent === null
  }

  async holds(path: string, bytes: Buffer): Promise<boolean> {
    return (await this.#load()).resolver.holds(path, bytes)
  }

  async evidence(): Promise<FileEvidence> {
    return evidenceOf(await this.#load())
  }

  refuseTarget(): null {
    return null
  }

  followUp(): null {
    return null
  }

  async #load(): Promise<Resolving> {
    const events = await this.#source.load()
    if (this.#current?.log !== events.log) this.#current = { log: events.log, resolving: this.#resolving(events) }
    return this.#current.resolving
  }

  async #resolving(events: HistoryEvents): Promise<Resolving> {
    const { log, family } = events
    await log.index.trees.ready()
    // Whole snapshots show the disk itself, so commits would add nothing.
    const needsGit = this.root !== null && this.kind === 'derived' && !log.index.trees.hasReadableTree
    const git = needsGit ? await (await this.git()).observations(log, this.root) : undefined
    return { ...events, resolver: new FileResolver(log, this.root, family, git) }
  }

  async #authorsOf(current: Resolving): Promise<Authors> {
    await current.log.index.trees.ready()
    current.authors ??= new Authors(current, current.resolver, this.tree, this.root)
    return current.authors
  }

  #workOf(events: HistoryEvents, from: Point, to: Point): Work | undefined {
    const start = this.#tickOf(events, from)
    const end = this.#tickOf(events, to)
    if (start === undefined || end === undefined) return undefined
    const isOneNode = typeof from !== 'string' && typeof to !== 'string' && from[0] === to[0]
    const node = isOneNode ? this.tree.nodes[this.tree.find(from[0]) ?? -1] : undefined
    return { from: start, to: end, node, isUndoneAfter: to === 'end' && this.#source.undoneFrom !== undefined }
  }

  #tickOf(events: HistoryEvents, point: Point): number | undefined {
    const { log, actor, family } = events
    const { undoneFrom } = this.#source
    if (point === 'end' && undoneFrom !== undefined) return this.#tickOf(events, [undoneFrom, 'before'])
    if (point === 'start' || point === 'end') {
      const spans = [...family].flatMap((member) => log.spanOf(member) ?? [])
      return spans.length === 0 ? undefined : spans.reduce(joinSpans)[point === 'start' ? 'before' : 'after']
    }

    const [moment, side] = point
    const node = this.tree.nodes[this.tree.find(moment) ?? -1]
    const isAlias = node?.id !== moment
    const span =
      log.spanOf(actor, isAlias ? [moment] : [moment, ...node.aliases]) ??
      log.momentOf(actor, moment) ??
      (node && log.spanOf(actor, [node.id]))
    // A first node can have no record of its own, such as a subagent's prompt that only its parent recorded.
    return span?.[side] ?? (!isAlias && node.parent === null ? log.spanOf(actor)?.before : undefined)
  }
}
