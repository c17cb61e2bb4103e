// A few worker threads, started on demand and stopped when idle.
import { availableParallelism } from 'node:os'
import { Worker } from 'node:worker_threads'
import { type BirpcReturn, createBirpc } from 'birpc'
import type { Jobs } from './jobs.ts'

const MOST_WORKERS = 4
const IDLE_MS = 5000

interface Thread {
  worker: Worker
  jobs: BirpcReturn<Jobs>
  retirement?: NodeJS.Timeout
}

export class Workers {
  readonly size = Math.min(MOST_WORKERS, Math.max(2, availableParallelism()))
  readonly #file: string
  readonly #idle = new Set<Thread>()
  readonly #all = new Set<Thread>()

  /** `file` is the built worker.ts. */
  constructor(file: string) {
    this.#file = file
  }

  /** Lends a thread for as long as `use` runs. */
  async borrow<T>(use: (jobs: Jobs) => Promise<T>): Promise<T> {
    const [thread = this.#start()] = this.#idle
    this.#idle.delete(thread)
    clearTimeout(thread.retirement)
    try {
      return await use(thread.jobs)
    } finally {
      if (this.#all.has(thread)) {
        this.#idle.add(thread)
        thread.retirement = setTimeout(() => this.#stop(thread), IDLE_MS)
      }
    }
  }

  /** Takes `batches` in order, on every core, until they run out or `signal` aborts. */
  async each<T>(
    batches: readonly T[],
    run: (jobs: Jobs, batch: T) => Promise<void>,
    signal?: AbortSignal,
  ): Promise<void> {
    let next = 0
    const drain = async (jobs: Jobs): Promise<void> => {
      while (next < batches.length && !signal?.aborted) await run(jobs, batches[next++] as T)
    }
    await Promise.all(Array.from({ length: Math.min(this.size, batches.length) }, () => this.borrow(drain)))
  }

  close(): void {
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

  #stop(thread: Thread, cause?: Error): void {
    clearTimeout(thread.retirement)
    this.#all.delete(thread)
    this.#idle.delete(thread)
    thread.jobs.$close(cause)
    void thread.worker.terminate()
  }
}
