// The first half of a scan: gets the size and times of every entry, without reading any file.
import fs from 'node:fs'
import { sep } from 'node:path'
import { codeOf, Refusal } from '../../../shared/errors.ts'
import { formatBytes } from '../../../shared/format.ts'
import { isWorktree } from '../../storage/git/worktree/git-folder.ts'
import { gitignoreIn, type IgnoreRules } from '../../storage/git/worktree/ignore-rules.ts'
import type { Omission } from '../tree.ts'
import { type CachedFolder, KIND, type ScanCache } from './scan-cache.ts'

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
  /** Joined by `/`. Keeping a string for each file would keep the garbage collector busy. */
  names: string
  kinds: string
  /** Laid out as in `CachedFolder`. A stamp is all zeros if its entry must be read again. */
  stamps: Float64Array
  /** By index in `names`: each subfolder's survey, or the reason why an entry was not looked into. */
  folders: Map<number, SurveyedFolder | Omission>
  cached: CachedFolder | undefined
  /** Whether all of the folder's direct entries are unchanged since the last scan. */
  isSame: boolean
}

export const splitNames = (names: string): string[] => (names === '' ? [] : names.split('/'))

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

/** `was` is the entry's kind in the last scan, if the same rules were in force. It saves testing them again. */
function kindOf(name: string, isFolder: boolean, rules: IgnoreRules, was: string | undefined): string {
  const plain = isFolder ? KIND.folder : KIND.file
  if (was === plain) return plain
  if (name === '.git') return KIND.git
  const tracked = isFolder ? KIND.trackedFolder : KIND.trackedFile
  const ignored = isFolder ? KIND.ignoredFolder : KIND.ignoredFile
  if (was !== tracked && was !== ignored && !rules.matches(name, isFolder)) return plain
  return rules.tracks(name, isFolder) ? tracked : ignored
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

  /** `outer` are the rules that reach the folder from above. Returns the reason if the folder is not entered. */
  folder(path: string, route: string, stats: fs.Stats, outer: IgnoreRules, depth = 0): SurveyedFolder | Omission {
    const cached = this.#cache.get(route)
    const own = new Float64Array(STAMP_LENGTH)
    this.#stamp(own, 0, stats)
    const isListed = cached !== undefined && isSameStamp(own, 0, cached.stamps, 0)
    const names = isListed ? splitNames(cached.names) : namesOf(path)
    if (!names || depth > PROJECT_LIMITS.depth) return 'unreadable'
    const hasGit = depth > 0 && names.includes('.git')
    if (hasGit && isWorktree(path)) return 'foreign'
    let rules = hasGit ? outer.orNestedRepository(path) : outer
    if (!rules.isExcluded && names.includes('.gitignore')) rules = rules.with(gitignoreIn(path))
    const joined = isListed ? cached.names : names.join('/')
    const isAsBefore = cached?.rules === rules.key && cached.names === joined

    const stamps = new Float64Array((names.length + 1) * STAMP_LENGTH)
    stamps.set(own)
    const folders: SurveyedFolder['folders'] = new Map()
    let kinds = ''
    let isSame = isAsBefore
    for (let position = 0; position < names.length; position++) {
      const name = names[position] as string
      const inner = path + sep + name
      const entry = tryLstat(inner)
      const isFolder = entry?.isDirectory() ?? false
      const kind = kindOf(name, isFolder, rules, isAsBefore ? cached.kinds[position] : undefined)
      const why = this.#whyLeftOut(inner, kind, rules)
      kinds += kind
      this.#count(why ? null : entry)
      if (why) folders.set(position, why)
      else if (entry && isFolder) {
        const below = rules.inside(name, kind === KIND.trackedFolder)
        folders.set(position, this.folder(inner, `${route}${name}/`, entry, below, depth + 1))
      } else {
        if (entry) this.#stamp(stamps, position + 1, entry)
        isSame &&= isSameStamp(stamps, position + 1, (cached as CachedFolder).stamps, position + 1)
      }
    }
    isSame &&= kinds === cached?.kinds
    return { path, route, rules, names: joined, kinds, stamps, folders, cached, isSame }
  }

  #whyLeftOut(path: string, kind: string, rules: IgnoreRules): Omission | undefined {
    if (kind === KIND.file || kind === KIND.trackedFile) return undefined
    if (kind === KIND.git) return 'git'
    // An ignored folder is entered only for its tracked files.
    if (kind === KIND.ignoredFile) return rules.isExcluded ? 'ignored' : undefined
    if (this.#foreign.has(path)) return 'foreign'
    return kind === KIND.ignoredFolder ? 'ignored' : undefined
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
        `The project has more than ${PROJECT_LIMITS.entries.toLocaleString('en-US')} files and folders or ${formatBytes(PROJECT_LIMITS.bytes)} outside its ignored folders.`,
      )
  }
}

export function namesOf(path: string): string[] | null {
  try {
    return fs.readdirSync(path).sort()
  } catch {
    return null
  }
}
