// The store of basis 0.7 and later: a folder for each agent.
import { basename, dirname, join } from 'node:path'
import { Refusal } from '../../../../shared/errors.ts'
import type { RawRecord } from '../../../../shared/model.ts'
import { confined, lstatOf, namesIn, stampOf, statOf } from '../../../io/files.ts'
import { chunksOf, linesIn } from '../../../storage/json-lines.ts'
import { arr, type Json, obj, str } from '../../../storage/shape.ts'
import { inMemoryEntry, type TranscriptEntry } from '../entries.ts'
import {
  type Agent,
  type AgentOverview,
  agentOf,
  type Backend,
  type BasisRef,
  type Conversation,
  type ListedAgent,
  memoryOf,
} from '../records.ts'
import { FolderCache } from './folder-cache.ts'
import { type EntryLog, type Findings, noFindings, readEntryLog, readObject } from './lines.ts'
import { readRuns } from './run-log.ts'

export const AGENT_ID = /^agent-[0-9a-f]+-[0-9a-f]+$/
export const AGENT_FILES = { record: 'agent.json', state: 'state.json', log: 'transcript.jsonl' } as const

const records = new FolderCache<ListedAgent>()

/** Returns a file's path within the agent store. An agent's folder that was copied out and renamed is its own store. */
function inAgentStore(agentStore: string, folder: string, name: string): string {
  return agentStore === folder ? name : join(basename(folder), name)
}

function agentIn(folder: string, file: Json | null): Agent {
  const record = obj(file?.record)
  const name = basename(folder)
  const id = AGENT_ID.test(name) ? name : str(record.id) || name
  return agentOf(id, { ...record, created_at: file?.created_at, updated_at: file?.updated_at })
}

function list(agentStore: string): Promise<ListedAgent[]> {
  const names = namesIn(agentStore)
  const folders = names.includes(AGENT_FILES.record)
    ? [agentStore]
    : names
        .filter((name) => basename(agentStore) === 'agents' || AGENT_ID.test(name))
        .map((name) => join(agentStore, name))
  const files = folders.map((folder) => join(folder, AGENT_FILES.record))
  return records.read(agentStore, files, (file, isStale) => {
    const path = dirname(file)
    const agent = agentIn(path, readObject(agentStore, inAgentStore(agentStore, path, AGENT_FILES.record)))
    const version = (): string => stampOf(...Object.values(AGENT_FILES).map((name) => join(path, name)))
    return { agent, path, version, isStale }
  })
}

export function firstPromptIn(agentStore: string, log: string): string | undefined {
  try {
    for (const { bytes } of chunksOf(confined(agentStore, log))) {
      for (const { value } of bytes ? linesIn(bytes) : []) {
        const entry = inMemoryEntry(obj(value), '', null)
        if (entry.type === 'user_turn') return entry.preview
      }
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
  }
  return undefined
}

function readHead(
  { agentStore, path }: BasisRef,
  findings: Findings,
): AgentOverview & { state: Json | null; file: Json | null } {
  const file = readObject(agentStore, inAgentStore(agentStore, path, AGENT_FILES.record), findings)
  const state = readObject(agentStore, inAgentStore(agentStore, path, AGENT_FILES.state), findings)
  const firstPrompt = firstPromptIn(agentStore, inAgentStore(agentStore, path, AGENT_FILES.log))
  const hasEntries = firstPrompt !== undefined || arr(obj(state?.transcript).items).length > 0
  const agent = agentIn(path, file)
  // The record is not rewritten during a run, so the state file's time is used.
  const written = statOf(join(path, AGENT_FILES.state))?.mtimeMs
  if (state?.run && written) agent.updatedAt = Math.max(agent.updatedAt ?? 0, Math.floor(written))
  return { agent, memory: state && memoryOf(state), hasEntries, firstPrompt, state, file }
}

/** An agent without entries has no log. */
async function logOf(
  { agentStore, path }: Pick<BasisRef, 'agentStore' | 'path'>,
  findings: Findings,
  signal?: AbortSignal,
  earlier?: EntryLog,
): Promise<EntryLog | undefined> {
  if (!lstatOf(join(path, AGENT_FILES.log))) return undefined
  return readEntryLog(agentStore, inAgentStore(agentStore, path, AGENT_FILES.log), findings, signal, earlier)
}

/** A run appends an entry to the log before it lists it in the state. Returns the entries that are not listed yet. */
function loggedSince(last: TranscriptEntry | undefined, log: readonly TranscriptEntry[]): TranscriptEntry[] {
  const after = last ? log.slice(log.indexOf(last) + 1) : []
  const breaks = after.findIndex(({ parentId }, index) => parentId !== (after[index - 1] ?? last)?.id)
  return breaks < 0 ? after : after.slice(0, breaks)
}

async function read(ref: BasisRef, signal?: AbortSignal, earlier?: EntryLog): Promise<Conversation> {
  const findings = noFindings()
  // The state is read first: the writer appends to the log before it names an entry there.
  const { state, file, ...overview } = readHead(ref, findings)
  const log = await logOf(ref, findings, signal, earlier)
  const entries = log?.entries ?? []
  const byId: ReadonlyMap<unknown, TranscriptEntry> = log?.byId ?? new Map()
  const resolve = (ids: unknown): TranscriptEntry[] =>
    arr(ids).flatMap((id) => {
      const message = `${AGENT_FILES.state} names the entry ${JSON.stringify(id)}, which is not in the log.`
      if (!byId.has(id)) findings.problems.push({ file: join(ref.path, AGENT_FILES.log), line: null, message })
      return byId.get(id) ?? []
    })
  const { items, archive } = obj(state?.transcript)
  const transcript = { active: resolve(items), archive: resolve(archive), logs: [entries] }
  const isWhole = transcript.active.length === arr(items).length
  const late = overview.memory?.running && isWhole ? loggedSince(transcript.active.at(-1), entries) : []
  transcript.active = transcript.active.concat(late)
  if (overview.memory && late.length > 0) overview.memory.pendingTurn = {}
  const runs = await readRuns(ref, findings)
  const raw: RawRecord[] = file
    ? [{ file: join(ref.path, AGENT_FILES.record), line: null, text: JSON.stringify(file) }]
    : []
  return { ...overview, transcript, log, runs, audit: [], raw, ...findings }
}

export const filesBackend: Backend = {
  stamp: stampOf,
  list,
  async leadsEntries(agentStore, leads) {
    const all: TranscriptEntry[][] = []
    for (const { path } of leads) all.push((await logOf({ agentStore, path }, noFindings()))?.entries ?? [])
    return all
  },
  readOverview: async (ref) => readHead(ref, noFindings()),
  read,
}
