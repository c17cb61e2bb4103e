// The layout that many tools share: a folder for each project, with one JSON Lines file for each history, whose first
// record identifies the history.
import { dirname, join } from 'node:path'
import type { HistoryRef, Summarized } from '../history/history.ts'
import { type FactReader, readClosing, readOpening } from '../history/line-history.ts'
import { firstBytes, isFolder, lstatOf, namesIn, pathInside, stampOf, statOf } from '../io/files.ts'
import { linesIn, pastStrayLines } from '../storage/json-lines.ts'
import { type Json, obj } from '../storage/shape.ts'

const HEAD_BYTES = 16 * 1024

export interface FileRef extends HistoryRef {
  project: string | null
  parent: string | null
}

/** Identifies a history, or returns null if the file is not one. `first` is empty if the first line is damaged. */
type Identify = (path: string, first: Json) => Pick<FileRef, 'id' | 'project' | 'parent'> | null

/** Reads only the start of the file. Returns an empty object if its first record is damaged. */
export function firstRecordOf(path: string): Json {
  const [first] = linesIn(pastStrayLines(firstBytes(path, HEAD_BYTES)))
  return obj(first?.value)
}

/** The real paths of the subfolders, without those that link to somewhere outside `path`. */
export function foldersInside(path: string): string[] {
  return namesIn(path).flatMap((name) => (isFolder(join(path, name)) && pathInside(path, name)) || [])
}

export class HistoryFiles {
  readonly #source: string
  readonly #name: RegExp
  readonly #identify: Identify

  /** `name` matches the files that are histories. */
  constructor(source: string, name: RegExp, identify: Identify) {
    this.#source = source
    this.#name = name
    this.#identify = identify
  }

  /**
   * Returns null for a folder or an empty file. An unreadable file is still listed, and reports its error when opened.
   */
  refAt(path: string): FileRef | null {
    const stats = statOf(path) ?? lstatOf(path)
    if (!stats || stats.isDirectory() || (stats.isFile() && stats.size === 0)) return null
    const stamp = stampOf(path)
    const identity = this.#identify(path, firstRecordOf(path))
    if (!identity) return null
    const { id, project, parent } = identity
    return { source: this.#source, id, path, stamp, project, parent: parent === id ? null : parent }
  }

  /** `wanted` lets the caller skip files that it already knows. */
  inFolder(folder: string, wanted: (path: string) => boolean = () => true): FileRef[] {
    return namesIn(folder)
      .filter((name) => this.#name.test(name) && wanted(join(folder, name)))
      .flatMap((name) => (statOf(join(folder, name)) ? (pathInside(folder, name) ?? []) : join(folder, name)))
      .flatMap((path) => this.refAt(path) ?? [])
  }

  /**
   * Lists the histories in a folder and its subfolders. For a file, it adds the descendants, so
   * that links to them work.
   */
  at(path: string): FileRef[] {
    const single = this.refAt(path)
    if (single) return this.#withDescendants(single)
    return [...new Set([...foldersInside(path), path])].flatMap((folder) => this.inFolder(folder))
  }

  #withDescendants(ref: FileRef): FileRef[] {
    const others = this.inFolder(dirname(ref.path), (path) => path !== ref.path)
    const byParent = Map.groupBy(others, ({ parent }) => parent)
    const family = new Set([ref])
    for (const { id } of family) for (const child of byParent.get(id) ?? []) family.add(child)
    return [...family]
  }

  restamp(ref: FileRef): FileRef | null {
    if (stampOf(ref.path) === ref.stamp) return ref
    const fresh = this.refAt(ref.path)
    return fresh && { ...fresh, id: ref.id }
  }

  /** Returns a function that lists the ids of a history's children in the same folder. It reads each file only once. */
  childrenOf({ id, path }: FileRef): () => string[] {
    const siblings = new Map<string, FileRef>()
    return () => {
      for (const ref of this.inFolder(dirname(path), (each) => !siblings.has(each))) siblings.set(ref.path, ref)
      return [...siblings.values()].filter(({ parent }) => parent === id).map((child) => child.id)
    }
  }
}

/** Summarises a history, using its first request as the title. */
export function summarizeFile({ source, id, path, project, parent }: FileRef, factOf: FactReader): Summarized {
  const { request, startedAt } = readOpening(path, factOf)
  const { status, openEnded, updatedAt, latest } = readClosing(path, factOf)
  const title = request ?? 'Session without a prompt'
  return { summary: { source, id, project, parent, title, status, startedAt, updatedAt }, openEnded, latest }
}
