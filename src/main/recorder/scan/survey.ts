// The first half of a scan: gets the size and times of every entry, without reading any file.
import fs from 'node:fs'
import { sep } from 'node:path'
import { codeOf, Refusal } from '../../../shared/errors.ts'
import { formatBytes } from '../../../shared/format.ts'
import type { Omission } from '../tree.ts'
import { isWorktree, type Rules } from './ignoring.ts'
import type { KnownFolder, Memory } from './memory.ts'

export const LARGEST_FILE = 10_000_000
export const MOST = { entries: 250_000, bytes: 2e9, depth: 200 }
/** How many numbers make up one stamp: size, mtime, ctime and inode. */
export const STAMP = 4
/**
 * A file can change again within one tick of the disk's clock and keep its times. So one that changed this shortly
 * before a scan is read again by the next. The coarsest clock, FAT's, ticks every two seconds.
 */
const RECENT_MS = 2500
const LENIENT = { throwIfNoEntry: false } as const
const STEPS_PER_LOOK_AT_CLOCK = 256

export class TooLarge extends Refusal {}
export class OutOfTime extends Refusal {}

export interface Surveyed {
  path: string
  route: string
  rules: Rules
  names: string[]
  kinds: string
  /** Laid out as in `CachedFolder`. A stamp is all zeros if its entry must be read again. */
  stamps: Float64Array
  /** The subfolders, by their index in `names`: each one's survey, or the reason why it was not entered. */
  folders: Map<number, Surveyed | Omission>
  known: KnownFolder | undefined
  /** Whether all of the folder's direct entries are unchanged since the last scan. */
  isSame: boolean
}

export function isSameStamp(a: Float64Array, at: number, b: Float64Array, bAt: number): boolean {
  const i = at * STAMP
  const j = bAt * STAMP
  return a[i + 2] !== 0 && a[i] === b[j] && a[i + 1] === b[j + 1] && a[i + 2] === b[j + 2] && a[i + 3] === b[j + 3]
}

/** Returns undefined if the path is missing, and null if it is inaccessible. */
export function look(path: string): fs.Stats | null | undefined {
  try {
    return fs.lstatSync(path, LENIENT)
  } catch (error) {
    return codeOf(error) === 'ENOTDIR' ? undefined : null
  }
}

export class Survey {
  readonly #memory: Memory
  readonly #foreign: ReadonlySet<string>
  readonly #deadline: number
  readonly #settledBefore = Date.now() - RECENT_MS
  #entries = 0
  #bytes = 0

  /** `foreign` are folders never to enter. `deadline` is on the clock of `performance.now`. */
  constructor(memory: Memory, foreign: ReadonlySet<string>, deadline: number) {
    this.#memory = memory
    this.#foreign = foreign
    this.#deadline = deadline
  }

  requireTime(): void {
    if (performance.now() > this.#deadline) throw new OutOfTime('The snapshot took too long.')
  }

  /** Returns null if the folder cannot be listed. */
  folder(path: string, route: string, stats: fs.Stats, outer: Rules, depth = 0): Surveyed | null {
    const known = this.#memory.get(route)
    const own = new Float64Array(STAMP)
    this.#stamp(own, 0, stats)
    const isListed = known !== undefined && isSameStamp(own, 0, known.stamps, 0)
    const names = isListed ? known.names.split('/').filter(Boolean) : namesOf(path)
    if (!names || depth > MOST.depth) return null
    const rules = names.includes('.gitignore') ? outer.within(path) : outer
    const isAsBefore = known?.rules === rules.key && (isListed || known.names === names.join('/'))

    const stamps = new Float64Array((names.length + 1) * STAMP)
    stamps.set(own)
    const folders: Surveyed['folders'] = new Map()
    let kinds = ''
    let isSame = isAsBefore
    for (let place = 0; place < names.length; place++) {
      const inner = path + sep + names[place]
      const entry = look(inner)
      this.#count(entry)
      if (!entry?.isDirectory()) {
        kinds += 'f'
        if (entry) this.#stamp(stamps, place + 1, entry)
        isSame &&= isSameStamp(stamps, place + 1, (known as KnownFolder).stamps, place + 1)
        continue
      }
      const below = `${route}${names[place]}/`
      const why = this.#whyNotEntered(inner, below, entry, rules, isAsBefore && known.kinds[place] === 'd')
      const surveyed = why ?? this.folder(inner, below, entry, rules, depth + 1) ?? 'unreadable'
      folders.set(place, surveyed)
      kinds += typeof surveyed === 'string' ? surveyed.charAt(0).toUpperCase() : 'd'
    }
    return { path, route, rules, names, kinds, stamps, folders, known, isSame: isSame && kinds === known?.kinds }
  }

  #whyNotEntered(path: string, route: string, stats: fs.Stats, rules: Rules, wasEntered: boolean): Omission | null {
    if (this.#foreign.has(path)) return 'foreign'
    if (!wasEntered && rules.ignores(path, true)) return 'ignored'
    const mayHaveNewEntries = this.#memory.get(route)?.stamps[2] !== stats.ctimeMs
    return mayHaveNewEntries && isWorktree(path) ? 'foreign' : null
  }

  #stamp(stamps: Float64Array, place: number, { size, mtimeMs, ctimeMs, ino }: fs.Stats): void {
    if (Math.max(mtimeMs, ctimeMs) >= this.#settledBefore) return
    const at = place * STAMP
    stamps[at] = size
    stamps[at + 1] = mtimeMs
    stamps[at + 2] = ctimeMs
    stamps[at + 3] = ino
  }

  #count(entry: fs.Stats | null | undefined): void {
    if (entry && entry.size <= LARGEST_FILE) this.#bytes += entry.size
    if (++this.#entries % STEPS_PER_LOOK_AT_CLOCK === 0) this.requireTime()
    if (this.#entries > MOST.entries || this.#bytes > MOST.bytes)
      throw new TooLarge(
        `The project holds over ${MOST.entries.toLocaleString('en-US')} entries or ${formatBytes(MOST.bytes)} outside its ignored folders.`,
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
