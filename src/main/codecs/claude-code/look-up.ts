// Finds the transcripts of a working folder. Entering a worktree or running `/cd` moves a transcript to the project
// folder of the new working folder.
import { basename, dirname, join } from 'node:path'
import { unlessRefusedSync } from '../../../shared/errors.ts'
import { projectKey } from '../../../shared/projects.ts'
import { lstatOf, namesIn, pathInside, stampOf, stampOfStats, statOf } from '../../io/files.ts'
import { mapPaced } from '../../io/pacing.ts'
import { StampCache } from '../../io/stamp-cache.ts'
import { parseJson } from '../../storage/json.ts'
import { chunksOf, linesAround } from '../../storage/json-lines.ts'
import { obj, str } from '../../storage/shape.ts'
import { firstField } from './first-field.ts'
import { AGENT_FILE, filesInProject, locationOf, PROJECT_FOLDER, subagentFiles } from './layout.ts'

const LONGEST_FOLDER_NAME = 200
const WORKTREE = /[\\/]\.claude[\\/]worktrees[\\/][^\\/]+$/
const MOVE_KEYS = ['"relocatedCwd"', '"originalCwd"']
/** Claude Code repeats the record of a move when it exits, so the end of the file is enough to find it. */
const TAIL_BYTES = 64 * 1024

interface TranscriptFolders {
  cwd: string | null
  moves?: string[]
}

/** Cached, because a watched project is looked up again on every change to the store. */
const folderCache = new StampCache<TranscriptFolders>(50_000)

function foldersOf(path: string): TranscriptFolders {
  const link = lstatOf(path)
  const stamp = link?.isFile() ? stampOfStats(link) : stampOf(path)
  return folderCache.get(path, stamp, () => {
    const isReadable = link?.isFile() || pathInside(dirname(path), basename(path)) !== null
    return { cwd: isReadable ? firstField(path, 'cwd') : null }
  })
}

/** Different paths can give the same project folder name, so a match only shows where to look. */
function isNamedAfter(folder: string, cwd: string): boolean {
  const name = basename(folder).toLowerCase()
  return [cwd.replace(/[^A-Za-z0-9]/g, '-'), cwd.replace(/[/.]/g, '-')]
    .map((spelling) => spelling.toLowerCase())
    .some(
      (whole) =>
        name === whole || (whole.length > LONGEST_FOLDER_NAME && name.startsWith(whole.slice(0, LONGEST_FOLDER_NAME))),
    )
}

/** The folders that a session moved to, and those that it left for a worktree. */
function movesIn(path: string, start: number): string[] {
  const folders = new Set<string | undefined>()
  unlessRefusedSync(() => {
    for (const { bytes } of chunksOf(path, { start })) {
      for (const line of MOVE_KEYS.flatMap((key) => (bytes ? [...linesAround(bytes, key)] : []))) {
        const { type, relocatedCwd, worktreeSession } = obj(parseJson(line).value)
        if (type === 'relocated') folders.add(str(relocatedCwd))
        if (type === 'worktree-state') folders.add(str(obj(worktreeSession).originalCwd))
      }
    }
  })
  return [...folders].filter((folder) => folder !== undefined)
}

/**
 * Returns every working folder of a transcript. The whole file is read only if it has left its original project folder.
 */
function workingFoldersOf(path: string): string[] {
  const transcript = foldersOf(path)
  const { cwd } = transcript
  if (cwd === null) return []
  if (AGENT_FILE.test(basename(path))) return [cwd]
  const folder = dirname(path)
  const isWhereItBegan = isNamedAfter(folder, cwd)
  if (isWhereItBegan && !WORKTREE.test(cwd)) return [cwd]
  // A folder with a name chosen by the user is no sign of a move. A worktree's path does not show which subfolder the
  // session was started from, so the end of the file is still read.
  const hasMoved = !isWhereItBegan && PROJECT_FOLDER.test(basename(folder))
  transcript.moves ??= movesIn(path, hasMoved ? 0 : Math.max(0, (statOf(path)?.size ?? 0) - TAIL_BYTES))
  return [cwd, ...transcript.moves]
}

function sessionsIn(folder: string): string[] {
  return namesIn(folder).flatMap((name) =>
    name.endsWith('.jsonl') && !AGENT_FILE.test(name) ? join(folder, name) : [],
  )
}

/** Every session that began in `working` or a worktree of it, or moved there, with its subagents. */
export async function transcriptsOf(projectFolders: readonly string[], working: string): Promise<string[]> {
  const wanted = projectKey(working)
  const isWanted = (base: string): boolean => [base, base.replace(WORKTREE, '')].map(projectKey).includes(wanted)
  const mayHoldAgents = (folder: string): boolean =>
    isNamedAfter(folder, working) || !PROJECT_FOLDER.test(basename(folder))
  const files = projectFolders.flatMap((folder) =>
    mayHoldAgents(folder) ? filesInProject(folder) : sessionsIn(folder),
  )
  const confirmed = new Set(
    (await mapPaced(files, (path) => (workingFoldersOf(path).some(isWanted) ? [path] : []))).flat(),
  )
  const sessions = new Set([...confirmed].flatMap((path) => locationOf(path).session ?? []))
  const found = files.flatMap((path) => {
    const { session, projectFolder, isAgent } = locationOf(path)
    if (session === null || !sessions.has(session)) return confirmed.has(path) ? [path] : []
    return isAgent ? [path] : [path, ...subagentFiles(projectFolder, session)]
  })
  return [...new Set(found)]
}
