// The files of one agent: its own folder or its database, its tasks, and the transcripts that its compactions saved.
import { basename, dirname, join } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import { filesAt, isFolder } from '../../io/files.ts'
import type { HistoryFile } from '../codec.ts'
import { workspaceOf } from './layout.ts'
import type { BasisRef } from './records.ts'
import { backendOf } from './roster.ts'
import { AGENT_FILES } from './store/files.ts'
import { isEntryLog } from './store/lone-log.ts'
import { RUNS_FILE } from './store/run-log.ts'
import { TASK_FILES } from './store/tasks.ts'

/** Returns the entries of `names` that exist as files in `folder`. */
function filesNamed(folder: string, names: readonly string[], shared = false): HistoryFile[] {
  const paths = names.flatMap((name) => filesAt(folder, name).filter((path) => path === join(folder, name)))
  return paths.map((path) => ({ path, shared }))
}

/** Reads the whole agent, because nothing else shows which saved transcripts belong to it. */
async function savedTranscripts(ref: BasisRef): Promise<HistoryFile[]> {
  try {
    const { transcript } = await backendOf(ref.agentStore).read(ref)
    const paths = transcript.logs.flatMap(([first]) => first?.raw()[0]?.file ?? [])
    return paths.map((path) => ({ path, shared: false }))
  } catch (error) {
    if (error instanceof Refusal) return []
    throw error
  }
}

async function recordFiles(ref: BasisRef): Promise<HistoryFile[]> {
  const folder = dirname(ref.agentStore)
  const name = basename(ref.agentStore)
  if (isFolder(ref.agentStore))
    return [
      ...filesNamed(ref.path, Object.values(AGENT_FILES)),
      ...filesNamed(folder, name === 'agents' ? [RUNS_FILE] : [], true),
    ]
  if (isEntryLog(ref.agentStore)) return filesNamed(folder, [name])
  return [...filesNamed(folder, [name, `${name}-wal`], true), ...(await savedTranscripts(ref))]
}

export async function filesOf(ref: BasisRef): Promise<HistoryFile[]> {
  const workspace = workspaceOf(ref.agentStore)
  return [
    ...(await recordFiles(ref)),
    ...(workspace === null ? [] : filesNamed(workspace, ['workspace'])),
    ...ref.tasks.flatMap((task) => filesNamed(task, Object.values(TASK_FILES))),
  ]
}
