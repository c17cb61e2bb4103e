// Reads CLI tasks. Each task runs one agent, and records details that the agent's own store lacks.
import { basename, dirname, join } from 'node:path'
import type { RawRecord } from '../../../../shared/model.ts'
import { lstatOf, namesIn, stampOf } from '../../../io/files.ts'
import { type Json, num, obj, str } from '../../../storage/shape.ts'
import type { TaskFailure } from '../records.ts'
import { FolderCache } from './folder-cache.ts'
import { type Findings, readLog, readObject } from './lines.ts'

export const TASK_ID = /^[0-9a-f]{32}$/
export const TASK_FILES = { meta: 'meta.json', events: 'events.jsonl', terminal: 'terminal.json' } as const

export interface TaskLink {
  folder: string
  /** The agent's id. Empty until the task starts. */
  agent: string
  /** The folder name of the parent task. */
  parent: string | undefined
  createdAt: number
}

export interface TaskEvent {
  event: Json
  raw(): RawRecord
}

export interface Task {
  handle: string
  meta: Json
  /** Null until the task ends. */
  terminal: Json | null
  events: TaskEvent[]
}

interface ListedTask extends TaskLink {
  isStale(): boolean
}

const links = new FolderCache<ListedTask>()

/** Returns the workspace that a task's file must stay inside, and the file's path relative to it. */
function fileOf(folder: string, name: keyof typeof TASK_FILES): [workspace: string, route: string] {
  return [join(folder, '../..'), join('agents', basename(folder), TASK_FILES[name])]
}

export function linkOf(folder: string): TaskLink {
  const meta = readObject(...fileOf(folder, 'meta'))
  const parent = str(meta?.parent)?.split('/').at(-1)
  return { folder, agent: str(meta?.agent_id) ?? '', parent, createdAt: num(meta?.created_ms) ?? 0 }
}

/** Lists the tasks, oldest first. */
export async function taskLinksIn(tasksFolder: string): Promise<ListedTask[]> {
  const files = namesIn(tasksFolder)
    .filter((name) => TASK_ID.test(name))
    .map((name) => join(tasksFolder, name, TASK_FILES.meta))
  const found = await links.read(tasksFolder, files, (file, isStale) => ({ ...linkOf(dirname(file)), isStale }))
  return found.sort((a, b) => a.createdAt - b.createdAt)
}

export function taskStamp(folder: string): string {
  return stampOf(join(folder, TASK_FILES.events), join(folder, TASK_FILES.terminal))
}

export function lastFailureIn(folders: readonly string[]): TaskFailure | undefined {
  const folder = folders.at(-1)
  if (folder === undefined) return undefined
  const terminal = readObject(...fileOf(folder, 'terminal'))
  if (terminal?.state !== 'failed') return undefined
  return { error: str(terminal.error) ?? 'no error was recorded', bound: str(terminal.stopped_by) }
}

export async function readTask(folder: string, findings: Findings, signal?: AbortSignal): Promise<Task> {
  const workspace = join(folder, '../..')
  const has = (name: string): boolean => lstatOf(join(folder, name)) !== null
  const meta = readObject(...fileOf(folder, 'meta'), findings) ?? {}
  const terminal = has(TASK_FILES.terminal) ? (readObject(...fileOf(folder, 'terminal'), findings) ?? {}) : null
  const events: TaskEvent[] = []
  const visit = (record: Json, { line }: { line: number }, file: string): void => {
    // Early releases nest the event under `event`; later ones put its fields beside `seq`.
    const event = record.type === undefined ? obj(record.event) : record
    events.push({ event, raw: () => ({ file, line, text: JSON.stringify(record) }) })
  }
  if (has(TASK_FILES.events)) await readLog(...fileOf(folder, 'events'), findings, visit, signal)
  const recorded = str(meta.id) ?? ''
  const handle = /^[0-9a-f]{16}\/[0-9a-f]{32}$/.test(recorded) ? recorded : `${basename(workspace)}/${basename(folder)}`
  return { handle, meta, terminal, events }
}
