// What the first records of a transcript tell.
import { Refusal } from '../../../shared/errors.ts'
import { chunksOf, linesIn } from '../../storage/json-lines.ts'
import { obj, str } from '../../storage/shape.ts'
import { entryOf } from './entry.ts'

export interface Head {
  cwd: string | null
  sessionId: string | null
  startedAt: number | null
  firstPrompt: string | null
  /** The first command or reply, to name a history that has no prompt. */
  firstLabel: string | null
}

/** Reads until `cwd` and a prompt are found. An unreadable file gives all nulls. */
export function readHead(path: string, isAgent = true): Head {
  const head: Head = { cwd: null, sessionId: null, startedAt: null, firstPrompt: null, firstLabel: null }
  try {
    for (const { bytes } of chunksOf(path, { chunkBytes: 8 * 1024 })) {
      for (const line of bytes ? linesIn(bytes) : []) {
        const record = obj(line.value)
        head.cwd ??= str(record.cwd) ?? null
        const entry = entryOf(record, line, null, isAgent)
        if (!entry) continue
        head.sessionId ??= str(record.sessionId) ?? null
        head.startedAt ??= entry.time
        if (!entry.inline) head.firstLabel ??= entry.label || null
        if (entry.role === 'prompt' && !entry.inline) head.firstPrompt ??= entry.label || null
        if (head.cwd !== null && head.firstPrompt !== null) return head
      }
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
  }
  return head
}
