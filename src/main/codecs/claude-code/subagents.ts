// Finds which call started which subagent. All subagents of a session need the same answer, so it is cached.
import { basename, dirname, join } from 'node:path'
import { lstatOf, stampOf } from '../../io/files.ts'
import { StampCache } from '../../io/stamp-cache.ts'
import { parseJson } from '../../storage/json.ts'
import { chunksOf, linesAround } from '../../storage/json-lines.ts'
import { type Json, obj, str } from '../../storage/shape.ts'
import { locationOf, subagentFiles, type TranscriptLocation } from './layout.ts'
import { contentOf } from './record.ts'
import { agentMeta } from './side-files.ts'

/** Listings expire, because a meta file or a nested folder can change without changing the folder's stamp. */
const LISTING_TTL_MS = 1000

interface SubagentListing {
  listedAt: number
  /** Subagent ids by the tool call that started each. */
  spawned: Map<string, string>
  linkedFiles: Set<string>
}

const listings = new StampCache<SubagentListing>(16)

/** The subagents of a history's session, nested ones included, by the tool call that started each. */
export function spawnedIn({ projectFolder, session }: TranscriptLocation): ReadonlyMap<string, string> {
  if (session === null) return new Map()
  const folder = join(projectFolder, session, 'subagents')
  // A new stamp makes the listing expire, but the links that were found stay valid.
  const listing = listings.get(folder, stampOf(folder), (outdated) => ({
    spawned: outdated?.spawned ?? new Map(),
    linkedFiles: outdated?.linkedFiles ?? new Set(),
    listedAt: -Infinity,
  }))
  if (performance.now() - listing.listedAt < LISTING_TTL_MS) return listing.spawned
  for (const path of subagentFiles(projectFolder, session)) {
    const callId = listing.linkedFiles.has(path) ? undefined : str(agentMeta(path).toolUseId)
    if (!callId) continue
    listing.spawned.set(callId, locationOf(path).id)
    listing.linkedFiles.add(path)
  }
  listing.listedAt = performance.now()
  return listing.spawned
}

const tasks = new StampCache<Map<unknown, Json>>(16)

/** The input of each call that started a subagent, by the subagent's id. */
function tasksIn(sessionFile: string): Map<unknown, Json> {
  const inputs = new Map<unknown, unknown>()
  const callIds = new Map<unknown, unknown>()
  for (const { bytes } of chunksOf(sessionFile)) {
    for (const line of bytes ? ['"prompt"', '"agentId"'].flatMap((key) => [...linesAround(bytes, key)]) : []) {
      const record = obj(parseJson(line).value)
      const blocks = contentOf(record)
      const { agentId } = obj(record.toolUseResult)
      for (const { type, id, input } of blocks) if (type === 'tool_use') inputs.set(id, input)
      if (agentId && !callIds.has(agentId)) callIds.set(agentId, blocks[0]?.tool_use_id)
    }
  }
  return new Map([...callIds].map(([agent, call]) => [agent, obj(inputs.get(call))]))
}

/**
 * Returns the input of the call that started a 2.0.x subagent, whose own file omits its prompt. Empty
 * for other histories.
 */
export function flatAgentInput(path: string, { id, session }: TranscriptLocation, sessionId: string | null): Json {
  const sessionFile = session === null && sessionId ? join(dirname(path), `${basename(sessionId)}.jsonl`) : null
  if (!sessionFile || !lstatOf(sessionFile)?.isFile()) return {}
  return tasks.get(sessionFile, stampOf(sessionFile), () => tasksIn(sessionFile)).get(id) ?? {}
}
