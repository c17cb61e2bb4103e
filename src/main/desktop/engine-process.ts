// Runs the engine in a utility process, and starts it again when it dies.
import { join } from 'node:path'
import { type BirpcReturn, createBirpc } from 'birpc'
import { app, type UtilityProcess, utilityProcess } from 'electron'
import type { Emit } from '../../shared/ipc.ts'
import type { Service } from '../engine/service/service.ts'

/** An engine that crashes this often is not restarted, because something in a store would only crash it again. */
const CRASH_LIMIT = { count: 5, withinMs: 60_000 }
const V8_FLAGS = [
  // V8 would keep the heap of a worker thread that has ended, which can be hundreds of megabytes, for a minute or more.
  '--no-memory-pool-share-memory-on-teardown',
  // Starting from a small heap, V8 would collect garbage in full several times while a large history is read.
  '--initial-old-space-size=128',
]
const STOPPED = 'Backtrail’s background process stopped.'

type Remote = BirpcReturn<Service, { emit: Emit }>

export class EngineProcess {
  readonly #emit: Emit
  #child: UtilityProcess | null = null
  #remote: Remote | null = null
  #crashTimes: number[] = []

  constructor(emit: Emit) {
    this.#emit = emit
  }

  get calls(): Service {
    if (!this.#remote) throw new Error(STOPPED)
    return this.#remote
  }

  start(): void {
    const child = utilityProcess.fork(join(import.meta.dirname, 'engine.js'), [], {
      serviceName: 'Backtrail engine',
      execArgv: [`--js-flags=${V8_FLAGS.join(' ')}`],
      env: { ...process.env, NODE_NO_WARNINGS: '1', NODE_COMPILE_CACHE: join(app.getPath('userData'), 'Engine Cache') },
    })
    this.#child = child
    this.#remote = createBirpc<Service, { emit: Emit }>(
      { emit: this.#emit },
      { post: (message) => child.postMessage(message), on: (receive) => child.on('message', receive), timeout: -1 },
    )
    child.once('exit', () => {
      if (this.#child === child) this.#restart()
    })
  }

  stop(): void {
    const child = this.#child
    this.#child = null
    child?.kill()
  }

  #restart(): void {
    this.#remote?.$close(new Error(STOPPED))
    this.#remote = null
    this.#crashTimes = [...this.#crashTimes, Date.now()].filter((time) => Date.now() - time < CRASH_LIMIT.withinMs)
    if (this.#crashTimes.length >= CRASH_LIMIT.count) {
      this.#emit('engine', 'given-up')
      return
    }
    this.start()
    this.#emit('engine', 'restarted')
  }
}
