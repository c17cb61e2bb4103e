// A few worker threads, started on demand and stopped when idle.
import { availableParallelism } from 'node:os'
import { Worker } from 'node:worker_threads'
import { type BirpcReturn, createBirpc } from 'birpc'
import { newInputCounter } from '../io/input-pause.ts'
import type { Jobs } from './jobs.ts'

const MOST_WORKERS = 4
const IDLE_MS = 5000

interface Thread {
  worker: Worker
  jobs: BirpcReturn<Jobs>
  idleTimer?: NodeJS.Timeout
}

export class Workers {
  readonly size = Math.min(MOST_WORKERS, Math.max(2, availableParallelism()))
  /** Counts the user's scrubs and scrolls. A long background job pauses after each one. */
  readonly inputs = newInputCounter()
  readonly #file: string
  readonly #idle = new Set<Thread>()
  readonly #all = new Set<Thread>()
  readonly #waiting: (() => void)[] = []
  #urgent: Promise<unknown> = Promise.resolve()
  #isClosed = false

  /** `file` is the built worker.ts. */
  constructor(file: string) {
    this.#file = file
  }

  /**
   * Lends a thread for as long as `use` runs. The pool has one thread more than `size`, so that indexing never delays a
   * search.
   */
  async borrow<T>(use: (jobs: Jobs) => Promise<T>): Promise<T> {
    while (this.#idle.size === 0 && this.#all.size > this.size)
      await new Promise<void>((wake) => this.#waiting.push(wake))
    if (this.#isClosed) throw new Error('The library is closed.')
    const [thread = this.#start()] = this.#idle
    this.#idle.delete(thread)
    clearTimeout(thread.idleTimer)
    try {
      return await use(thread.jobs)
    } finally {
      if (this.#all.has(thread)) this.#markIdle(thread)
      this.#waiting.shift()?.()
    }
  }

  /**
   * Pauses background work until `work` settles. The user is waiting for `work`, and busy threads would slow it down.
   */
  pauseBackgroundFor(work: Promise<unknown>): void {
    this.#urgent = work.catch(() => undefined)
  }

  /** Resolves when background work may continue. Background work awaits this before each batch. */
  async whenUnpaused(): Promise<void> {
    await this.#urgent
  }

  /** Starts the threads now, for work that is sure to come. */
  warmUp(): void {
    while (this.#all.size < this.size && !this.#isClosed) this.#markIdle(this.#start())
  }

  /** Runs `batches` in order on all cores, until they are done or `signal` aborts. */
  async each<T>(
    batches: readonly T[],
    run: (jobs: Jobs, batch: T, index: number) => Promise<void>,
    signal?: AbortSignal,
  ): Promise<void> {
    let next = 0
    const drain = async (jobs: Jobs): Promise<void> => {
      while (next < batches.length && !signal?.aborted) await run(jobs, batches[next] as T, next++)
    }
    await Promise.all(Array.from({ length: Math.min(this.size, batches.length) }, () => this.borrow(drain)))
  }

  close(): void {
    this.#isClosed = true
    for (const wake of this.#waiting.splice(0)) wake()
    for (const thread of this.#all) this.#stop(thread)
  }

  #start(): Thread {
    const worker = new Worker(this.#file)
    const jobs = createBirpc<Jobs>(
      {},
      { post: (message) => worker.postMessage(message), on: (receive) => worker.on('message', receive), timeout: -1 },
    )
    const thread = { worker, jobs }
    worker.on('error', (error: Error) => this.#stop(thread, error))
    this.#all.add(thread)
    return thread
  }

  #markIdle(thread: Thread): void {
    this.#idle.add(thread)
    thread.idleTimer = setTimeout(() => this.#stop(thread), IDLE_MS)
  }

  #stop(thread: Thread, cause?: Error): void {
    clearTimeout(thread.idleTimer)
    this.#all.delete(thread)
    this.#idle.delete(thread)
    thread.jobs.$close(cause)
    void thread.worker.terminate()
  }
}
