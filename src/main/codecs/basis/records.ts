// The types that every backend (folders, database or single log) reads into.
import type { Problem, RawRecord } from '../../../shared/model.ts'
import type { HistoryRef } from '../../history/history.ts'
import { arr, type Json, obj, str } from '../../storage/shape.ts'
import type { TranscriptEntry } from './entries.ts'
import type { EntryLog } from './store/lines.ts'
import { timeOfSeconds } from './times.ts'

export const SOURCE = 'basis'

export interface BasisRef extends HistoryRef {
  /** The database, or the folder of agents, that holds the agent. */
  agentStore: string
  parent: string | null
  /** `teammate` is the name that the child was spawned under, if it is a teammate. */
  children: { id: string; teammate: string | null }[]
  /** The folders of the CLI tasks that ran the agent, oldest first. */
  tasks: string[]
  /** Whether a process is running the agent. Null if no lock file shows it. */
  driven: boolean | null
}

export interface Agent {
  id: string
  project: string | null
  runtime: string | undefined
  name: string | undefined
  model: string | undefined
  provider: string | undefined
  baseDir: string | undefined
  teamDir: string | undefined
  teammate: { role: string | undefined; lead: string | undefined } | null
  /** Undefined when the record could not be read. */
  status: unknown
  subagents: string[]
  createdAt: number | null
  updatedAt: number | null
}

/** The agent's saved memory, without its transcript entries. */
interface Memory {
  /** True if a run was in progress when the memory was last written. */
  running: boolean
  pendingTurn: Json
  /** The prompt of a run that was rolled back. */
  lostPrompt: Json | null
}

export interface Run {
  id: string
  start: number
  end: number | null
  state: string
  error: string | undefined
  raw: RawRecord[]
}

export interface AuditEvent {
  id: string
  type: string
  time: number
  payload: Json
  raw: RawRecord
}

/** A task can fail although its agent records no failure. */
export interface TaskFailure {
  error: string
  /** The limit that ended the task, such as `deadline` or `token_budget`. */
  bound: string | undefined
}

/** The part of a conversation that is needed to list it in the library. */
export interface AgentOverview {
  agent: Agent
  /** Null if the memory could not be read. */
  memory: Memory | null
  hasEntries: boolean
  firstPrompt: string | undefined
  /** The failure of the last task that ran the agent. */
  taskFailure?: TaskFailure
}

export interface Transcript {
  active: TranscriptEntry[]
  archive: TranscriptEntry[]
  /** Entries that the memory no longer lists, each list in the order written. */
  logs: TranscriptEntry[][]
}

/** Rows that only a database keeps. */
export interface Coordination {
  jobs: Json[]
  taskList: Json[]
  members: Json[]
  mail: Json[]
}

export interface Conversation extends AgentOverview {
  transcript: Transcript
  /** Set if the entries come from a log file. It lets the next read start where this one ended. */
  log?: EntryLog
  runs: Run[]
  audit: AuditEvent[]
  coordination?: Coordination
  raw: RawRecord[]
  problems: Problem[]
  notices: string[]
}

/** One agent in a listing. `version` changes whenever the agent does. */
export interface ListedAgent {
  agent: Agent
  path: string
  version(): string
  /** Whether `agent` is out of date. Only defined by a backend whose stamp would not change in that case. */
  isStale?(): boolean
}

/** Reads one kind of agent store. */
export interface Backend {
  /** Changes when an agent is added or removed. */
  stamp(agentStore: string): string
  list(agentStore: string): Promise<ListedAgent[]>
  /** Returns each agent's entries. A backend may skip those of an agent that never called `team_spawn`. */
  leadsEntries(agentStore: string, leads: readonly ListedAgent[]): Promise<TranscriptEntry[][]>
  readOverview(ref: BasisRef): Promise<AgentOverview>
  read(ref: BasisRef, signal?: AbortSignal, earlier?: EntryLog): Promise<Conversation>
}

function projectOf(runtime: string | undefined): string | null {
  return runtime === 'basis:runtime' ? null : (/^basis:(.+)$/s.exec(runtime ?? '')?.[1] ?? null)
}

/** `record` has the fields of the record in `agent.json`, plus `created_at` and `updated_at`. */
export function agentOf(id: string, record: Json): Agent {
  const config = obj(record.config)
  const identity = obj(record.teammate_identity)
  const runtime = str(record.runtime_identifier)
  return {
    id,
    project: projectOf(runtime),
    runtime,
    name: str(record.name),
    model: str(record.model),
    provider: str(record.provider_id),
    baseDir: str(obj(config.workspace).base_dir),
    teamDir: str(record.team_dir) ?? str(obj(config.team).team_dir),
    teammate: record.teammate_identity ? { role: str(identity.role), lead: str(identity.lead) } : null,
    status: record.status,
    subagents: arr(record.subagents).flatMap((subagent) => str(obj(subagent).id) ?? []),
    createdAt: timeOfSeconds(record.created_at),
    updatedAt: timeOfSeconds(record.updated_at),
  }
}

export function memoryOf(state: Json): Memory {
  const running = Boolean(state.run)
  const lostPrompt = !running && state.resumable_user_message ? obj(state.resumable_user_message) : null
  return { running, pendingTurn: obj(state.pending_turn), lostPrompt }
}
