// While the window is open, keeps histories as they change, and picks up other processes' changes to the vault and
// notes.
import pLimit from 'p-limit'
import { messageOf } from '../../../shared/errors.ts'
import type { KeepResult } from '../../../shared/keeping.ts'
import { ownHistories } from '../../keep/own-histories.ts'
import { withFamilies } from '../../library/family.ts'
import type { Library } from '../../library/library.ts'
import type { ListedHistory } from '../../library/listed-history.ts'
import { type KeptLog, readKeptLog } from '../../vault/copies/kept-log.ts'
import { keepSettingsOf, setAutoKeep } from '../../vault/copies/settings.ts'
import type { Tasks } from './tasks.ts'

const POLL_MS = 2000
/** The largest fraction of time to spend on keeping. A large history is read whole every time that it grows. */
const KEEPING_SHARE = 0.05
const LONGEST_PAUSE_MS = 120_000
const ERASURE_RETRY_MS = 600_000
/** Progress is shown only for work that takes longer than this. */
const SHOWN_AFTER_MS = 500

export class BackgroundWork {
  readonly #library: Library
  readonly #tasks: Tasks
  readonly #onFailure: (message: string) => void
  readonly #reported = new Set<string>()
  #timer: NodeJS.Timeout | undefined
  #isClosed = false
  #kept: KeptLog | undefined
  /** Each history's stamp when it was last kept. */
  #stamps = new WeakMap<ListedHistory, string>()
  #pausedUntil = 0
  #nextErasure = 0
  readonly #queue = pLimit(1)

  constructor(library: Library, tasks: Tasks, onFailure: (message: string) => void) {
    this.#library = library
    this.#tasks = tasks
    this.#onFailure = onFailure
  }

  start(): void {
    if (this.#isClosed) return
    this.#timer = setTimeout(async () => {
      await this.#poll().catch((error: unknown) => this.#report(messageOf(error)))
      this.start()
    }, POLL_MS)
  }

  setAuto(isOn: boolean): void {
    setAutoKeep(this.#library.vault, isOn)
    if (!isOn) this.#tasks.cancel('keep')
    this.#stamps = new WeakMap()
    this.#pausedUntil = 0
  }

  /**
   * Queues `work` after all other work on the vault's copies, so that a keep never restores a history that is being
   * forgotten.
   */
  enqueue<T>(work: () => Promise<T>): Promise<T> {
    return this.#queue(work)
  }

  /** Returns null if the user cancels. */
  keep(histories: readonly ListedHistory[]): Promise<KeepResult | null> {
    return this.enqueue(() =>
      this.#tasks.run('keep', async (report, signal) => {
        const shownFrom = performance.now() + SHOWN_AFTER_MS
        const onProgress = (done: number): void => void (performance.now() > shownFrom && report('Keeping', done))
        const { keepAll } = await import('../../keep/keep.ts')
        try {
          return await keepAll(this.#library, histories, { signal, onProgress })
        } catch (error) {
          if (signal.aborted) return null
          throw error
        }
      }),
    )
  }

  async close(): Promise<void> {
    this.#isClosed = true
    clearTimeout(this.#timer)
    this.#tasks.cancel('keep')
    // Waits for the work that is already queued.
    await this.#queue(() => undefined)
  }

  async #poll(): Promise<void> {
    const library = this.#library
    if (this.#kept !== readKeptLog(library.vault)) {
      this.#kept = readKeptLog(library.vault)
      await library.relistCopies()
      await library.summarize()
    }
    await this.#finishForgetting()
    library.rereadNotes()
    for (const failure of library.notes.failures) this.#report(failure)
    if (performance.now() < this.#pausedUntil) return

    const wanted = this.#wanted()
    const stamps = new WeakMap(wanted.map((history) => [history, history.ref.stamp]))
    if (wanted.every((history) => this.#stamps.get(history) === stamps.get(history))) return
    const started = performance.now()
    // If keeping fails or is cancelled, it is tried again after the longest pause.
    this.#pausedUntil = started + LONGEST_PAUSE_MS
    const result = await this.keep(wanted)
    for (const { id, message } of result?.failures ?? [])
      this.#report(`${id} could not be copied completely. ${message}`)
    if (!result) return
    this.#stamps = stamps
    this.#pausedUntil = started + Math.min(LONGEST_PAUSE_MS, (performance.now() - started) / KEEPING_SHARE)
    await (await import('../../keep/garbage-collection.ts')).collectGarbageIfDue(library.vault)
  }

  /** Finishes a forget that a full disk or a kill interrupted, since its history may no longer be listed. */
  async #finishForgetting(): Promise<void> {
    const { vault } = this.#library
    if (performance.now() < this.#nextErasure || !vault.hasErasures || vault.isBeingCollected) return
    this.#nextErasure = performance.now() + ERASURE_RETRY_MS
    const { finishErasures } = await import('../../keep/erasure.ts')
    await this.enqueue(() => finishErasures(this.#library))
  }

  /** The histories to keep: every family with a starred history, and all of the user's own if `auto` is on. */
  #wanted(): ListedHistory[] {
    const library = this.#library
    const starred = withFamilies(
      library,
      library.all().filter(({ ref }) => library.notes.stored(ref)?.starred),
    )
    return [...new Set([...starred, ...(keepSettingsOf(library.vault).auto ? ownHistories(library) : [])])]
  }

  #report(message: string): void {
    if (!this.#reported.has(message) && !this.#isClosed) this.#onFailure(message)
    this.#reported.add(message)
  }
}
