// The files that hold one history.
import { basename, dirname } from 'node:path'
import { filesAt } from '../../io/files.ts'
import type { HistoryFile } from '../codec.ts'
import { spillsOf } from './calls.ts'
import { surroundingsOf } from './layout.ts'
import { PROJECTS_FILE, ROOT_FILE, statedProject } from './project.ts'
import { filesIn, type GeminiRef } from './refs.ts'
import { Transcript } from './transcript.ts'

export async function filesOf(ref: GeminiRef): Promise<HistoryFile[]> {
  const { folder, home } = surroundingsOf(ref.path)
  const transcript = await new Transcript(ref).read()
  const { checkpointFiles } = await import('./files/checkpoints.ts')
  const own = [
    ...filesIn(ref).flatMap((path) => filesAt(dirname(path), basename(path))),
    ...spillsOf(transcript.context),
  ]
  const naming = folder && statedProject(folder) ? filesAt(folder, ROOT_FILE) : home ? filesAt(home, PROJECTS_FILE) : []
  const shared = [...naming, ...(await checkpointFiles(transcript))]
  return [...own.map((path) => ({ path, shared: false })), ...shared.map((path) => ({ path, shared: true }))]
}
