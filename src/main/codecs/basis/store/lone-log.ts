// Reads a transcript.jsonl that was copied without its folder. It has every entry, but not how the conversation ended.

import { basename, dirname } from 'node:path'
import { firstBytes, sha256, stampOf, statOf, toText } from '../../../io/files.ts'
import { pastStrayLines } from '../../../storage/json-lines.ts'
import { type AgentOverview, agentOf, type Backend } from '../records.ts'
import { firstPromptIn } from './files.ts'
import { noFindings, readEntryLog } from './lines.ts'

const LONE_LOG_NOTICE =
  'The agent.json and state.json of this transcript are missing, so its workspace and status are unknown.'

const SNIFFED_BYTES = 16 * 1024

/** Checks the keys of the first line, in any order. The transcripts that a compaction saves have no `schema`. */
export function isEntryLog(path: string): boolean {
  const [first = ''] = toText(pastStrayLines(firstBytes(path, SNIFFED_BYTES)))
    .trimStart()
    .split('\n', 1)
  return first.startsWith('{') && /"schema":\s*\d/.test(first) && /"id":\s*"entry-/.test(first)
}

function overviewOf(log: string): AgentOverview {
  const written = statOf(log)?.mtimeMs
  const agent = agentOf(`transcript-${sha256(log).slice(0, 8)}`, { updated_at: written && Math.floor(written / 1000) })
  return { agent, memory: null, hasEntries: true, firstPrompt: firstPromptIn(dirname(log), basename(log)) }
}

export const loneLogBackend: Backend = {
  stamp: stampOf,
  list: async (log) => (statOf(log) ? [{ agent: overviewOf(log).agent, path: log, version: () => stampOf(log) }] : []),
  leadsEntries: async () => [],
  readOverview: async ({ path }) => overviewOf(path),

  async read({ path }, signal, earlier) {
    const findings = noFindings()
    findings.notices.push(LONE_LOG_NOTICE)
    const log = await readEntryLog(dirname(path), basename(path), findings, signal, earlier)
    const transcript = { active: [], archive: [], logs: [log.entries] }
    return { ...overviewOf(path), transcript, log, runs: [], audit: [], raw: [], ...findings }
  },
}
