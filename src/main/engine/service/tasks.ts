import type { Emit } from '../../../shared/ipc.ts'
import type { Task } from '../../../shared/library.ts'
import { throttle } from '../../io/throttle.ts'

const REPORT_EVERY_MS = 100

export type Report = (label: string, fraction: number | null) => void

/** Long work that the window shows progress for, and can cancel. */
export class Tasks {
  readonly #emit: Emit
  readonly #running = new Set<{ task: Task; controller: AbortController }>()

  constructor(emit: Emit) {
    this.#emit = emit
  }

  async run<T>(task: Task, work: (report: Report, signal: AbortSignal) => Promise<T>): Promise<T> {
    const running = { task, controller: new AbortController() }
    let hasReported = false
    const report: Report = throttle(REPORT_EVERY_MS, (label, fraction) => {
      hasReported = true
      this.#emit('progress', { task, progress: { label, fraction } })
    })
    this.#running.add(running)
    try {
      return await work(report, running.controller.signal)
    } finally {
      this.#running.delete(running)
      if (hasReported) this.#emit('progress', { task, progress: null })
    }
  }

  cancel(task: Task): void {
    for (const running of this.#running) if (running.task === task) running.controller.abort()
  }
}
