// An older fork or a subagent starts with a copy of its source's lines. This finds where the copy ends: no record marks
// the end, and the copied lines have new timestamps.
import { unlessRefusedSync } from '../../../shared/errors.ts'
import { sha256 } from '../../io/files.ts'
import { recordsFrom } from '../../storage/growing-file.ts'
import { parseJson } from '../../storage/json.ts'
import { chunksOf, linesAround, linesIn } from '../../storage/json-lines.ts'
import { type Json, num, obj, str } from '../../storage/shape.ts'
import { textOf } from './content.ts'
import type { Header } from './header.ts'
import type { Rollout } from './layout.ts'
import { findRollout } from './refs.ts'

const UUID_VERSION = /^[0-9a-f]{8}-[0-9a-f]{4}-(\d)/
const timeDigits = (id: string): string => id.slice(0, 13)

interface TurnStart {
  id: string
  /** Unix seconds. */
  startedAt: number | undefined
  offset: number
}

function* turnStartsIn(path: string): Generator<TurnStart> {
  for (const { bytes, offset } of chunksOf(path)) {
    if (!bytes) continue
    for (const line of linesAround(bytes, '"task_started"')) {
      const { type, turn_id, started_at } = obj(obj(parseJson(line).value).payload)
      if (type === 'task_started')
        yield {
          id: str(turn_id) ?? '',
          startedAt: num(started_at),
          offset: offset + line.byteOffset - bytes.byteOffset,
        }
    }
  }
}

/** The first turn that is no older than the thread, and whether an older one came before it. */
function firstOwnTurn(
  { path, thread }: Rollout,
  createdAt: number | null,
  findSource: () => Rollout | undefined,
): { offset: number; hasCopiedTurn: boolean } {
  let sourceTurns: Set<string> | null | undefined

  /** Null if nothing tells. A UUIDv7 holds its time, but some versions give a goal's turns random ids. */
  function isCopy({ id, startedAt }: TurnStart): boolean | null {
    const version = UUID_VERSION.exec(id)?.[1]
    if (version === undefined) return null
    if (version === '7') return timeDigits(id) < timeDigits(thread)
    const isOlder = startedAt === undefined || createdAt === null ? null : startedAt < Math.floor(createdAt / 1000)
    if (isOlder) return true
    if (sourceTurns === undefined) {
      const source = findSource()
      sourceTurns = source ? new Set(turnStartsIn(source.path).map((turn) => turn.id)) : null
    }
    return sourceTurns ? sourceTurns.has(id) : isOlder
  }

  let hasCopiedTurn = false
  for (const turn of turnStartsIn(path)) {
    const isCopied = isCopy(turn)
    if (isCopied === false) return { offset: turn.offset, hasCopiedTurn }
    hasCopiedTurn ||= isCopied === true
  }
  return { offset: Infinity, hasCopiedTurn }
}

/** A goal is recorded before the turn that starts on it. Returns the offset of such a goal, or else `turnOffset`. */
function ownGoalBefore(path: string, turnOffset: number, createdAt: number | null): number {
  for (const { bytes, offset } of createdAt === null ? [] : chunksOf(path, { end: turnOffset })) {
    for (const line of bytes ? linesAround(bytes, '"thread_goal_updated"') : []) {
      const { updatedAt } = obj(obj(obj(parseJson(line).value).payload).goal)
      if ((num(updatedAt) ?? 0) * 1000 > (createdAt ?? 0)) return offset + line.byteOffset - (bytes?.byteOffset ?? 0)
    }
  }
  return turnOffset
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

export function copyEndOf(home: string, rollout: Rollout, { forkedFrom, base, parent, time }: Header): number {
  if (!forkedFrom || base || rollout.id !== rollout.thread) return 0
  let end = Infinity
  unlessRefusedSync(() => {
    const { offset, hasCopiedTurn } = firstOwnTurn(rollout, time, () => findRollout(home, forkedFrom))
    end = ownGoalBefore(rollout.path, offset, time)
    // Before turns had ids, the only way to find the end is to compare with the source.
    const source = hasCopiedTurn || (parent && end < Infinity) ? undefined : findRollout(home, forkedFrom)
    if (source) end = Math.min(end, firstLineNotIn(source.path, rollout.path))
  })
  return end
}
