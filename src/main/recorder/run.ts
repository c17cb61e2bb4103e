// Records a folder while an agent without hooks runs in it: at the start, whenever the files stop changing, and at the
// end.

import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import pLimit from 'p-limit'
import { FolderWatch } from '../io/folder-watch.ts'
import type { Recorder, RecordOutcome } from './recorder.ts'
import { type RecordingEntry, RUN } from './recordings.ts'
import type { SnapshotResult } from './scan/scan.ts'

const SETTLED_MS = 80
/** Files that never stop changing, such as a busy log, are still recorded this often. */
const LONGEST_WAIT_MS = 2000
/**
 * Polling catches changes that raise no event: on a disk that cannot be watched, or in a folder that is no longer
 * ignored.
 */
const POLL_MS = 5000

export class Run {
  readonly #recorder: Recorder
  readonly #entryFields: Pick<RecordingEntry, 'source' | 'session' | 'root'>
  #watch: FolderWatch | undefined
  #timer: NodeJS.Timeout | undefined
  #last: RecordOutcome = {}
  /** The time of the first file event since the last snapshot. */
  #firstEventAt: number | undefined
  readonly #queue = pLimit(1)
  #hasEnded = false

  constructor(recorder: Recorder, root: string) {
    this.#recorder = recorder
    this.#entryFields = { source: RUN, session: randomUUID(), root }
  }

  /** Returns the reason if the folder cannot be recorded. */
  async start(): Promise<string | undefined> {
    const { scanned, gap } = await this.#record('start')
    this.#hasEnded = !scanned
    if (!scanned) return gap
    const { root } = this.#entryFields
    this.#watch = new FolderWatch(root, (path) => this.#onFileEvent(path !== root), [
      join(root, '.git'),
      ...scanned.skippedFolders,
    ])
    await this.#watch.ready
    return undefined
  }

  /** Returns the reason if the last snapshot could not be taken. */
  async end(): Promise<string | undefined> {
    if (this.#hasEnded) return undefined
    this.#hasEnded = true
    clearTimeout(this.#timer)
    await this.#watch?.close()
    return (await this.#queue(() => this.#record('end'))).gap
  }

  #onFileEvent(isChange: boolean): void {
    if (isChange) this.#firstEventAt ??= Date.now()
    this.#scheduleSnapshot(Math.min(SETTLED_MS, (this.#firstEventAt ?? Date.now()) + LONGEST_WAIT_MS - Date.now()))
  }

  #scheduleSnapshot(ms: number): void {
    clearTimeout(this.#timer)
    if (this.#hasEnded) return
    this.#timer = setTimeout(() => {
      this.#watch?.resubscribeIfNeeded()
      void this.#queue(() => this.#record('settled'))
      this.#scheduleSnapshot(POLL_MS)
    }, ms)
  }

  async #record(event: RecordingEntry['event']): Promise<RecordOutcome> {
    const firstEventAt = this.#firstEventAt ?? Infinity
    const last = this.#last
    this.#firstEventAt = undefined
    const complete = ({ tree, lastTree, changeTimes }: SnapshotResult): Partial<RecordingEntry> | null => {
      if (tree === last.scanned?.tree) return event === 'end' ? {} : null
      // If another recording's scan saw the changes first, their times are not available to this one.
      if (!lastTree || lastTree !== last.scanned?.tree || changeTimes.length === 0) return {}
      const times = changeTimes.toSorted((a, b) => a - b)
      return { changed: [Math.floor(Math.min(firstEventAt, times[0] as number)), Math.floor(times.at(-1) as number)] }
    }
    // On a full disk, even writing the entry for the gap can fail.
    this.#last = await this.#recorder
      .record({ ...this.#entryFields, event }, Infinity, complete)
      .catch((error: Error) => ({ gap: error.message }))
    return this.#last
  }
}
