// The first half of a scan: gets the size and times of every entry, without reading any file.
import fs from 'node:fs'
import { sep } from 'node:path'
import { codeOf, Refusal } from '../../../shared/errors.ts'
import { formatBytes } from '../../../shared/format.ts'
import type { Omission } from '../tree.ts'
import { type IgnoreRules, isWorktree } from './ignoring.ts'
import type { CachedFolder, ScanCache } from './scan-cache.ts'

export const LARGEST_FILE = 10_000_000
export const PROJECT_LIMITS = { entries: 250_000, bytes: 2e9, depth: 200 }
/** How many numbers make up one stamp: size, mtime, ctime and inode. */
export const STAMP_LENGTH = 4
/**
 * A file can change again within one tick of the disk's clock and keep its times. So one that changed this shortly
 * before a scan is read again by the next. The coarsest clock, FAT's, ticks every two seconds.
 */
const RECENT_MS = 2500
const NO_THROW = { throwIfNoEntry: false } as const
const ENTRIES_PER_DEADLINE_CHECK = 256

export class TooLarge extends Refusal {}
export class OutOfTime extends Refusal {}

export interface SurveyedFolder {
  path: string
  route: string
  rules: IgnoreRules
  names: string[]
  kinds: string
  /** Laid out as in `CachedFolder`. A stamp is all zeros if its entry must be read again. */
  stamps: Float64Array
  /** The subfolders, by their index in `names`: each one's survey, or the reason why it was not entered. */
  folders: Map<number, SurveyedFolder | Omission>
  cached: CachedFolder | undefined
  /** Whether all of the folder's direct entries are unchanged since the last scan. */
  isSame: boolean
}

export function isSameStamp(a: Float64Array, at: number, b: Float64Array, bAt: number): boolean {
  const i = at * STAMP_LENGTH
  const j = bAt * STAMP_LENGTH
  return a[i + 2] !== 0 && a[i] === b[j] && a[i + 1] === b[j + 1] && a[i + 2] === b[j + 2] && a[i + 3] === b[j + 3]
}

/** Returns undefined if the path is missing, and null if it is inaccessible. */
export function tryLstat(path: string): fs.Stats | null | undefined {
  try {
    return fs.lstatSync(path, NO_THROW)
  } catch (error) {
    return codeOf(error) === 'ENOTDIR' ? undefined : null
  }
}

export class Survey {
  readonly #cache: ScanCache
  readonly #foreign: ReadonlySet<string>
  readonly #deadline: number
  readonly #settledBefore = Date.now() - RECENT_MS
  #entries = 0
  #bytes = 0

  /** `foreign` are folders never to enter. `deadline` is on the clock of `performance.now`. */
  constructor(cache: ScanCache, foreign: ReadonlySet<string>, deadline: number) {
    this.#cache = cache
    this.#foreign = foreign
    this.#deadline = deadline
  }

  requireTime(): void {
    if (performance.now() > this.#deadline) throw new OutOfTime('The snapshot took too long.')
  }

  /** Returns null if the folder cannot be listed. */
  folder(path: string, route: string, stats: fs.Stats, outer: IgnoreRules, depth = 0): SurveyedFolder | null {
    const cached = this.#cache.get(route)
    const own = new Float64Array(STAMP_LENGTH)
    this.#stamp(own, 0, stats)
    const isListed = cached !== undefined && isSameStamp(own, 0, cached.stamps, 0)
    const names = isListed ? cached.names.split('/').filter(Boolean) : namesOf(path)
    if (!names || depth > PROJECT_LIMITS.depth) return null
    const rules = names.includes('.gitignore') ? outer.within(path) : outer
    const isAsBefore = cached?.rules === rules.key && (isListed || cached.names === names.join('/'))

    const stamps = new Float64Array((names.length + 1) * STAMP_LENGTH)
    stamps.set(own)
    const folders: SurveyedFolder['folders'] = new Map()
    let kinds = ''
    let isSame = isAsBefore
    for (let position = 0; position < names.length; position++) {
      const inner = path + sep + names[position]
      const entry = tryLstat(inner)
      this.#count(entry)
      if (!entry?.isDirectory()) {
        kinds += 'f'
        if (entry) this.#stamp(stamps, position + 1, entry)
        isSame &&= isSameStamp(stamps, position + 1, (cached as CachedFolder).stamps, position + 1)
        continue
      }
      const below = `${route}${names[position]}/`
      const why = this.#whyNotEntered(inner, below, entry, rules, isAsBefore && cached.kinds[position] === 'd')
      const surveyed = why ?? this.folder(inner, below, entry, rules, depth + 1) ?? 'unreadable'
      folders.set(position, surveyed)
      kinds += typeof surveyed === 'string' ? surveyed.charAt(0).toUpperCase() : 'd'
    }
    return { path, route, rules, names, kinds, stamps, folders, cached, isSame: isSame && kinds === cached?.kinds }
  }

  #whyNotEntered(
    path: string,
    route: string,
    stats: fs.Stats,
    rules: IgnoreRules,
    wasEntered: boolean,
  ): Omission | null {
    if (this.#foreign.has(path)) return 'foreign'
    if (!wasEntered && rules.ignores(path, true)) return 'ignored'
    const mayHaveNewEntries = this.#cache.get(route)?.stamps[2] !== stats.ctimeMs
    return mayHaveNewEntries && isWorktree(path) ? 'foreign' : null
  }

  #stamp(stamps: Float64Array, position: number, { size, mtimeMs, ctimeMs, ino }: fs.Stats): void {
    if (Math.max(mtimeMs, ctimeMs) >= this.#settledBefore) return
    const at = position * STAMP_LENGTH
    stamps[at] = size
    stamps[at + 1] = mtimeMs
    stamps[at + 2] = ctimeMs
    stamps[at + 3] = ino
  }

  #count(entry: fs.Stats | null | undefined): void {
    if (entry && entry.size <= LARGEST_FILE) this.#bytes += entry.size
    if (++this.#entries % ENTRIES_PER_DEADLINE_CHECK === 0) this.requireTime()
    if (this.#entries > PROJECT_LIMITS.entries || this.#bytes > PROJECT_LIMITS.bytes)
      throw new TooLarge(
        `The project holds over ${PROJECT_LIMITS.entries.toLocaleString('en-US')} entries or ${formatBytes(PROJECT_LIMITS.bytes)} outside its ignored folders.`,
      )
  }
}

function namesOf(path: string): string[] | null {
  try {
    return fs
      .readdirSync(path)
      .filter((name) => name !== '.git')
      .sort()
  } catch {
    return null
  }
}
