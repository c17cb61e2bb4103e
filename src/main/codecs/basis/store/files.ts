// The store of basis 0.7 and later: a folder for each agent.
import { basename, dirname, join } from 'node:path'
import { Refusal } from '../../../../shared/errors.ts'
import type { RawRecord } from '../../../../shared/model.ts'
import { confined, namesIn, stampOf, statOf } from '../../common/files.ts'
import { chunksOf, linesIn } from '../../common/json-lines.ts'
import { arr, type Json, obj, str } from '../../common/shape.ts'
import { type Entry, heldEntry } from '../entries.ts'
import {
  type Agent,
  agentOf,
  type Backend,
  type BasisRef,
  type Conversation,
  type Glance,
  type Listed,
  memoryOf,
  type Run,
  timeOfId,
  timeOfSeconds,
} from '../records.ts'
import { type Findings, noFindings, readEntryLog, readLog, readObject } from './lines.ts'
import { FolderMemo } from './memo.ts'

export const AGENT_ID = /^agent-[0-9a-f]+-[0-9a-f]+$/
export const AGENT_FILES = { record: 'agent.json', state: 'state.json', log: 'transcript.jsonl' } as const
export const RUNS_FILE = 'runs.jsonl'

const records = new FolderMemo<Listed>()

/** An agent's folder that was copied out and renamed is a shelf of its own. */
function inShelf(shelf: string, folder: string, name: string): string {
  return shelf === folder ? name : join(basename(folder), name)
}

function agentIn(folder: string, file: Json | null): Agent {
  const record = obj(file?.record)
  const name = basename(folder)
  const id = AGENT_ID.test(name) ? name : str(record.id) || name
  return agentOf(id, { ...record, created_at: file?.created_at, updated_at: file?.updated_at })
}

function list(shelf: string): Listed[] {
  const names = namesIn(shelf)
  const folders = names.includes(AGENT_FILES.record)
    ? [shelf]
    : names.filter((name) => basename(shelf) === 'agents' || AGENT_ID.test(name)).map((name) => join(shelf, name))
  const files = folders.map((folder) => join(folder, AGENT_FILES.record))
  return records.read(shelf, files, (file) => {
    const path = dirname(file)
    const agent = agentIn(path, readObject(shelf, inShelf(shelf, path, AGENT_FILES.record)))
    return { agent, path, version: () => stampOf(...Object.values(AGENT_FILES).map((name) => join(path, name))) }
  })
}

function firstPromptIn(shelf: string, log: string): string | undefined {
  try {
    for (const { bytes } of chunksOf(confined(shelf, log))) {
      for (const { value } of bytes ? linesIn(bytes) : []) {
        const entry = heldEntry(obj(value), '', null)
        if (entry.type === 'user_turn') return entry.gist
      }
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
  }
  return undefined
}

function readHead({ shelf, path }: BasisRef, findings: Findings): Glance & { state: Json | null; file: Json | null } {
  const file = readObject(shelf, inShelf(shelf, path, AGENT_FILES.record), findings)
  const state = readObject(shelf, inShelf(shelf, path, AGENT_FILES.state), findings)
  const firstPrompt = firstPromptIn(shelf, inShelf(shelf, path, AGENT_FILES.log))
  const hasEntries = firstPrompt !== undefined || arr(obj(state?.transcript).items).length > 0
  const agent = agentIn(path, file)
  // The record is not rewritten during a run.
  const written = statOf(join(path, AGENT_FILES.state))?.mtimeMs
  if (state?.run && written) agent.updatedAt = Math.max(agent.updatedAt ?? 0, Math.floor(written))
  return { agent, memory: state && memoryOf(state), hasEntries, firstPrompt, state, file }
}

async function readEntries(shelf: string, path: string, findings: Findings, signal?: AbortSignal): Promise<Entry[]> {
  if (!statOf(join(path, AGENT_FILES.log))) return []
  return readEntryLog(shelf, inShelf(shelf, path, AGENT_FILES.log), findings, signal)
}

/** All agents share the log, so a bad line is laid at the door of the run just before it. */
async function readRuns({ shelf, id }: BasisRef, findings: Findings, signal?: AbortSignal): Promise<Run[]> {
  const store = dirname(shelf)
  if (!statOf(join(store, RUNS_FILE))) return []
  const runs = new Map<unknown, Run>()
  const shared = noFindings()
  let current: Run | undefined
  const takeProblems = (): void => {
    for (const problem of shared.problems.splice(0))
      if (current || problem.line === null) findings.problems.push(problem)
  }
  const visit = (record: Json, { line }: { line: number }, file: string): void => {
    const [runId, at] = [str(record.run_id), timeOfSeconds(record.at)]
    if (runId && record.agent_id === id && !runs.has(runId)) {
      current = { id: runId, start: timeOfId(runId) ?? at ?? 0, end: at, state: '', error: undefined, raw: [] }
      runs.set(runId, current)
    }
    current ??= runs.get(runId)
    takeProblems()
    current = runs.get(runId)
    if (!current) return
    Object.assign(current, { end: at, state: str(record.state) ?? current.state, error: str(record.error) })
    current.raw = [...current.raw.slice(0, 1), { file, line, text: JSON.stringify(record) }]
  }
  await readLog(store, RUNS_FILE, shared, visit, signal)
  takeProblems()
  return [...runs.values()]
}

async function read(ref: BasisRef, signal?: AbortSignal): Promise<Conversation> {
  const findings = noFindings()
  // The state is read first: the writer appends to the log before it names an entry there.
  const { state, file, ...glance } = readHead(ref, findings)
  const log = await readEntries(ref.shelf, ref.path, findings, signal)
  const byId = new Map<unknown, Entry>(log.map((entry) => [entry.id, entry]))
  const resolve = (ids: unknown): Entry[] =>
    arr(ids).flatMap((id) => {
      const message = `${AGENT_FILES.state} names the entry ${JSON.stringify(id)}, which is not in the log.`
      if (!byId.has(id)) findings.problems.push({ file: join(ref.path, AGENT_FILES.log), line: null, message })
      return byId.get(id) ?? []
    })
  const { items, archive } = obj(state?.transcript)
  const transcript = { active: resolve(items), archive: resolve(archive), logs: [log] }
  const runs = await readRuns(ref, findings, signal)
  const raw: RawRecord[] = file
    ? [{ file: join(ref.path, AGENT_FILES.record), line: null, text: JSON.stringify(file) }]
    : []
  return { ...glance, transcript, runs, audit: [], raw, ...findings }
}

export const filesBackend: Backend = {
  stamp: (shelf, path) => stampOf(shelf, join(path, AGENT_FILES.record)),
  list: async (shelf) => list(shelf),
  async leadsEntries(shelf, leads) {
    const all: Entry[][] = []
    for (const { path } of leads) all.push(await readEntries(shelf, path, noFindings()))
    return all
  },
  glance: async (ref) => readHead(ref, noFindings()),
  read,
}
