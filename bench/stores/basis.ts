import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'

const SCHEMA = `
  CREATE TABLE agents (id TEXT PRIMARY KEY, runtime_identifier, name, model, status_json, created_at, updated_at);
  CREATE TABLE agent_memory (agent_id TEXT PRIMARY KEY, revision, state_json);
  CREATE TABLE agent_runs (id TEXT PRIMARY KEY, agent_id, state, error, created_at, updated_at)`
const FIRST_SECOND = 1_780_000_000

/** An id holds the time when its record was made. */
const idAt = (kind: string, second: number): string => `${kind}-${(BigInt(second) * 10n ** 9n).toString(16)}-1`

function transcriptOf(agent: number, start: number, entries: number): unknown[] {
  return Array.from({ length: entries }, (_, index) => {
    const role = index % 2 === 0 ? 'user' : 'assistant'
    const text = `Agent ${agent + 1}, entry ${index + 1}. ${'The cart total ignores the quantity. '.repeat(20)}`
    return {
      id: idAt('entry', start + index),
      parent_id: index > 0 ? idAt('entry', start + index - 1) : undefined,
      kind: { type: `${role}_turn` },
      message: { role, content: [{ Text: { text } }] },
    }
  })
}

export function writeManyAgents(folder: string, agents: number, entries: number): void {
  const database = new DatabaseSync(join(folder, 'runtime.sqlite'))
  database.exec(`${SCHEMA}; BEGIN`)
  const addAgent = database.prepare(`INSERT INTO agents VALUES (?, ?, 'basis run', 'gpt-5', '"Finished"', ?, ?)`)
  const addMemory = database.prepare('INSERT INTO agent_memory VALUES (?, 1, ?)')
  const addRun = database.prepare("INSERT INTO agent_runs VALUES (?, ?, 'finished', NULL, ?, ?)")
  for (let agent = 0; agent < agents; agent++) {
    const start = FIRST_SECOND + agent * 600
    const id = idAt('agent', start)
    addAgent.run(id, `basis:/home/dev/project-${agent % 20}`, start, start + entries)
    addMemory.run(id, JSON.stringify({ transcript: { items: transcriptOf(agent, start, entries) } }))
    addRun.run(idAt('run', start), id, start, start + entries)
  }
  database.exec('COMMIT')
  database.close()
}
