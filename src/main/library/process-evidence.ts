// Decides, from one listing of the running processes, what became of a history whose records stop mid-turn. It serves the
// agents that keep no record of their own processes. The evidence, from the strongest:
//
//   1. A process has the session's file open.
//   2. The recorder's hook named the session's process.
//   3. The agent runs in the history's folder, and has run since before the history's last record.
import { isSameProject } from '../../shared/projects.ts'
import type { Summarized } from '../history/history.ts'
import type { ProcessDetails, ProcessTable, RunningProcess } from '../io/process-table.ts'
import { terminalOf } from '../io/terminals.ts'
import { APPROVAL, type SessionState } from '../recorder/session-state.ts'
import { type AgentProgram, isProgram } from '../recorder/tools/program.ts'
import type { ProcessState } from './liveness.ts'

/** macOS gives start times in whole seconds. */
const CLOCK_SLACK_MS = 1000
/** An agent may still write for this long after its hook has said that the session is over. */
const FINAL_WRITE_MS = 5000
/** Within this time, a command that needs no approval starts, and one that has ended gets its result recorded. */
const START_MS = 3000

export interface ProcessSnapshot {
  time: number
  table: ProcessTable
  /** For the agents' processes and their children. */
  details: ReadonlyMap<number, ProcessDetails>
}

export interface WatchedSession {
  summarized: Summarized
  program: AgentProgram
  /** The id of the history's root ancestor. A subagent runs in that session's process. */
  session: string
  /** The session's folder, with links resolved. */
  folder: string | null
  /** What the recorder's hooks last reported of the session. */
  hooked: SessionState | undefined
  /** How many sessions of this agent in this folder, this one included, have a record later than `time`. */
  sessionsSince(time: number): number
  /** When a command of the open call was last seen running. */
  commandSeenAt: number
}

export interface Evidence extends ProcessState {
  isRunningCommand?: boolean
}

/**
 * The time of the conversation's last record. Bookkeeping records do not count, since a process that resumes a killed
 * session may write some without continuing the turn.
 */
const writtenAtOf = ({ summary, latest }: Summarized): number => latest?.time ?? summary.updatedAt ?? 0

export class EvidenceReader {
  readonly #snapshot: ProcessSnapshot
  readonly #session: WatchedSession
  /** The agent's processes that could have written the history's last record. */
  readonly #agents: RunningProcess[]

  constructor(snapshot: ProcessSnapshot, session: WatchedSession) {
    this.#snapshot = snapshot
    this.#session = session
    const writtenAt = writtenAtOf(session.summarized)
    this.#agents = snapshot.table.all.filter(
      (each) => each.startedAt <= writtenAt + CLOCK_SLACK_MS && isProgram(session.program, each),
    )
  }

  /** Returns undefined if nothing is known, as for an agent in a container or on another machine. */
  read(): Evidence | undefined {
    const { hooked, summarized } = this.#session
    const writtenAt = writtenAtOf(summarized)
    // A queued prompt starts the next turn at once, so any later record outdates the end of a turn.
    if (hooked?.state === 'idle' && writtenAt <= hooked.time) return { state: 'idle' }
    if (hooked?.state === 'ended' && writtenAt <= hooked.time + FINAL_WRITE_MS) return { state: 'gone' }

    const owner = this.#agents.find((each) => this.#owns(each))
    if (owner) return this.#stateIn([owner])

    // If the hook's process has ended, only one that started later can have continued the session.
    const earliest = hooked?.process ? hooked.time : Number.NEGATIVE_INFINITY
    const candidates = this.#outermost(this.#agents.filter((each) => each.startedAt > earliest && this.#mayOwn(each)))
    if (candidates.length === 0) return hooked?.process ? { state: 'gone' } : undefined
    if (this.#isOneOf(candidates)) return this.#stateIn(candidates)
    if (!this.#isWaitingByHook()) return { state: 'possible' }
    const { state, waitingFor, isRunningCommand } = this.#stateIn(candidates)
    return { state: state === 'waiting' ? state : 'possible', waitingFor, isRunningCommand }
  }

  /** The sessions whose files the process has open. Undefined if that says nothing for this agent, or on this system. */
  #sessionsOpenIn({ pid }: RunningProcess): (string | undefined)[] | undefined {
    const { sessionOfOpenFile } = this.#session.program
    return sessionOfOpenFile && this.#snapshot.details.get(pid)?.openFiles?.map(sessionOfOpenFile)
  }

  #owns(agent: RunningProcess): boolean {
    const { hooked, summarized } = this.#session
    const isNamedByHook = agent.pid === hooked?.process?.pid && agent.start === hooked.process.start
    return this.#sessionsOpenIn(agent)?.includes(summarized.summary.id) ?? isNamedByHook
  }

  #isInFolder({ pid }: RunningProcess): boolean {
    const cwd = this.#snapshot.details.get(pid)?.cwd
    return cwd !== undefined && isSameProject(cwd, this.#session.folder)
  }

  #isServer({ command }: RunningProcess): boolean {
    return this.#session.program.server?.test(command) ?? false
  }

  /** Whether nothing rules out that the process runs the session. */
  #mayOwn(agent: RunningProcess): boolean {
    if (this.#sessionsOpenIn(agent)) return false
    const details = this.#snapshot.details.get(agent.pid)
    if (!details) return true
    // The system hides the folder of another user's process.
    return this.#isInFolder(agent) || (this.#isServer(agent) && details.cwd !== undefined)
  }

  /** An agent is often two processes: a launcher and the program that it starts. */
  #outermost(agents: readonly RunningProcess[]): RunningProcess[] {
    return agents.filter(({ parent }) => !agents.some(({ pid }) => pid === parent))
  }

  /**
   * Whether the session must belong to one of these processes. If more sessions were written than there are processes,
   * either a process has changed sessions or another one has been killed, and nothing says which.
   */
  #isOneOf(agents: readonly RunningProcess[]): boolean {
    const since = Math.min(...agents.map(({ startedAt }) => startedAt))
    return agents.every((each) => this.#isInFolder(each)) && this.#session.sessionsSince(since) <= agents.length
  }

  /** Whether one of the agents has a child process that started at `time` or later, and may be the session's. */
  #hasCommandSince(agents: readonly RunningProcess[], time: number): boolean {
    const { program, summarized, session } = this.#session
    const { table, details } = this.#snapshot
    const own = new Set(agents.map(({ pid }) => pid))
    for (const { pid, parent } of this.#agents) if (own.has(parent)) own.add(pid)
    return table.all.some((child) => {
      if (!own.has(child.parent) || program.helper?.test(child.name)) return false
      if (program.sandbox?.test(child.command)) return true
      const runFor = details.get(child.pid)?.variables[program.sessionVariable ?? ''] ?? session
      return child.startedAt >= time - CLOCK_SLACK_MS && (runFor === session || runFor === summarized.summary.id)
    })
  }

  /** Whether a hook reported a wait, and the history has not moved on since. */
  #isWaitingByHook(): boolean {
    const { hooked, summarized } = this.#session
    const { summary, latest } = summarized
    if (hooked?.state !== 'waiting' || latest?.approval === 'never') return false
    return hooked.reportsAnswer || (latest?.calledAt ?? summary.updatedAt ?? 0) <= hooked.time
  }

  /** The state of a session that one of `agents` runs. */
  #stateIn(agents: readonly RunningProcess[]): Evidence {
    const { hooked, summarized, program, commandSeenAt } = this.#session
    const { latest } = summarized
    const alive: Evidence = { state: 'alive', terminal: this.#terminalOf(agents) }
    const reported = this.#isWaitingByHook() ? hooked : undefined
    const waiting: Evidence = { ...alive, state: 'waiting', waitingFor: reported?.waitingFor ?? APPROVAL }
    if (reported?.reportsAnswer) return waiting

    // The agents record neither that they ask for approval, nor the answer. But a command that has been called and has
    // no process has not begun.
    const since =
      reported?.time ?? (program.asksApproval && latest?.approval === 'possible' ? latest.calledAt : undefined)
    if (since === undefined) return alive
    if (this.#hasCommandSince(agents, since)) return { ...alive, isRunningCommand: true }
    return this.#snapshot.time - Math.max(since, commandSeenAt) >= START_MS ? waiting : alive
  }

  /** A server has the terminal of whichever client started it, so the session's own client is found by its folder. */
  #terminalOf(agents: readonly RunningProcess[]): string | undefined {
    if (!agents.some((each) => this.#isServer(each)))
      return agents.length === 1 ? terminalIn(this.#snapshot, agents[0]) : undefined
    const clients = this.#outermost(
      this.#agents.filter((each) => each.tty && !this.#isServer(each) && this.#isInFolder(each)),
    )
    return clients.length === 1 && this.#isOneOf(clients) ? terminalIn(this.#snapshot, clients[0]) : undefined
  }
}

export function terminalIn({ table, details }: ProcessSnapshot, agent: RunningProcess | undefined): string | undefined {
  return agent && terminalOf(agent, table.ancestorsOf(agent), details.get(agent.pid)?.variables)
}
