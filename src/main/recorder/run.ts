// Records a folder while an agent without hooks runs in it: at the start, whenever the files stop changing, and at the
// end.
import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { FolderWatch } from '../io/folder-watch.ts'
import type { Outcome, Recorder } from './recorder.ts'
import { type RecordingEntry, RUN } from './recordings.ts'
import type { Scanned } from './scan/scan.ts'

const SETTLED_MS = 80
/** Files that never stop changing, such as a busy log, are still recorded this often. */
const LONGEST_WAIT_MS = 2000
/**
 * Polling catches changes that raise no event: on a disk that cannot be watched, or in a folder that is no longer
 * ignored.
 */
const LOOK_ANYWAY_MS = 5000

export class Run {
  readonly #recorder: Recorder
  readonly #mark: Pick<RecordingEntry, 'source' | 'session' | 'root'>
  #watch: FolderWatch | undefined
  #timer: NodeJS.Timeout | undefined
  #last: Outcome = {}
  /** The time of the first file event since the last snapshot. */
  #stirredAt: number | undefined
  #queue: Promise<unknown> = Promise.resolve()
  #hasEnded = false

  constructor(recorder: Recorder, root: string) {
    this.#recorder = recorder
    this.#mark = { source: RUN, session: randomUUID(), root }
  }

  /** Returns the reason if the folder cannot be recorded. */
  async start(): Promise<string | undefined> {
    const { scanned, gap } = await this.#record('start')
    this.#hasEnded = !scanned
    if (!scanned) return gap
    const { root } = this.#mark
    this.#watch = new FolderWatch(root, (path) => this.#stir(path !== root), [
      join(root, '.git'),
      ...scanned.passedOver,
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
    await this.#queue
    return (await this.#record('end')).gap
  }

  #stir(isChange: boolean): void {
    if (isChange) this.#stirredAt ??= Date.now()
    this.#lookIn(Math.min(SETTLED_MS, (this.#stirredAt ?? Date.now()) + LONGEST_WAIT_MS - Date.now()))
  }

  #lookIn(ms: number): void {
    clearTimeout(this.#timer)
    if (this.#hasEnded) return
    this.#timer = setTimeout(() => {
      this.#watch?.mend()
      this.#queue = this.#queue.then(() => this.#record('settled'))
      this.#lookIn(LOOK_ANYWAY_MS)
    }, ms)
  }

  async #record(event: RecordingEntry['event']): Promise<Outcome> {
    const stirredAt = this.#stirredAt ?? Infinity
    const last = this.#last
    this.#stirredAt = undefined
    const complete = ({ tree, lastTree, changeTimes }: Scanned): Partial<RecordingEntry> | null => {
      if (tree === last.scanned?.tree) return event === 'end' ? {} : null
      // If another recording's scan saw the changes first, their times are not available to this one.
      if (!lastTree || lastTree !== last.scanned?.tree || changeTimes.length === 0) return {}
      const times = changeTimes.toSorted((a, b) => a - b)
      return { changed: [Math.floor(Math.min(stirredAt, times[0] as number)), Math.floor(times.at(-1) as number)] }
    }
    // On a full disk, even writing the entry for the gap can fail.
    this.#last = await this.#recorder
      .record({ ...this.#mark, event }, Infinity, complete)
      .catch((error: Error) => ({ gap: error.message }))
    return this.#last
  }
}
