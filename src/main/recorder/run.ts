// Records a folder for as long as an agent without hooks runs in it: first, whenever the files settle, and last.
import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { FolderWatch } from '../io/folder-watch.ts'
import type { Outcome, Recorder } from './recorder.ts'
import { type RecordingEntry, RUN } from './recordings.ts'
import type { Scanned } from './scan/scan.ts'

const SETTLED_MS = 80
/** Files that never settle, as under a busy log, are still recorded this often. */
const LONGEST_WAIT_MS = 2000
/** Covers what raises no event: a disk that cannot be watched, or a folder that is no longer ignored. */
const LOOK_ANYWAY_MS = 5000

export class Run {
  readonly #recorder: Recorder
  readonly #mark: Pick<RecordingEntry, 'source' | 'session' | 'root'>
  #watch: FolderWatch | undefined
  #timer: NodeJS.Timeout | undefined
  #last: Outcome = {}
  /** When the first event since the last snapshot came. */
  #stirredAt: number | undefined
  #queue: Promise<unknown> = Promise.resolve()
  #hasEnded = false

  constructor(recorder: Recorder, root: string) {
    this.#recorder = recorder
    this.#mark = { source: RUN, session: randomUUID(), root }
  }

  /** Gives why nothing is recorded, if so. */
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

  /** Gives why the last snapshot is missing, if so. */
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
      // Where another recording's scan saw the changes first, this one does not learn their times.
      if (!lastTree || lastTree !== last.scanned?.tree || changeTimes.length === 0) return {}
      const times = changeTimes.toSorted((a, b) => a - b)
      return { changed: [Math.floor(Math.min(stirredAt, times[0] as number)), Math.floor(times.at(-1) as number)] }
    }
    // A full disk can refuse even the line that says so.
    this.#last = await this.#recorder
      .record({ ...this.#mark, event }, Infinity, complete)
      .catch((error: Error) => ({ gap: error.message }))
    return this.#last
  }
}
