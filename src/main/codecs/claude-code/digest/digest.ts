// A transcript's digest without its graph. Most of a transcript is tool output, which is skipped without parsing.
import type { Digest } from '../../../history/digest/digest.ts'
import type { HistoryRef } from '../../../history/history.ts'
import { type Bookmark, bookmark, hasOnlyGrown } from '../../../io/files.ts'
import { chunksOf, NEWLINE } from '../../../storage/json-lines.ts'
import { isObject, timeOf } from '../../../storage/shape.ts'
import { valueOfLine } from '../../../storage/torn-line.ts'
import { locationOf } from '../layout.ts'
import { checkedPath } from '../summary.ts'
import type { EditsMemo } from './edits.ts'
import { type Step, Steps } from './steps.ts'

const HEAD_BYTES = 600
const MESSAGE = '"message":'
/** A quote inside a string is escaped, so these match only a record's own structure. */
const RESULT_MESSAGE = /"message":\{"role":"user","content":\[\{(?:"type":"tool_result",)?"tool_use_id":"([^"]*)"/y
const UNWANTED_HEAD = /^\{[^{]*"type":"(?:api-request[\w-]*|file-history-snapshot|progress)"/

interface Memo {
  read: Bookmark
  steps: Step[]
  edits?: EditsMemo
}

function fresh(withEdits: boolean): Digest {
  return { createdAt: null, spending: { models: [], calls: [] }, editing: withEdits ? { root: null, edits: [] } : null }
}

export async function digest(ref: HistoryRef, withEdits: boolean, previous?: Digest): Promise<Digest> {
  const location = locationOf(ref.path)
  const path = checkedPath(ref.path, location)
  const kept = previous?.editing || !withEdits ? (previous?.memo as Memo | undefined) : undefined
  const [made, memo] = previous && kept && hasOnlyGrown(path, kept.read) ? [previous, kept] : [fresh(withEdits)]
  const steps = new Steps(made.spending, memo?.steps)
  // Loaded late, with the shell parser.
  const edits = made.editing && new (await import('./edits.ts')).Edits(made.editing, location.isAgent, memo?.edits)

  function isWanted(head: string): boolean {
    if (made.createdAt === null) return true
    // Most lines have a message as their first nested object. Looking there spares the patterns a search.
    RESULT_MESSAGE.lastIndex = head.indexOf('{', 1) - MESSAGE.length
    if (!head.startsWith(MESSAGE, RESULT_MESSAGE.lastIndex)) return !UNWANTED_HEAD.test(head)
    const result = RESULT_MESSAGE.exec(head)?.[1]
    if (result === undefined) return true
    steps.noteResult()
    return edits?.mayAwait(result) ?? false
  }

  function take(line: Buffer): boolean {
    const record = valueOfLine(line)
    if (!isObject(record)) return false
    if (!record.forkedFrom) made.createdAt ??= timeOf(record.timestamp)
    const step = steps.take(record)
    edits?.take(record, step)
    return true
  }

  let reached = memo?.read.offset ?? 0
  for (const { bytes, offset, length, terminated } of chunksOf(path, { start: reached })) {
    // A last line that does not parse may be a write in progress: stay before it.
    if (bytes && !terminated && !take(bytes)) break
    for (let start = 0; bytes && terminated && start < length; ) {
      const end = bytes.indexOf(NEWLINE, start)
      if (isWanted(bytes.toString('latin1', start, Math.min(end, start + HEAD_BYTES)))) take(bytes.subarray(start, end))
      start = end + 1
    }
    reached = offset + length
  }
  made.memo = { read: bookmark(path, reached), steps: steps.recent(), edits: edits?.memo() } satisfies Memo
  return made
}
