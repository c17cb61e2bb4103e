// The files of one transcript. The records of Claude Desktop are left out: they also hold its settings for the session.
import { relative } from 'node:path'
import type { HistoryRef } from '../../history/history.ts'
import { filesAt } from '../../io/files.ts'
import { pacer } from '../../io/pacing.ts'
import { chunksOf, linesAround } from '../../storage/json-lines.ts'
import type { HistoryFile } from '../codec.ts'
import { surroundingsOf } from './layout.ts'

const RESULTS = 'tool-results'
/** A session's folder and a name, in a path as JSON writes it. The path may end a sentence. */
const RESULT_PATH = /([\w-]+)(?:\/|\\\\)tool-results(?:\/|\\\\)([\w.@-]*[\w-])/g

async function resultsNamedIn(path: string): Promise<{ session: string; name: string }[]> {
  const named = new Map<string, { session: string; name: string }>()
  const pace = pacer()
  for (const { bytes } of chunksOf(path)) {
    for (const line of bytes ? linesAround(bytes, RESULTS) : []) {
      for (const [whole, session = '', name = ''] of line.toString('latin1').matchAll(RESULT_PATH))
        named.set(whole, { session, name })
    }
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
  const named = (await resultsNamedIn(path)).flatMap((result) =>
    [session ?? id, result.session]
      .flatMap((folder) => filesAt(projectFolder, folder, RESULTS, result.name))
      .slice(0, 1),
  )
  const beside = isAgent
    ? filesAt(projectFolder, route.replace(/\.jsonl$/, '.meta.json'))
    : [...filesAt(projectFolder, id, RESULTS), ...(home === null ? [] : filesAt(home, 'file-history', id))]
  return [...new Set([...files, ...beside, ...named])].map((file) => ({ path: file, shared: false }))
}
