// Lists the files of one transcript. Claude Desktop's records are left out, because they also hold its settings.
import { relative } from 'node:path'
import type { HistoryRef } from '../../history/history.ts'
import { filesAt, namesIn } from '../../io/files.ts'
import { pacer } from '../../io/pacing.ts'
import { chunksOf, linesAround } from '../../storage/json-lines.ts'
import type { HistoryFile } from '../codec.ts'
import { AGENT_FILE, locationOf } from './layout.ts'

const RESULTS = 'tool-results'
/** Captures the session folder and the file name in a JSON-escaped path. A full stop may follow the path. */
const RESULT_PATH = /([\w-]+)(?:\/|\\\\)tool-results(?:\/|\\\\)([\w.@-]*[\w-])/g
const AGENT_ID = /"agentId":\s*"([\w-]+)"/g

/** Returns the capture groups of each distinct match of `pattern`. Only lines that contain `marker` are searched. */
async function matchesIn(path: string, marker: string, pattern: RegExp): Promise<string[][]> {
  const named = new Map<string, string[]>()
  const pace = pacer()
  for (const { bytes } of chunksOf(path)) {
    for (const line of bytes ? linesAround(bytes, marker) : [])
      for (const [whole, ...groups] of line.toString('latin1').matchAll(pattern)) named.set(whole, groups)
    await pace()
  }
  return [...named.values()]
}

export async function filesOf({ path }: HistoryRef): Promise<HistoryFile[]> {
  const { id, isAgent, session, projectFolder, home } = locationOf(path)
  const route = relative(projectFolder, path)
  const files = filesAt(projectFolder, route)
  if (files.length === 0) return []
  // A subagent's results are in its session's folder, and a fork's are in that of the session that ran the tool.
  const named = (await matchesIn(path, RESULTS, RESULT_PATH)).flatMap(([ranIn = '', name = '']) =>
    [session ?? id, ranIn].flatMap((folder) => filesAt(projectFolder, folder, RESULTS, name)).slice(0, 1),
  )
  const beside = isAgent
    ? filesAt(projectFolder, route.replace(/\.jsonl$/, '.meta.json'))
    : [...filesAt(projectFolder, id, RESULTS), ...(home === null ? [] : filesAt(home, 'file-history', id))]
  return [...new Set([...files, ...beside, ...named])].map((file) => ({
    path: file,
    shared: false,
    isPrunable: !files.includes(file),
  }))
}

/** In 2.0.x, subagent files were next to the sessions. A resumed copy of a session still refers to its source's. */
export async function borrowedFilesOf({ path }: HistoryRef): Promise<string[]> {
  const { isAgent, projectFolder } = locationOf(path)
  if (isAgent || !namesIn(projectFolder).some((name) => AGENT_FILE.test(name))) return []
  return (await matchesIn(path, '"agentId"', AGENT_ID)).flatMap(([id]) => filesAt(projectFolder, `agent-${id}.jsonl`))
}
