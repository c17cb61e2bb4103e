// What the hooks last heard of each session: which process runs it, and whether it works, waits or has ended. The
// library reads this to tell a quiet session from a dead one. It is a cache, with one small file for each session.
import fs from 'node:fs'
import { join } from 'node:path'
import { DAY_MS } from '../../shared/format.ts'
import { firstBytes, lstatOf, namesIn, sha256 } from '../io/files.ts'
import type { Host } from '../io/host.ts'
import { exists, localDomain } from '../io/processes.ts'
import { parseJson } from '../storage/json.ts'
import { num, obj, str } from '../storage/shape.ts'
import { writeAtomically } from '../vault/disk.ts'
import { type AgentProgram, isProgram } from './tools/program.ts'

export const APPROVAL = 'approval'
export const INPUT = 'input needed'

const STATES = ['busy', 'waiting', 'idle', 'ended'] as const
const KEPT_MS = 30 * DAY_MS
const MOST_BYTES = 4096

/** What one hook says of its session. */
export interface StateChange {
  session: string
  state: (typeof STATES)[number]
  waitingFor?: string
  /** Another hook will say when this wait is over. Codex and Gemini CLI have no such hook. */
  reportsAnswer?: boolean
  /** A turn begins, possibly in another process than the last one did. */
  isPrompt?: boolean
}

export interface SessionState extends Pick<StateChange, 'state' | 'waitingFor' | 'reportsAnswer'> {
  time: number
  /** The agent's process, if the hook could identify it. `domain` says where the pid is valid. */
  process?: { pid: number; start: string; domain: string }
}

const statesFolder = (home: string): string => join(home, 'session-states')
const stateFile = (home: string, source: string, session: string): string =>
  join(statesFolder(home), `${source}.${sha256(session).slice(0, 32)}.json`)

/** Returns undefined if the file is missing or damaged. */
export function readSessionState(home: string, source: string, session: string): SessionState | undefined {
  const stored = obj(parseJson(firstBytes(stateFile(home, source, session), MOST_BYTES)).value)
  const state = STATES.find((known) => known === stored.state)
  const time = num(stored.time)
  if (!state || time === undefined) return undefined
  const { pid, start, domain } = obj(stored.process)
  return {
    state,
    time,
    waitingFor: str(stored.waitingFor),
    reportsAnswer: stored.reportsAnswer === true,
    process: typeof pid === 'number' ? { pid, start: String(start), domain: String(domain) } : undefined,
  }
}

/** The nearest ancestor of this hook that is the agent. A shell or a wrapper in between may end with the hook. */
async function findAgent(host: Host, program: AgentProgram): Promise<SessionState['process']> {
  const table = await (await import('../io/process-table.ts')).ProcessTable.read(host)
  const own = table?.get(process.pid)
  const agent = own && table?.ancestorsOf(own).find((ancestor) => isProgram(program, ancestor))
  return agent && { pid: agent.pid, start: agent.start, domain: localDomain() }
}

/** Listing the processes takes about a second on Windows, so there it is not repeated at every prompt. */
function mustFindAgent(platform: NodeJS.Platform, change: StateChange, earlier: SessionState | undefined): boolean {
  if (change.state === 'ended' || change.state === 'idle') return false
  if (!earlier || earlier.state === 'ended') return true
  if (platform !== 'win32') return change.isPrompt === true
  return earlier.process !== undefined && !exists(earlier.process.pid)
}

function removeOldStates(home: string): void {
  for (const name of namesIn(statesFolder(home))) {
    const path = join(statesFolder(home), name)
    if (Date.now() - (lstatOf(path)?.mtimeMs ?? Date.now()) > KEPT_MS) fs.rmSync(path, { force: true })
  }
}

export async function noteSessionState(
  host: Host,
  home: string,
  source: string,
  program: AgentProgram,
  change: StateChange,
): Promise<void> {
  const { session, state, waitingFor, reportsAnswer } = change
  // The hook's start is closer to the event than the present is, on a loaded machine by seconds.
  const time = Math.round(performance.timeOrigin)
  const earlier = readSessionState(home, source, session)
  const agent = mustFindAgent(host.platform, change, earlier) ? await findAgent(host, program) : earlier?.process
  const stored: SessionState = { state, time, waitingFor, reportsAnswer, process: agent }
  writeAtomically(stateFile(home, source, session), JSON.stringify(stored), false)
  if (!earlier) removeOldStates(home)
}
