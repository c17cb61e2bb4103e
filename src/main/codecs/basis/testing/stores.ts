// Small stores built on real files and real SQLite.
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { readWhole } from '../../../testing/codec-suite.ts'
import { scratchFolder } from '../../../testing/environment.ts'
import { refsIn, unpack } from '../../../testing/fixtures.ts'
import { basis } from '../index.ts'

const SCHEMA = `
  CREATE TABLE agents (id TEXT PRIMARY KEY, runtime_identifier, name, provider_id, team_dir, config_json,
    teammate_identity_json, status_json, subagents_json, created_at, updated_at);
  CREATE TABLE agent_memory (agent_id TEXT PRIMARY KEY, revision, state_json);
  CREATE TABLE agent_runs (id, agent_id, state, error);
  CREATE TABLE audit_events (id, scope, event_type, payload_json);`

/** The id of a record created `second` seconds after a fixed start time. */
export const idAt = (kind, second) => `${kind}-${(BigInt(1_790_000_000 + second) * 10n ** 9n).toString(16)}-1`

export const entry = (second, parent, type, ...content) => ({
  id: idAt('entry', second),
  parent_id: parent === null ? undefined : idAt('entry', parent),
  kind: { type },
  message: { role: type === 'assistant_turn' ? 'assistant' : 'user', content },
})
export const text = (text) => ({ Text: { text } })
export const prompt = (second, parent, words) => entry(second, parent, 'user_turn', text(words))
export const reply = (second, parent, words) => entry(second, parent, 'assistant_turn', text(words))
export const call = (second, parent, name, input) =>
  entry(second, parent, 'assistant_turn', { ToolUse: { id: `call-${second}`, name, input } })

export function write(path, content) {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, content)
  return path
}

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('')

export function change(path, sql) {
  const database = new DatabaseSync(path)
  database.exec(sql)
  database.close()
}

export function databaseOf(agents, path = join(scratchFolder(), 'runtime.sqlite')) {
  mkdirSync(dirname(path), { recursive: true })
  const database = new DatabaseSync(path)
  database.exec(`PRAGMA synchronous = OFF; ${SCHEMA} BEGIN`)
  const insert = (table, ...values) =>
    database.prepare(`INSERT INTO ${table} VALUES (${values.map(() => '?')})`).run(...values)
  const json = (value) => (value === undefined ? null : JSON.stringify(value))
  for (const [index, agent] of agents.entries()) {
    const { id = idAt('agent', index), runtime = 'basis:/shop', name = 'basis run', items = [] } = agent
    const subagents = (agent.subagents ?? []).map((id) => ({ id }))
    const parsed = [agent.config, agent.teammate, agent.status ?? 'Finished', subagents].map(json)
    insert('agents', id, runtime, name, 'openai', '/team', ...parsed, 1_790_000_000, 1_790_000_999)
    insert('agent_memory', id, 1, json({ transcript: { items }, ...agent.state }))
    for (const [second, state, error = null] of agent.runs ?? []) {
      insert('agent_runs', idAt('run', second), id, state, error)
    }
    for (const [second, type, payload] of agent.audit ?? []) {
      insert('audit_events', idAt('audit', second), id, type, json(payload))
    }
  }
  database.exec('COMMIT')
  database.close()
  return path
}

/** Returns the agent's folder. */
export function agentFolderOf(log, items = log) {
  const folder = join(scratchFolder(), 'agents', idAt('agent', 0))
  write(
    join(folder, 'agent.json'),
    JSON.stringify({ record: { runtime_identifier: 'basis:/shop', status: 'Finished' } }),
  )
  write(join(folder, 'state.json'), JSON.stringify({ transcript: { items: items.map(({ id }) => id) } }))
  write(join(folder, 'transcript.jsonl'), jsonLines(log))
  return folder
}

export async function readAll(path) {
  const all = []
  for (const ref of await refsIn(basis, path)) all.push({ ref, ...(await readWhole(basis, ref)) })
  return all
}

export const readOne = async (path, title = '') =>
  (await readAll(path)).find(({ summary }) => summary.title.startsWith(title))

/** A fresh copy of a recorded store, with the folder of its one CLI workspace. */
export function recorded(name) {
  const root = unpack(name)
  const workspaces = join(root, 'basis', 'workspaces')
  return { root, workspace: join(workspaces, readdirSync(workspaces)[0]) }
}
