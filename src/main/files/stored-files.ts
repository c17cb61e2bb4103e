// The FileHistory of a source that stores the whole state of its files.

import type { Scope } from '../../shared/changes.ts'
import type { HistoryNode } from '../../shared/model.ts'
import type { Side } from '../../shared/views.ts'
import type { HistoryTree } from '../history/tree.ts'
import { allByAgent, type WorkChanges } from './authors/authors.ts'
import { type FileEvidence, NO_EVIDENCE } from './evidence.ts'
import type { FileHistory, Point, ScopeSpan } from './file-history.ts'
import { type FilePair, pairUp } from './pairs.ts'
import { nodesOf } from './scopes.ts'
import { narrowed, type Objection, type Snapshot, type SnapshotFile } from './snapshot.ts'
import type { StoredSource } from './source.ts'

/** By path, then by version, oldest first. */
type Versions = Map<string, Map<string, SnapshotFile>>

export class StoredFiles implements FileHistory {
  readonly tree: HistoryTree
  readonly kind = 'stored'
  readonly caveat: string
  readonly root: string | null
  readonly worktrees: string | null
  readonly usualSide: Side
  readonly git: FileHistory['git']
  readonly #source: StoredSource
  #versions: Promise<Versions> | undefined

  constructor(tree: HistoryTree, source: StoredSource, git: FileHistory['git']) {
    this.git = git
    this.tree = tree
    this.caveat = source.caveat
    this.root = source.root
    this.worktrees = source.worktrees ?? null
    this.usualSide = source.usualSide
    this.#source = source
  }

  /** Not every node has a state, so a span of several nodes runs from the first state among them to the last. */
  async span(scope: Scope): Promise<ScopeSpan> {
    const { title, nodes, isOneStep } = nodesOf(this.tree, scope)
    const [first] = nodes
    if (isOneStep && first) return { title, from: [first.id, 'before'], to: [first.id, 'after'] }
    const from = await this.#firstState(nodes, ['before', 'after'])
    const to = await this.#firstState(nodes.toReversed(), ['after', 'before'])
    return { title, from: from ?? 'start', to: to ?? 'end' }
  }

  async at(point: Point, path?: string): Promise<Snapshot | null> {
    if (typeof point === 'string') {
      const { from, to } = await this.span({ of: 'history' })
      const state = point === 'start' ? from : to
      return state === point ? null : this.at(state, path)
    }
    const snapshot = await this.#source.at(...point)
    return snapshot && path !== undefined ? narrowed(snapshot, path) : snapshot
  }

  async changes(from: Point, to: Point, path?: string): Promise<WorkChanges> {
    return allByAgent(await pairUp(await this.at(from, path), await this.at(to, path)))
  }

  async writingCalls(): Promise<[]> {
    return []
  }

  async blindSpots(): Promise<[]> {
    return []
  }

  async wasChangedByAgent(): Promise<boolean> {
    return true
  }

  async compare(from: Point, to: Point): Promise<FilePair[]> {
    return pairUp(await this.at(from), await this.at(to))
  }

  mayChangeFiles({ edits, kind, parent }: HistoryNode): boolean {
    return Boolean(edits) || kind !== 'step' || parent === null
  }

  async holds(path: string, bytes: Buffer): Promise<boolean> {
    this.#versions ??= this.#collectVersions()
    // Newest first, because the disk usually holds the last state.
    for (const file of [...((await this.#versions).get(path)?.values() ?? [])].reverse()) {
      if ((await file.read().catch(() => null))?.equals(bytes)) return true
    }
    return false
  }

  async recordOpenCall(): Promise<void> {}

  async evidence(): Promise<FileEvidence> {
    return NO_EVIDENCE
  }

  async coverage(): Promise<null> {
    return null
  }

  refuseTarget(current: Buffer): Objection | null {
    return this.#source.refuseTarget?.(current) ?? null
  }

  followUp(target: string): string[] | null {
    return this.#source.followUp?.(target) ?? null
  }

  async #firstState(nodes: readonly HistoryNode[], sides: readonly Side[]): Promise<Point | undefined> {
    for (const { id } of nodes) {
      for (const side of sides) if (await this.#source.at(id, side)) return [id, side]
    }
    return undefined
  }

  async #collectVersions(): Promise<Versions> {
    const versions: Versions = new Map()
    for (const node of this.tree.nodes.filter((each) => this.mayChangeFiles(each))) {
      for (const side of node.edits ? (['before', 'after'] as const) : (['after'] as const)) {
        for (const file of (await this.#source.at(node.id, side).catch(() => null))?.files ?? [])
          versions.set(file.path, (versions.get(file.path) ?? new Map()).set(file.version, file))
      }
    }
    return versions
  }
}
