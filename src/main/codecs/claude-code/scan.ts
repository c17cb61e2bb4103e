// Finds the few records that a summary needs by searching bytes, without parsing the rest.
import { dirname, join } from 'node:path'
import { LRUCache } from 'lru-cache'
import { type Bookmark, bookmark, hasOnlyGrown, lstatOf, namesIn, stampOf } from '../../io/files.ts'
import { StampCache } from '../../io/stamp-cache.ts'
import { parseJson } from '../../storage/json.ts'
import { chunksOf, NEWLINE } from '../../storage/json-lines.ts'
import { obj, str } from '../../storage/shape.ts'

/** Inside a JSON string the quote would be escaped, so these match keys alone. */
const TITLE_KEY = 'Title"'
const MOVE_KEY = 'relocatedCwd"'
const LEAF_KEY = 'leafUuid"'
/** Nearly every line starts like this. Such a record is part of the conversation, so it cannot be a title. */
const NODE_START = Buffer.from('{"parentUuid"')

export interface Titles {
  custom?: string
  ai?: string
  /** Where a worktree or `/cd` last took the session. */
  movedTo?: string
  /** The text of `summary` records, by the id of the last record that each one summarises. */
  summaries: [leaf: string, text: string][]
  read: Bookmark
}

function startsNode(bytes: Buffer, start: number): boolean {
  for (let at = 0; at < NODE_START.length; at++) if (bytes[start + at] !== NODE_START[at]) return false
  return true
}

/** Finding where lines end is several times quicker than searching inside them. */
function titleLines(bytes: Buffer): Buffer[] {
  const lines: Buffer[] = []
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = bytes.indexOf(NEWLINE, start) + 1 || bytes.length
    if (startsNode(bytes, start)) continue
    const line = bytes.subarray(start, end)
    if (line.includes(TITLE_KEY) || line.includes(LEAF_KEY) || line.includes(MOVE_KEY)) lines.push(line)
  }
  return lines
}

const scanned = new StampCache<Titles>(50_000)

/** Title records can be anywhere in a file. After an append, only the new bytes are searched. */
export function titlesIn(path: string, previous?: Titles): Titles {
  return scanned.get(path, stampOf(path), (outdated) => scanTitles(path, outdated ?? previous))
}

function scanTitles(path: string, earlier: Titles | undefined): Titles {
  const resumed = earlier && hasOnlyGrown(path, earlier.read) ? earlier : undefined
  let { custom, ai, movedTo } = resumed ?? {}
  let offset = resumed?.read.offset ?? 0
  const summaries = new Map(resumed?.summaries)
  for (const { bytes, length, terminated } of chunksOf(path, { start: offset })) {
    for (const line of bytes ? titleLines(bytes) : []) {
      const record = obj(parseJson(line).value)
      if (record.type === 'custom-title') custom = str(record.customTitle) ?? custom
      if (record.type === 'ai-title') ai = str(record.aiTitle) ?? ai
      if (record.type === 'relocated') movedTo = str(record.relocatedCwd) ?? movedTo
      if (record.type === 'summary') summaries.set(str(record.leafUuid) ?? '', str(record.summary) ?? '')
    }
    if (terminated) offset += length
  }
  return { custom, ai, movedTo, summaries: [...summaries], read: bookmark(path, offset) }
}

/** Cached briefly, because the histories of a folder are summarised one after another. */
const folderSummaries = new LRUCache<string, Map<string, string>>({ max: 64, ttl: 2000 })

function summariesIn(folder: string, changedSince?: number): Map<string, string> {
  const sessions = namesIn(folder).filter((name) => name.endsWith('.jsonl') && !name.startsWith('agent-'))
  const pairs = sessions.flatMap((name) => {
    const path = join(folder, name)
    try {
      const stats = lstatOf(path)
      return !stats?.isFile() || stats.mtimeMs < (changedSince ?? 0) ? [] : titlesIn(path).summaries
    } catch {
      return []
    }
  })
  return new Map(pairs.filter(([, text]) => text && !/^(API Error|Invalid API key)/.test(text)))
}

/** The size and mtime that a file had when it was last summarised. */
export interface PreviousScan {
  offset: number
  changedAt: number
}

/**
 * Finds the `summary` record of a session. It is usually written into another session's file, and refers to its session
 * by a record id. If the file has only grown, just its new records are looked up, in the files changed since.
 */
export function summaryFor(path: string, grownFrom?: PreviousScan): string | undefined {
  const folder = dirname(path)
  if (!grownFrom && !folderSummaries.has(folder)) folderSummaries.set(folder, summariesIn(folder))
  const summaries = grownFrom ? summariesIn(folder, grownFrom.changedAt) : (folderSummaries.get(folder) ?? new Map())
  let found: string | undefined
  for (const { bytes } of summaries.size > 0 ? chunksOf(path, { start: grownFrom?.offset }) : []) {
    for (const [, id] of bytes?.toString('latin1').matchAll(/"uuid":\s*"([^"]*)"/g) ?? [])
      found = summaries.get(id ?? '') ?? found
  }
  return found
}
