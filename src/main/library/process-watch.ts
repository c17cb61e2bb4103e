// Polls this machine's processes for as long as some history may have one, and remembers the results.
import { isDeepStrictEqual } from 'node:util'
import { isSameProject } from '../../shared/projects.ts'
import type { Summarized } from '../history/history.ts'
import { isNetworkPath, realPathSoFar } from '../io/files.ts'
import type { Host } from '../io/host.ts'
import { bootTime, detailsOf, ProcessTable } from '../io/process-table.ts'
import { localDomain } from '../io/processes.ts'
import { PANE_VARIABLES } from '../io/terminals.ts'
import { readSessionState } from '../recorder/session-state.ts'
import { TOOLS } from '../recorder/tools/index.ts'
import { type AgentProgram, isProgram } from '../recorder/tools/program.ts'
import type { ListedHistory } from './listed-history.ts'
import type { ProcessState } from './liveness.ts'
import { EvidenceReader, type ProcessSnapshot, terminalIn } from './process-evidence.ts'

/** The least time between two polls. A poll reads /proc on Linux, but starts programs elsewhere. */
const pauseOn = (platform: NodeJS.Platform): number =>
  platform === 'linux' ? 900 : platform === 'win32' ? 10_000 : 3000

const programOf = ({ ref }: ListedHistory): AgentProgram | undefined =>
  TOOLS.find(({ source }) => source === ref.source)?.program

interface Watched {
  /** The time of the last record that `found` takes into account. */
  updatedAt: number | null
  found: ProcessState | undefined
  commandSeenAt: number
  /** When the process was first missed. */
  goneAt: number | undefined
}

interface Histories {
  all(): ListedHistory[]
  get(key: string): ListedHistory | undefined
  sessionOf(id: string): string
  /** Summarizes those of the histories that have no summary yet. */
  read(histories: readonly ListedHistory[]): Promise<void>
  announce(histories: readonly ListedHistory[]): void
}

/** The histories that wait for the user by their agent's own record, with the pid in that record. */
type Waiting = readonly { pid: number; history: ListedHistory }[]

export class ProcessWatch {
  readonly #host: Host
  readonly #home: string
  readonly #histories: Histories
  readonly #watched = new WeakMap<ListedHistory, Watched>()
  /** The histories that the next poll checks. One without a process is left out until it is written to again. */
  readonly #due = new Set<ListedHistory>()
  /** The terminals of the processes that agents have recorded themselves, and that wait for the user. */
  readonly #terminals = new WeakMap<ListedHistory, { pid: number; terminal: string | undefined }>()
  #polling: Promise<void> | undefined
  #nextPoll = 0
  #isClosed = false

  constructor(host: Host, home: string, histories: Histories) {
    this.#host = host
    this.#home = home
    this.#histories = histories
  }

  of(history: ListedHistory): ProcessState | undefined {
    const { updatedAt, found } = this.#watched.get(history) ?? {}
    if (!found || !history.summarized?.openEnded) return undefined
    if (updatedAt === history.summarized.summary.updatedAt || found.state === 'possible') return found
    // Until the next poll, new records mean that a wait is over.
    return found.state === 'gone' || found.state === 'idle' ? undefined : { state: 'alive' }
  }

  terminalOf(history: ListedHistory, pid: number | undefined): string | undefined {
    const known = this.#terminals.get(history)
    return known?.pid === pid ? known?.terminal : undefined
  }

  /**
   * Registers new summaries, polls if that is due, and announces what has changed. It waits for the poll only if a
   * status would be wrong without it. A history that was just seen to grow is running anyway.
   */
  async refresh(summarized: readonly ListedHistory[], waiting: Waiting): Promise<void> {
    const bootedAt = bootTime()
    const fresh = summarized.filter((history) => {
      const updatedAt = history.summarized?.summary.updatedAt ?? 0
      const isNew = updatedAt > bootedAt && updatedAt !== this.#watched.get(history)?.updatedAt
      return isNew && history.summarized?.openEnded && !history.copied && programOf(history)
    })
    for (const history of fresh) this.#due.add(history)
    const isUrgent = (): boolean =>
      fresh.some((history) => history.grewAt === null && this.#due.has(history) && !this.#watched.has(history)) ||
      waiting.some(({ pid, history }) => this.#terminals.get(history)?.pid !== pid)
    while (this.#polling && isUrgent()) await this.#polling
    if (isUrgent()) return this.#startPoll(waiting)
    if (this.#due.size > 0 && !this.#polling && performance.now() >= this.#nextPoll) void this.#startPoll(waiting)
  }

  close(): void {
    this.#isClosed = true
  }

  /**
   * For a poll that failed. A history whose process was seen earlier is polled again, or it would count as running for
   * ever. The status of any other follows from the times of its records.
   */
  #dropUnconfirmed(): void {
    for (const history of this.#due) if (!this.#watched.get(history)?.found) this.#due.delete(history)
  }

  #startPoll(waiting: Waiting): Promise<void> {
    this.#polling = this.#poll(waiting)
      .catch(() => this.#dropUnconfirmed())
      .finally(() => {
        this.#polling = undefined
        this.#nextPoll = performance.now() + pauseOn(this.#host.platform)
      })
    return this.#polling
  }

  async #poll(waiting: Waiting): Promise<void> {
    const due = [...this.#due]
    const snapshot = await this.#takeSnapshot(waiting.map(({ pid }) => pid))
    if (this.#isClosed) return
    const located = waiting.filter(({ pid, history }) => this.#terminals.get(history)?.pid !== pid)
    for (const { pid, history } of located)
      this.#terminals.set(history, { pid, terminal: snapshot && terminalIn(snapshot, snapshot.table.get(pid)) })
    if (!snapshot) return this.#dropUnconfirmed()

    // A command such as `show` has summarized only one history, but the process may belong to another in its folder.
    const isRunning = (program?: AgentProgram): boolean =>
      !!program && snapshot.table.all.some((each) => isProgram(program, each))
    const sources = new Set(due.flatMap((history) => (isRunning(programOf(history)) ? history.ref.source : [])))
    if (sources.size > 0)
      await this.#histories.read(
        this.#histories.all().filter(({ ref, summarized }) => !summarized && sources.has(ref.source)),
      )
    this.#histories.announce([
      ...located.map(({ history }) => history),
      ...due.filter((history) => this.#updateState(history, snapshot)),
    ])
  }

  async #takeSnapshot(alsoPids: readonly number[]): Promise<ProcessSnapshot | undefined> {
    const time = Date.now()
    const table = await ProcessTable.read(this.#host)
    if (!table) return undefined
    const programs = TOOLS.flatMap(({ program }) => program ?? [])
    const agents = table.all
      .filter((each) => programs.some((program) => isProgram(program, each)))
      .map(({ pid }) => pid)
    const children = table.all.filter(({ parent }) => agents.includes(parent)).map(({ pid }) => pid)
    const variables = [...PANE_VARIABLES, ...programs.flatMap(({ sessionVariable }) => sessionVariable ?? [])]
    const pids = [...new Set([...agents, ...children, ...alsoPids])]
    return { time, table, details: await detailsOf(this.#host.platform, pids, variables) }
  }

  /** Returns whether the history's state has changed. */
  #updateState(history: ListedHistory, snapshot: ProcessSnapshot): boolean {
    const { summarized, ref, key } = history
    const program = programOf(history)
    if (!summarized?.openEnded || !program || this.#histories.get(key) !== history) {
      this.#due.delete(history)
      this.#watched.delete(history)
      return false
    }
    const { project, updatedAt } = summarized.summary
    // The process that wrote a later record may be younger than the snapshot.
    if ((updatedAt ?? 0) > snapshot.time && (updatedAt ?? 0) <= Date.now()) return false

    const before = this.of(history)
    const earlier = this.#watched.get(history)
    const commandSeenAt = earlier?.commandSeenAt ?? 0
    const session = this.#histories.sessionOf(ref.id)
    const hooked = readSessionState(this.#home, ref.source, ref.id)
    const isElsewhere = hooked?.process && hooked.process.domain !== localDomain()
    // A subagent that was cut off does not run again because its session's process is still open.
    const isAbandoned =
      session !== ref.id && !this.#histories.all().some((each) => each.ref.id === session && each.summarized?.openEnded)
    const evidence = new EvidenceReader(snapshot, {
      summarized,
      program,
      session,
      folder: project && !isNetworkPath(project) && !isAbandoned ? realPathSoFar(project) : null,
      hooked: isElsewhere ? undefined : hooked,
      sessionsSince: (time) => this.#sessionsSince(summarized, time),
      commandSeenAt,
    }).read()

    const hadProcess = !isAbandoned && (earlier?.found?.state === 'alive' || earlier?.found?.state === 'waiting')
    const state = evidence?.state ?? (hadProcess ? 'gone' : undefined)
    const goneAt = state === 'gone' ? (earlier?.goneAt ?? snapshot.time) : undefined
    // Records that appear after the process has ended come from something that cannot be seen from here.
    const isContinued = (updatedAt ?? 0) > (goneAt ?? Infinity)
    const found =
      state && !isContinued ? { state, waitingFor: evidence?.waitingFor, terminal: evidence?.terminal } : undefined
    this.#watched.set(history, {
      updatedAt,
      found,
      goneAt,
      commandSeenAt: evidence?.isRunningCommand ? snapshot.time : commandSeenAt,
    })
    if (!found || state === 'gone' || state === 'idle') this.#due.delete(history)
    return !isDeepStrictEqual(before, found)
  }

  #sessionsSince({ summary: { source, project } }: Summarized, time: number): number {
    const sessions = this.#histories.all().flatMap(({ summarized, copied }) => {
      const other = summarized?.summary
      const counts = other?.source === source && !copied && (other.updatedAt ?? 0) > time
      return counts && isSameProject(other.project, project) ? this.#histories.sessionOf(other.id) : []
    })
    return new Set(sessions).size
  }
}
