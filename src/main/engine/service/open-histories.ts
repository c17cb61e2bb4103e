import { Refusal } from '../../../shared/errors.ts'
import type { Emit } from '../../../shared/ipc.ts'
import { lineageOf } from '../../library/family.ts'
import type { Library } from '../../library/library.ts'
import type { ListedHistory } from '../../library/listed-history.ts'
import { LiveHistory } from '../history/live-history.ts'
import { isWorthCaching } from '../history/placeholder.ts'

const POLLING_SHARE = 0.003
const SLOWEST_POLL_MS = 2000
/** How many related histories stay open, not counting ancestors. A run can have thousands of children. */
const MOST_RELATIVES = 8

/**
 * The history shown in the window. Recently shown relatives and the last long history also stay open, so that going
 * back is quick.
 */
export class OpenHistories {
  readonly #library: Library
  readonly #emit: Emit
  readonly #open = new Map<string, LiveHistory>()
  #shown: LiveHistory | undefined
  #nextPoll = 0

  constructor(library: Library, emit: Emit) {
    this.#library = library
    this.#emit = emit
  }

  async show(key: string): Promise<LiveHistory> {
    const listed = this.#library.get(key)
    if (!listed) throw new Refusal('That history is no longer in the library.')
    this.#keepFamilyOf(listed)
    const live = this.#open.get(key) ?? new LiveHistory(this.#library, listed, (info) => this.#emit('history', info))
    // Move the entry to the end, so that the map is ordered from least to most recently shown.
    this.#open.delete(key)
    this.#open.set(key, live)
    this.#shown = live
    this.#library.workers.pauseBackgroundFor(live.loaded)
    live.loaded.then(
      () => live.refresh(),
      () => this.#open.get(key) === live && this.#close(key),
    )
    await live.ready
    return live
  }

  async get(key: string): Promise<LiveHistory> {
    const live = this.#open.get(key)
    if (!live) throw new Refusal('That history is not open.')
    await live.ready
    return live
  }

  /** Like `get`, but waits until every node is loaded. */
  async whole(key: string): Promise<LiveHistory> {
    const live = await this.get(key)
    await live.loaded
    return live
  }

  refresh(): void {
    void this.#shown?.refresh()
  }

  /** Like `refresh`, but less often if checking is slow, so that an idle window uses almost no CPU. */
  async poll(): Promise<void> {
    const started = performance.now()
    if (started < this.#nextPoll) return
    const changed = await this.#shown?.refresh()
    this.#nextPoll = changed ? 0 : started + Math.min(SLOWEST_POLL_MS, (performance.now() - started) / POLLING_SHARE)
  }

  closeAll(): void {
    for (const key of this.#open.keys()) this.#close(key)
  }

  #keepFamilyOf(listed: ListedHistory): void {
    const lineage = lineageOf(this.#library, listed)
    const others = [...this.#open.values()].map((live) => live.listed).filter((other) => !lineage.includes(other))
    const isRelative = (other: ListedHistory): boolean =>
      this.#library.get(other.key) === other && lineageOf(this.#library, other).at(-1) === lineage.at(-1)
    const kept = others.filter(isRelative).slice(-MOST_RELATIVES)
    const long = others.findLast(
      (other) => this.#library.get(other.key) === other && isWorthCaching(this.#open.get(other.key)?.loadedNodes ?? 0),
    )
    for (const other of others) if (other !== long && !kept.includes(other)) this.#close(other.key)
  }

  #close(key: string): void {
    const live = this.#open.get(key)
    live?.close()
    this.#open.delete(key)
    if (live === this.#shown) this.#shown = undefined
  }
}
