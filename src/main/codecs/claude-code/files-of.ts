// The files of one transcript. The records of Claude Desktop are left out: they also hold its settings for the session.
import { relative } from 'node:path'
import type { HistoryRef } from '../../history/history.ts'
import { filesAt, namesIn } from '../../io/files.ts'
import { pacer } from '../../io/pacing.ts'
import { chunksOf, linesAround } from '../../storage/json-lines.ts'
import type { HistoryFile } from '../codec.ts'
import { AGENT_FILE, surroundingsOf } from './layout.ts'

const RESULTS = 'tool-results'
/** A session's folder and a name, in a path as JSON writes it. The path may end a sentence. */
const RESULT_PATH = /([\w-]+)(?:\/|\\\\)tool-results(?:\/|\\\\)([\w.@-]*[\w-])/g
const AGENT_ID = /"agentId":\s*"([\w-]+)"/g

/** The groups of each different match. `marker` is in every line that has one. */
async function namedIn(path: string, marker: string, pattern: RegExp): Promise<string[][]> {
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
  const { id, isAgent, session, projectFolder, home } = surroundingsOf(path)
  const route = relative(projectFolder, path)
  const files = filesAt(projectFolder, route)
  if (files.length === 0) return []
  // A subagent's results lie among its session's, and a fork's among those of the session that ran the tool.
  const named = (await namedIn(path, RESULTS, RESULT_PATH)).flatMap(([ranIn = '', name = '']) =>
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

/** In 2.0.x, subagents lay beside the sessions. A resumed copy of a session draws on those of its source. */
export async function borrowedFilesOf({ path }: HistoryRef): Promise<string[]> {
  const { isAgent, projectFolder } = surroundingsOf(path)
  if (isAgent || !namesIn(projectFolder).some((name) => AGENT_FILE.test(name))) return []
  return (await namedIn(path, '"agentId"', AGENT_ID)).flatMap(([id]) => filesAt(projectFolder, `agent-${id}.jsonl`))
}
