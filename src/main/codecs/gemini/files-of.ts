// The files that hold one history.
import { basename, dirname } from 'node:path'
import { filesAt } from '../../io/files.ts'
import { type Extract, linesAt } from '../../storage/extract.ts'
import type { HistoryFile } from '../codec.ts'
import { spillsOf } from './calls.ts'
import { locationOf } from './layout.ts'
import { knownProjects, PROJECTS_FILE, ROOT_FILE, statedProject } from './project.ts'
import { filesIn, type GeminiRef } from './refs.ts'
import { Transcript } from './transcript.ts'

export async function filesOf(ref: GeminiRef): Promise<HistoryFile[]> {
  const { folder, home } = locationOf(ref.path)
  const transcript = await new Transcript(ref).read()
  const { checkpointFiles } = await import('./files/checkpoints.ts')
  const own = [
    ...filesIn(ref).flatMap((path) => filesAt(dirname(path), basename(path)).map((path) => ({ path, shared: false }))),
    ...[...spillsOf(transcript.context)].map((path) => ({ path, shared: false, isPrunable: true })),
  ]
  const projectNameFiles =
    folder && statedProject(folder) ? filesAt(folder, ROOT_FILE) : home ? filesAt(home, PROJECTS_FILE) : []
  const shared = [...projectNameFiles, ...(await checkpointFiles(transcript))]
  return [...own, ...shared.map((path) => ({ path, shared: true }))]
}

/** Extracts the file that names the project's folder. From projects.json, only this project's entry is taken. */
function projectNameExtracts({ ref, context: { project } }: Transcript): Extract[] {
  const { folder, home } = locationOf(ref.path)
  if (folder && statedProject(folder)) return filesAt(folder, ROOT_FILE).map((path) => ({ path }))
  const name = project === null ? undefined : knownProjects(home)[project]
  if (home === null || project === null || name === undefined) return []
  return filesAt(home, PROJECTS_FILE).map((path) => linesAt(path, [JSON.stringify({ projects: { [project]: name } })]))
}

export async function extractsOf(refs: readonly GeminiRef[]): Promise<Extract[]> {
  const { checkpointExtracts } = await import('./files/checkpoints.ts')
  const extracts: Extract[][] = []
  for (const ref of refs) {
    const transcript = await new Transcript(ref).read()
    extracts.push(projectNameExtracts(transcript), await checkpointExtracts(transcript))
  }
  return extracts.flat()
}
