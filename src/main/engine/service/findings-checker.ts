// Keeps the catalogue's findings up to date while the window is open. Histories are read on a worker thread, one at a
// time and after a delay, so that neither the launch nor an append waits for them.
import { dirname } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import pLimit from 'p-limit'
import type { Finding } from '../../../shared/findings.ts'
import { DAY_MS } from '../../../shared/format.ts'
import type { LibraryEntry } from '../../../shared/library.ts'
import { localFolder } from '../../files/authors/on-disk.ts'
import { sha256 } from '../../io/files.ts'
import { vaultOfRecordings } from '../../library/copies/extras.ts'
import { descendantsOf, lineageOf } from '../../library/family.ts'
import type { FamilyMember } from '../../library/findings/job.ts'
import type { Library } from '../../library/library.ts'
import type { ListedHistory } from '../../library/listed-history.ts'
import { readCostOf } from '../../library/weight.ts'
import { Vault } from '../../vault/vault.ts'

/** Older runs, and those past this number, are checked when Home or the user gets to them. */
const RECENT_MS = 14 * DAY_MS
const MOST_RECENT = 100
/** A larger family would use too much memory for a background check. It is checked when the user opens it. */
const LARGEST_CHECKED_BYTES = 32 << 20
/** The wait before a check: in the background, and for a large history whose first screen is still being drawn. */
const DELAY_MS = { background: 1500, large: 5000 }
/** A history is not checked again for this multiple of the time that its last check took. */
const COOLDOWN_FACTOR = 10
/** The most that a check's time counts for. Starting a worker thread can take longer than a small history does. */
const cooldownLimitOf = (bytes: number): number => 2000 + bytes / 200

const memberOf = ({ ref, summarized }: ListedHistory): FamilyMember => ({
  ref,
  project: summarized?.summary.project ?? null,
  parent: summarized?.summary.parent ?? null,
})

export class FindingsChecker {
  readonly #library: Library
  readonly #closed = new AbortController()
  /** The keys that wait for a background check. */
  readonly #due = new Set<string>()
  readonly #asked = new Map<string, Promise<Finding[]>>()
  readonly #cooldownEnds = new Map<string, number>()
  readonly #background = pLimit(1)
  #isStarted = false

  constructor(library: Library) {
    this.#library = library
  }

  /** Call it once the library is loaded and the first screen is drawn. */
  start(): void {
    this.#isStarted = true
    this.noteChange(this.#library.entries().filter(({ parent }) => parent === null))
  }

  /** `entries` are the library's announcement of a change, newest first. */
  noteChange(entries: readonly LibraryEntry[]): void {
    if (!this.#isStarted) return
    const recent = entries.filter(({ updatedAt }) => (updatedAt ?? 0) > Date.now() - RECENT_MS).slice(0, MOST_RECENT)
    for (const { key, parent } of recent) {
      const listed = this.#library.get(key)
      if (listed && (parent !== null || !this.#isChecked(listed))) this.#schedule(listed)
    }
  }

  /** What the catalogue has now. If that is out of date, the history's entry is announced once it has been checked. */
  cached(listed: ListedHistory): Finding[] | undefined {
    if (!this.#isChecked(listed)) this.#schedule(listed)
    return this.#library.findings.of(listed)
  }

  /** For a history of any size. Questions that overlap share one check. */
  async current(listed: ListedHistory): Promise<Finding[]> {
    const { key } = listed
    const waiting = this.#asked.get(key)
    if (waiting) return waiting
    const isLarge = !this.#isChecked(listed) && readCostOf(listed.ref) > LARGEST_CHECKED_BYTES
    const asked = this.#wait(listed, isLarge ? DELAY_MS.large : 0)
      .finally(() => this.#asked.delete(key))
      .then(() => this.#check(listed, Infinity))
    this.#asked.set(key, asked)
    return asked
  }

  /** For when the user has chosen the folder of a project that was moved, whose repository can then be asked. */
  checkAgain(listed: ListedHistory): void {
    if (localFolder(listed.summarized?.summary.project ?? null) !== null) return
    // A history that cannot be read says why when it is opened.
    this.#background(() => this.#check(listed, Infinity, true)).catch(() => undefined)
  }

  close(): void {
    this.#closed.abort()
  }

  #isChecked({ key, ref }: ListedHistory): boolean {
    return this.#library.findings.load().get(key)?.stamp === ref.stamp
  }

  async #wait(listed: ListedHistory, delay: number): Promise<void> {
    const cooldown = this.#isChecked(listed) ? 0 : (this.#cooldownEnds.get(listed.key) ?? 0) - performance.now()
    await setTimeout(Math.max(delay, cooldown), undefined, { signal: this.#closed.signal })
    await this.#library.workers.whenUnpaused()
  }

  /** A subagent's change is checked as part of the run that started it. */
  #schedule(listed: ListedHistory): void {
    if (this.#due.has(listed.key)) return
    this.#due.add(listed.key)
    const check = async (): Promise<void> => {
      const run = lineageOf(this.#library, listed).at(-1) as ListedHistory
      const cooldown = (this.#cooldownEnds.get(run.key) ?? 0) - performance.now()
      await setTimeout(Math.max(0, cooldown), undefined, { signal: this.#closed.signal })
      await this.#background(async () => {
        await this.#library.workers.whenUnpaused()
        this.#due.delete(listed.key)
        await this.#check(run, LARGEST_CHECKED_BYTES)
      })
    }
    // A history that cannot be read says why when it is opened.
    setTimeout(DELAY_MS.background, undefined, { signal: this.#closed.signal })
      .then(check)
      .catch(() => this.#due.delete(listed.key))
  }

  async #check(listed: ListedHistory, largest: number, ignoresCache = false): Promise<Finding[]> {
    const library = this.#library
    this.#closed.signal.throwIfAborted()
    if (readCostOf(listed.ref) > largest) return []
    const children = await descendantsOf(library, listed)
    const { key, ref, copied } = listed
    const descendants = sha256(children.map((child) => child.ref.stamp).join())
    const last = library.findings.load().get(key)
    if (!ignoresCache && last?.stamp === ref.stamp && last.descendants === descendants) return last.findings
    const family = [listed, ...children]
    const bytes = family.reduce((sum, member) => sum + readCostOf(member.ref), 0)
    if (bytes > largest) return []

    const vault = await vaultOfRecordings(library.vault, copied)
    const started = performance.now()
    const findings = await library.workers.borrow((jobs) =>
      jobs.findFindings(
        {
          family: [{ ...memberOf(listed), ref }, ...children.map(memberOf)],
          fork: listed.summarized ? library.attempts.forkOf(listed.summarized.summary) : undefined,
          key,
          copied: copied && { root: copied.root, isForeign: copied.isForeign },
          home: library.options.home,
          vaultHome: vault instanceof Vault ? dirname(vault.folder) : null,
          overlays: family.flatMap(library.copies.overlaySources()),
          host: { ...library.options.host, env: { ...library.options.host.env } },
        },
        library.workers.inputs,
      ),
    )
    const cooldown = Math.min(cooldownLimitOf(bytes), (performance.now() - started) * COOLDOWN_FACTOR)
    this.#cooldownEnds.set(key, performance.now() + cooldown)
    // The history may have been forgotten meanwhile.
    if (library.get(key) !== listed || this.#closed.signal.aborted) return findings
    library.findings.set(key, { stamp: ref.stamp, descendants, findings })
    if (findings.length > 0 || last?.findings.length) library.announce([listed])
    return findings
  }
}
