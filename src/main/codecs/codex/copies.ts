// An older fork or a subagent starts with a copy of its source's lines. This finds where the copy ends: no record marks
// the end, and the copied lines have new timestamps.
import { Refusal } from '../../../shared/errors.ts'
import { sha256 } from '../../io/files.ts'
import { recordsFrom } from '../../storage/growing-file.ts'
import { parseJson } from '../../storage/json.ts'
import { chunksOf, linesAround, linesIn } from '../../storage/json-lines.ts'
import { type Json, obj, str } from '../../storage/shape.ts'
import { textOf } from './content.ts'
import type { Header } from './header.ts'
import type { Rollout } from './layout.ts'
import { findRollout } from './refs.ts'

const UUID_V7 = /^[0-9a-f]{8}-[0-9a-f]{4}-7/
const timeDigits = (id: string): string => id.slice(0, 13)

/** The first turn that is no older than the thread, and whether an older one came before it. */
function firstOwnTurn({ path, thread }: Rollout): { offset: number; hasCopiedTurn: boolean } {
  let hasCopiedTurn = false
  for (const { bytes, offset } of chunksOf(path)) {
    if (!bytes) continue
    for (const line of linesAround(bytes, '"task_started"')) {
      const { type, turn_id } = obj(obj(parseJson(line).value).payload)
      const turn = str(turn_id) ?? ''
      if (type !== 'task_started' || !UUID_V7.test(turn)) continue
      if (timeDigits(turn) >= timeDigits(thread))
        return { offset: offset + line.byteOffset - bytes.byteOffset, hasCopiedTurn }
      hasCopiedTurn = true
    }
  }
  return { offset: Infinity, hasCopiedTurn }
}

/** Hashes the content of a response item. Other records give null, because a migration rewrites them. */
function contentHashOf({ type, payload }: Json): string | null {
  const item = obj(payload)
  return type === 'response_item'
    ? sha256(JSON.stringify([item.type, item.role, item.call_id, textOf(item.content), textOf(item.summary)]))
    : null
}

function firstLineNotIn(source: string, path: string): number {
  const originals = new Set(recordsFrom(source).map(contentHashOf)).add(null)
  for (const { bytes, offset } of chunksOf(path)) {
    for (const line of bytes ? linesIn(bytes, { offset, line: 1 }) : [])
      if (!originals.has(contentHashOf(obj(line.value)))) return line.offset
  }
  return Infinity
}

export function copyEndOf(home: string, rollout: Rollout, { forkedFrom, base, parent }: Header): number {
  if (!forkedFrom || base || rollout.id !== rollout.thread) return 0
  let end = Infinity
  try {
    const { offset, hasCopiedTurn } = firstOwnTurn(rollout)
    end = offset
    // Before turns had ids, the only way to find the end is to compare with the source.
    const source = hasCopiedTurn || (parent && end < Infinity) ? undefined : findRollout(home, forkedFrom)
    if (source) end = Math.min(end, firstLineNotIn(source.path, rollout.path))
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
  }
  return end
}
