// Decides which kept copies and bundles get a row in the library. A history has one row, however many copies it has.
// The row shows the agent's own history, unless that was deleted or truncated, and then the most complete copy.
import { normalize } from 'node:path'
import { isSameProject } from '../../../shared/projects.ts'
import type { HistoryRef } from '../../history/history.ts'
import { isWithin } from '../../io/files.ts'
import type { Host } from '../../io/host.ts'
import { keptRoot, mountedPath, mountOf, originalPath } from '../../io/mounts.ts'
import { noteOmission } from '../../io/omissions.ts'
import { type Copy, type KeptLog, readKeptLog } from '../../vault/copies/kept-log.ts'
import type { Member } from '../../vault/copies/manifest.ts'
import { manifestAt } from '../../vault/copies/mounting.ts'
import { identityOf } from '../../vault/identity.ts'
import type { Vault } from '../../vault/vault.ts'
import type { CopyLocation, ListedHistory } from '../listed-history.ts'
import { DEFAULT_PLACE, type PlaceContents } from '../places.ts'
import { type CopyPlace, CopyRefs, refsIn } from './copy-refs.ts'

export interface HistoryCopy {
  copy: Copy
  member: Member
  /** The member's stamp when it was copied. */
  stamp: string | undefined
}

export interface Row {
  ref: HistoryRef
  copied?: CopyLocation
}

export interface Rows {
  byPlace: Map<string, Row[]>
  /** The keys of the agents' own histories that were truncated, and are hidden in favour of a more complete copy. */
  truncated: Set<string>
}

const identity = ({ source, id }: HistoryRef): string => identityOf(source, id)

/** A manifest spells paths with `/`. One of this machine is given as the system spells it, as it was before it was kept. */
function originOf(path: string, isForeign: boolean): Pick<CopyLocation, 'original' | 'isForeign'> {
  return { original: isForeign ? path : normalize(path), isForeign }
}

/** The most complete copy, and the newest among equals. A copy from a bundle never replaces one of the user's own. */
function mostComplete(historyCopies: readonly HistoryCopy[]): HistoryCopy | undefined {
  const own = historyCopies.filter(({ copy }) => !copy.isForeign)
  return (own.length > 0 ? own : historyCopies).toSorted((a, b) => a.copy.weight - b.copy.weight).at(-1)
}

function belongsTo(place: string, { members: [[, root]] }: Copy, [, path, project]: Member): boolean {
  return place === DEFAULT_PLACE || isWithin(place, path) || isWithin(place, root) || isSameProject(place, project)
}

/** The parts of the library that `Copies` uses. */
interface LibraryParts {
  readonly vault: Vault
  places(): PlaceContents[]
  summarize(histories: readonly ListedHistory[]): Promise<void>
}

export class Copies {
  readonly refs: CopyRefs
  readonly #library: LibraryParts
  #index: [KeptLog, Map<string, HistoryCopy[]>] | undefined

  constructor(home: string, host: Host, library: LibraryParts) {
    this.#library = library
    this.refs = new CopyRefs(home, host)
  }

  /** The kept copies that hold a history, oldest first. */
  copiesOf(ref: Pick<HistoryRef, 'source' | 'id'>): HistoryCopy[] {
    return this.#copiesByIdentity().get(identityOf(ref.source, ref.id)) ?? []
  }

  placeOf({ copy }: Copy): CopyPlace {
    const holder = this.#library.vault.folder
    return { root: keptRoot(holder, copy), holder, copy }
  }

  /** The roots of the bundles that have been kept, followed by those of the open bundles. */
  foreignRoots(): string[] {
    const kept = readKeptLog(this.#library.vault).copies.flatMap((copy) => (copy.isForeign ? this.placeOf(copy) : []))
    const opened = this.#library.places().flatMap(({ copies }) => copies.filter(({ copy }) => !copy))
    return [...kept, ...opened].map(({ root }) => root)
  }

  /** Whether any kept copy belongs to the path, which need not exist. */
  hasAnyFor(place: string): boolean {
    return readKeptLog(this.#library.vault).copies.some((copy) =>
      copy.members.some((each) => belongsTo(place, copy, each)),
    )
  }

  /** Returns a function that lists the kept copies which may have the files that an agent has pruned from a history. */
  overlaySources(): (history: ListedHistory) => CopyPlace[] {
    const historyCopies = this.#copiesByIdentity()
    return ({ ref, copied }) =>
      ((!copied && historyCopies.get(identity(ref))) || [])
        .filter(({ copy, member }) => !copy.isForeign && member[1] === originalPath(ref.path))
        .map(({ copy }) => this.placeOf(copy))
  }

  /** `own` are the histories in the agents' stores. */
  async rows(own: readonly ListedHistory[]): Promise<Rows> {
    const places = this.#library.places()
    const rows: Rows = { byPlace: new Map(places.map(({ place }) => [place, []])), truncated: new Set() }
    if (this.#copiesByIdentity().size + places.flatMap(({ copies }) => copies).length === 0) return rows
    const byIdentity = Map.groupBy(own, ({ ref }) => identity(ref))
    const shown = await this.#addKept(rows, byIdentity)
    for (const { place, copies } of places)
      for (const copy of copies) rows.byPlace.get(place)?.push(...(await this.#opened(copy, byIdentity, shown)))
    return rows
  }

  #copiesByIdentity(): Map<string, HistoryCopy[]> {
    const kept = readKeptLog(this.#library.vault)
    if (this.#index?.[0] !== kept) {
      const all = kept.copies.flatMap((copy) =>
        copy.members.map((member, at) => ({ copy, member, stamp: copy.stamps[at] })),
      )
      this.#index = [kept, Map.groupBy(all, ({ copy, member }) => identityOf(copy.source, member[0]))]
    }
    return this.#index[1]
  }

  /** Finds the truncated histories: those that end earlier than their kept copy from the same path. */
  async #truncatedAmong(
    byIdentity: ReadonlyMap<string, ListedHistory[]>,
  ): Promise<Map<string, [ListedHistory, HistoryCopy]>> {
    const changed = [...byIdentity].flatMap(([name, [history, ...others]]) => {
      const historyCopy = mostComplete(this.#copiesByIdentity().get(name) ?? [])
      const isCandidate = history && others.length === 0 && historyCopy && !historyCopy.copy.isForeign
      return isCandidate &&
        historyCopy.stamp !== history.ref.stamp &&
        historyCopy.member[1] === originalPath(history.ref.path)
        ? [[name, [history, historyCopy]] as [string, [ListedHistory, HistoryCopy]]]
        : []
    })
    await this.#library.summarize(changed.map(([, [history]]) => history))
    return new Map(
      changed.filter(([, [{ summarized }, { member }]]) => (summarized?.summary.updatedAt ?? 0) < (member[4] ?? 0)),
    )
  }

  /** Adds the rows of kept copies. Returns them by identity, each with the time of its last record. */
  async #addKept(rows: Rows, byIdentity: ReadonlyMap<string, ListedHistory[]>): Promise<Map<string, [Row, number]>> {
    const truncated = await this.#truncatedAmong(byIdentity)
    const wanted = [...this.#copiesByIdentity()].flatMap(([name, historyCopies]) => {
      const historyCopy = (!byIdentity.has(name) || truncated.has(name)) && mostComplete(historyCopies)
      if (!historyCopy) return []
      const places = [...rows.byPlace.keys()].filter((place) => belongsTo(place, historyCopy.copy, historyCopy.member))
      return places.length > 0 ? { name, places, ...historyCopy } : []
    })
    const copies = [...new Set(wanted.map(({ copy }) => copy))].map((copy) => this.placeOf(copy))
    const refs = await this.refs.of(copies, ({ root }, error) => noteOmission(root, error.message))
    const shown = new Map<string, [Row, number]>()
    for (const { name, places, copy, member } of wanted) {
      const where = this.placeOf(copy)
      const ref = memberIn(refs.get(where.root) ?? [], where, member)
      if (!ref) continue
      const row = { ref, copied: { ...where, ...originOf(member[1], copy.isForeign ?? false) } }
      for (const place of places) rows.byPlace.get(place)?.push(row)
      shown.set(name, [row, member[4] ?? 0])
      const [original] = truncated.get(name) ?? []
      if (original) rows.truncated.add(original.key)
    }
    return shown
  }

  /**
   * The rows of a bundle or kept copy that the user opened. If the user's own copy of a bundle's history is at least as
   * recent, the row is that of the user's copy.
   */
  async #opened(
    where: CopyPlace,
    byIdentity: ReadonlyMap<string, ListedHistory[]>,
    shown: ReadonlyMap<string, [Row, number]>,
  ): Promise<Row[]> {
    if (!mountOf(where.root)) return []
    const { source, members } = manifestAt(where)
    const refs = await refsIn(where)
    const isOwn = readKeptLog(this.#library.vault).copies.some(
      ({ copy, isForeign }) => copy === where.copy && !isForeign,
    )
    const rows: Row[] = []
    for (const member of members) {
      const ref = memberIn(refs, where, member)
      const name = identityOf(source, member[0])
      if (!ref) continue
      const [history] = where.copy ? [] : (byIdentity.get(name) ?? [])
      await this.#library.summarize(history ? [history] : [])
      const [same, updatedAt] =
        (!where.copy && shown.get(name)) || ([history, history?.summarized?.summary.updatedAt ?? 0] as const)
      const copied = { ...where, ...originOf(member[1], !isOwn) }
      rows.push(same && updatedAt >= (member[4] ?? 0) ? same : { ref, copied })
    }
    return rows
  }
}

function memberIn(refs: readonly HistoryRef[], { root }: CopyPlace, [id, path]: Member): HistoryRef | undefined {
  const named = refs.filter((ref) => ref.id === id)
  return named.find((ref) => ref.path === mountedPath(root, path)) ?? named[0]
}
