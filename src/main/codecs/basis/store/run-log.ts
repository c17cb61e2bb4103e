// A file store logs the runs of all its agents in one file, which is read once for all of them.
import { basename, dirname, join } from 'node:path'
import type { Problem } from '../../../../shared/model.ts'
import { type Json, str } from '../../../storage/shape.ts'
import type { BasisRef, Run } from '../records.ts'
import { timeOfId, timeOfSeconds } from '../times.ts'
import { FolderCache } from './folder-cache.ts'
import { type Findings, noFindings, readLog } from './lines.ts'

export const RUNS_FILE = 'runs.jsonl'

interface OwnedRun extends Run {
  agent: string
  /** All of the run's lines. `raw` has only the last. */
  lines: string[]
}

interface RunLog {
  byAgent: Map<string, OwnedRun[]>
  /**
   * A damaged line names no agent, so it is reported for the agents of the adjacent lines, or for
   * all if there are none.
   */
  damage: { problem: Problem; agents: string[] }[]
}

const logs = new FolderCache<Promise<RunLog>>()

async function readRunLog(store: string): Promise<RunLog> {
  const runs = new Map<string, OwnedRun>()
  const findings = noFindings()
  const damage: RunLog['damage'] = []
  let previous: string | undefined
  const attributeDamage = (next?: string): void => {
    const agents = [previous, next].filter((agent) => agent !== undefined)
    for (const problem of findings.problems.splice(0)) damage.push({ problem, agents })
    previous = next
  }
  const visit = (record: Json, { line }: { line: number }, file: string): void => {
    const id = str(record.run_id) ?? ''
    const end = timeOfSeconds(record.at)
    const known = runs.get(id)
    // Only a run's first line names its agent.
    const agent = known?.agent ?? str(record.agent_id)
    if (!id || agent === undefined) return
    attributeDamage(agent)
    const start = known?.start ?? timeOfId(id) ?? end ?? 0
    const text = JSON.stringify(record)
    const raw = [{ file, line, text }]
    const lines = [...(known?.lines ?? []), text]
    runs.set(id, { id, agent, start, end, state: str(record.state) ?? '', error: str(record.error), raw, lines })
  }
  await readLog(store, RUNS_FILE, findings, visit)
  attributeDamage()
  return { byAgent: Map.groupBy(runs.values(), ({ agent }) => agent), damage }
}

async function logIn(store: string): Promise<RunLog | undefined> {
  const [reading] = await logs.read(store, [join(store, RUNS_FILE)], () => readRunLog(store))
  return reading
}

export async function runLinesOf(store: string, agents: readonly string[]): Promise<string[]> {
  const log = await logIn(store)
  return agents.flatMap((agent) => log?.byAgent.get(agent) ?? []).flatMap(({ lines }) => lines)
}

export async function readRuns({ agentStore, id }: BasisRef, findings: Findings): Promise<Run[]> {
  if (basename(agentStore) !== 'agents') return []
  const log = await logIn(dirname(agentStore))
  for (const { problem, agents } of log?.damage ?? []) {
    if (agents.length === 0 || agents.includes(id)) findings.problems.push(problem)
  }
  return log?.byAgent.get(id) ?? []
}
