// Finds each agent's parent. An agent never records its parent's id, so it is inferred from the whole agent store.
import { basename } from 'node:path'
import { parentsFirst } from '../../history/graph.ts'
import { mapPaced } from '../../io/pacing.ts'
import type { Agent, Backend, ListedAgent } from './records.ts'
import type { TaskLink } from './store/tasks.ts'
import { timeOfId } from './times.ts'

interface Spawn {
  lead: string
  name: string
  time: number
}

interface LeadCandidate {
  agent: Agent
  created: number
}

function creationTimeOf(agent: Agent): number {
  return timeOfId(agent.id) ?? agent.createdAt ?? 0
}

function teamKey(teamDir: string | undefined, name: string | undefined): string {
  return JSON.stringify([teamDir, name])
}

async function spawnsBy(backend: Backend, agentStore: string, leads: readonly ListedAgent[]): Promise<Spawn[]> {
  const entries = await backend.leadsEntries(agentStore, leads)
  return leads.flatMap(({ agent }, index) =>
    (entries[index] ?? []).flatMap(({ calls, time }) =>
      calls
        .filter(({ name }) => name === 'team_spawn')
        .map(({ delegates }) => ({ lead: agent.id, name: delegates ?? '', time: time ?? creationTimeOf(agent) })),
    ),
  )
}

/**
 * Finds a teammate's lead: the last agent that called `team_spawn` with the teammate's name. If that call was compacted
 * away, the lead is the only agent with the lead's name that was active when the teammate was created.
 */
function leadOf(teammate: Agent, candidates: readonly LeadCandidate[], spawns: readonly Spawn[]): string | undefined {
  const created = creationTimeOf(teammate)
  const spawnCalls = spawns.filter(({ name, time }) => name === teammate.name && time <= created)
  const lead = spawnCalls.sort((a, b) => a.time - b.time).at(-1)?.lead
  const active = candidates.filter(
    ({ agent, created: since }) =>
      agent !== teammate && since <= created && (agent.updatedAt ?? 0) >= (teammate.createdAt ?? 0),
  )
  if (active.length === 1 && !active.some(({ agent }) => agent.id === lead)) return active[0]?.agent.id
  return lead ?? spawns.find(({ name }) => name === teammate.name)?.lead
}

async function leadsOf(
  backend: Backend,
  agentStore: string,
  listed: readonly ListedAgent[],
  teammates: readonly Agent[],
): Promise<Map<string, string | undefined>> {
  const byName = Map.groupBy(listed, ({ agent }) => teamKey(agent.teamDir, agent.name))
  const leads = new Map<string, string | undefined>()
  for (const [key, team] of Map.groupBy(teammates, ({ teamDir, teammate }) => teamKey(teamDir, teammate?.lead))) {
    const candidates = byName.get(key) ?? []
    const spawns = await spawnsBy(backend, agentStore, candidates)
    const dated = candidates.map(({ agent }) => ({ agent, created: creationTimeOf(agent) }))
    await mapPaced(team, (teammate) => leads.set(teammate.id, leadOf(teammate, dated, spawns)))
  }
  return leads
}

export async function parentsOf(
  backend: Backend,
  agentStore: string,
  listed: readonly ListedAgent[],
  tasks: readonly TaskLink[],
): Promise<Map<string, string | null>> {
  const agents = listed.map(({ agent }) => agent)
  const bySubagent = new Map(agents.flatMap(({ id, subagents }) => subagents.map((child) => [child, id] as const)))
  // A teammate's subagent inherits the teammate's identity, so an agent that is both counts as a subagent.
  const teammates = agents.filter(({ id, teammate }) => teammate && !bySubagent.has(id))
  const byLead = await leadsOf(backend, agentStore, listed, teammates)
  const agentOfTask = new Map(tasks.map(({ folder, agent }) => [basename(folder), agent]))
  // The parent comes from the task that started the agent, not from a later task that continued it.
  const byTask = new Map(tasks.toReversed().map(({ agent, parent }) => [agent, agentOfTask.get(parent ?? '')]))
  const linked = agents.map(({ id }) => ({
    id,
    parent: bySubagent.get(id) ?? byLead.get(id) ?? byTask.get(id) ?? null,
  }))
  return new Map(parentsFirst(linked, () => {}).map(({ id, parent }) => [id, parent]))
}
