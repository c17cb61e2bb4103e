// The store of basis 0.2 to 0.4: one database for many agents.

import { Refusal } from '../../../../shared/errors.ts'
import type { Problem, RawRecord } from '../../../../shared/model.ts'
import { sha256, statOf } from '../../../io/files.ts'
import { mapPaced, pacer } from '../../../io/pacing.ts'
import { parseJson } from '../../../storage/json.ts'
import { arr, isObject, type Json, obj } from '../../../storage/shape.ts'
import { databaseStamp } from '../../../storage/sqlite/private-copy.ts'
import { inMemoryEntry, type TranscriptEntry } from '../entries.ts'
import {
  type Agent,
  type AgentOverview,
  type AuditEvent,
  agentOf,
  type Backend,
  type BasisRef,
  type Conversation,
  type Coordination,
  type ListedAgent,
  memoryOf,
  type Run,
} from '../records.ts'
import { timeOfId, timeOfSeconds } from '../times.ts'
import { readSavedTranscripts } from './saved-transcripts.ts'
import { type BasisTables, databases } from './tables.ts'

const PENDING_DELIVERY = '0'

const listings = new WeakMap<BasisTables, Promise<ListedAgent[]>>()

/** Reads one agent's rows, and collects the problems found in them. */
class AgentRows {
  readonly problems: Problem[] = []
  readonly #tables: BasisTables
  readonly #file: string
  readonly #id: string

  constructor(tables: BasisTables, file: string, id: string) {
    this.#tables = tables
    this.#file = file
    this.#id = id
  }

  report(message: string): void {
    this.problems.push({ file: this.#file, line: null, message })
  }

  #parse(text: string | null | undefined, what: string): unknown {
    if (text === null || text === undefined) return undefined
    const { value, error } = parseJson(text)
    if (error !== undefined) this.report(`${what} is ${error}.`)
    return value
  }

  #raw(row: Json): RawRecord {
    return { file: this.#file, line: null, text: JSON.stringify(row) }
  }

  record(): RawRecord[] {
    return this.#tables.rows('agents', this.#id).map((row) => this.#raw(row))
  }

  agent(): Agent {
    const [row] = this.#tables.rows('agents', this.#id)
    const parsed = (['config', 'teammate_identity', 'status', 'subagents'] as const).map((name) => [
      name,
      this.#parse(row?.[`${name}_json`], `The ${name}_json of ${this.#id}`),
    ])
    return agentOf(this.#id, { ...row, ...Object.fromEntries(parsed) })
  }

  version(): string {
    const tables = this.#tables
    const id = this.#id
    const parts = [
      tables.rows('agents', id, ['runtime_identifier', 'status_json', 'subagents_json', 'updated_at']),
      tables.rows('agent_memory', id, ['revision']),
      tables.size('agent_memory', id, 'state_json'),
      tables.rows('agent_runs', id, ['state']),
      tables.count('audit_events', id),
      tables.size('background_jobs', id, 'payload_json'),
    ]
    return sha256(JSON.stringify(parts)).slice(0, 16)
  }

  stateText(): string | undefined {
    return this.#tables.rows('agent_memory', this.#id)[0]?.state_json ?? undefined
  }

  state(text = this.stateText()): Json | null {
    const state = this.#parse(text, `The memory of ${this.#id}`)
    if (isObject(state)) return state
    if (text === undefined) this.report(`The memory of ${this.#id} is missing, unreadable or over the size limit.`)
    else if (state !== undefined) this.report(`The memory of ${this.#id} is not a JSON object.`)
    return null
  }

  runs(): Run[] {
    return this.#tables.rows('agent_runs', this.#id).map((row, index) => ({
      id: row.id ?? `run-${index + 1}`,
      start: timeOfId(row.id ?? '') ?? timeOfSeconds(row.created_at) ?? 0,
      end: timeOfSeconds(row.updated_at),
      state: row.state ?? '',
      error: row.error ?? undefined,
      raw: [this.#raw(row)],
    }))
  }

  audit(): AuditEvent[] {
    return this.#tables.rows('audit_events', this.#id).map((row, index) => ({
      id: row.id ?? `audit-${index + 1}`,
      type: row.event_type ?? '',
      time: timeOfId(row.id ?? '') ?? timeOfSeconds(row.created_at) ?? 0,
      payload: obj(this.#parse(row.payload_json, `The audit event ${row.id}`)),
      raw: this.#raw(row),
    }))
  }

  coordination(): Coordination {
    const tables = this.#tables
    const [row] = tables.rows('agents', this.#id, ['team_dir', 'tasks_namespace'])
    const team = row?.team_dir ?? ''
    // Many agents share tasks and teams, so a damaged row of those is shown raw and is not reported as a problem.
    const shared = (text: string | null): Json => obj(parseJson(text ?? '').value ?? { unreadable: text })
    return {
      jobs: tables
        .rows('background_jobs', this.#id)
        .map((job) => obj(this.#parse(job.payload_json, 'A background job'))),
      taskList: tables.rows('tasks', row?.tasks_namespace ?? '').map((task) => shared(task.payload_json)),
      members: tables.rows('team_members', team).map((member) => shared(member.summary_json)),
      mail: tables.rows('team_inbox', team).map((mail) => ({
        ...shared(mail.payload_json),
        to: mail.recipient,
        unread: mail.delivery_state === PENDING_DELIVERY,
      })),
    }
  }
}

function listsIn(state: Json | null): { items: readonly unknown[]; archive: readonly unknown[] } {
  const transcript = state?.transcript
  return { items: arr(obj(transcript).items ?? transcript), archive: arr(obj(transcript).archive) }
}

function overviewOf(agent: Agent, state: Json | null): AgentOverview {
  const { items, archive } = listsIn(state)
  const entries = [items, archive]
    .values()
    .flatMap((list) => list.values().map((item) => inMemoryEntry(obj(item), '', null)))
  const firstPrompt = entries.find(({ type }) => type === 'user_turn')?.preview
  return { agent, memory: state && memoryOf(state), hasEntries: items.length + archive.length > 0, firstPrompt }
}

async function entriesIn(
  list: readonly unknown[],
  name: string,
  file: string,
  rows: AgentRows,
): Promise<TranscriptEntry[]> {
  const entries: TranscriptEntry[] = []
  const pace = pacer()
  for (const [index, value] of list.entries()) {
    if (isObject(value)) entries.push(inMemoryEntry(value, `${name}-${index + 1}`, file))
    else rows.report(`Entry ${index + 1} of the transcript is not a JSON object.`)
    await pace()
  }
  return entries
}

async function listAgents(tables: BasisTables, path: string): Promise<ListedAgent[]> {
  const ids = tables.keys('agents')
  const damage = tables.damage.get('agents')
  if (ids.length === 0 && damage) throw new Refusal(`Cannot read the agents in ${path}: ${damage}.`)
  if (!tables.has('agents') && !tables.isBlank) throw new Refusal(`${path} has no table of agents.`)
  // If an agent's row is lost, its memory row still holds the conversation.
  const all = damage ? new Set([...ids, ...tables.keys('agent_memory')]) : ids
  return mapPaced(all, (id) => {
    const rows = new AgentRows(tables, path, id)
    const version = rows.version()
    return { agent: rows.agent(), path, version: () => version }
  })
}

function listOnce(tables: BasisTables, path: string): Promise<ListedAgent[]> {
  const listing = listings.get(tables) ?? listAgents(tables, path)
  listings.set(tables, listing)
  return listing
}

async function read({ agentStore, id }: BasisRef, signal?: AbortSignal): Promise<Conversation> {
  const { rows, agent, state, ...rest } = await databases.withTables(agentStore, (tables) => {
    const rows = new AgentRows(tables, agentStore, id)
    const found = { agent: rows.agent(), state: rows.state(), runs: rows.runs(), audit: rows.audit() }
    const more = { coordination: rows.coordination(), raw: rows.record() }
    for (const [table, cause] of tables.damage) {
      // An agent has only one memory row, and `state()` has already reported its loss.
      if (table !== 'agent_memory') rows.report(`Part of the table ${table} cannot be read: ${cause}.`)
    }
    const badRow = tables.badRows.get(id)
    if (badRow) rows.report(badRow)
    return { rows, ...found, ...more }
  })
  const lists = listsIn(state)
  const active = await entriesIn(lists.items, 'item', agentStore, rows)
  const archive = await entriesIn(lists.archive, 'archived', agentStore, rows)
  const findings = { problems: rows.problems, notices: [] }
  const logs = await readSavedTranscripts(agentStore, rest.audit, [...active, ...archive], findings, signal)
  return { ...overviewOf(agent, state), transcript: { active, archive, logs }, ...rest, ...findings }
}

export const sqliteBackend: Backend = {
  stamp: databaseStamp,
  list: async (agentStore) =>
    statOf(agentStore) ? databases.withTables(agentStore, (tables) => listOnce(tables, agentStore)) : [],

  leadsEntries: (agentStore, leads) =>
    databases.withTables(agentStore, (tables) =>
      mapPaced(leads, ({ agent }) => {
        const rows = new AgentRows(tables, agentStore, agent.id)
        const text = rows.stateText()
        const { items, archive } = listsIn(text?.includes('"team_spawn"') ? rows.state(text) : null)
        return [...items, ...archive].map((item) => inMemoryEntry(obj(item), '', null))
      }),
    ),

  readOverview({ agentStore, id, stamp }) {
    const readOverview = (tables: BasisTables): AgentOverview => {
      const rows = new AgentRows(tables, agentStore, id)
      return overviewOf(rows.agent(), rows.state())
    }
    // Reuses an outdated copy of the database if this agent is current in it. Otherwise one busy agent would force a
    // new copy for every other agent.
    return databases.withTables(agentStore, readOverview, (tables) =>
      stamp.startsWith(new AgentRows(tables, agentStore, id).version()),
    )
  },

  read,
}
