// Finds the files that make up a thread: its own, and the inherited part of each file that it continues.
import { Refusal } from '../../../shared/errors.ts'
import type { Problem } from '../../../shared/model.ts'
import { plainSize } from '../../storage/growing-file.ts'
import { chunksOf, linesIn } from '../../storage/json-lines.ts'
import { num, obj } from '../../storage/shape.ts'
import { copyEndOf } from './copies.ts'
import { type Header, headerOf } from './header.ts'
import type { Rollout } from './layout.ts'
import { findRollout, type ThreadRef } from './refs.ts'

export interface LinkedRollout extends Rollout {
  header: Header
  /** For another thread's file: the offset where the inherited part ends. */
  end?: number
  /** The lines before this offset are a copy of another thread's. Infinity if the file has no lines of its own yet. */
  copyEnd: number
  /** The file and offset that this file continues from. Null for a fresh start, and undefined if unknown. */
  from?: { piece: LinkedRollout; offset: number } | null
}

export interface Lineage {
  /** Each file comes after the one that it continues. The thread's current file is last. */
  pieces: LinkedRollout[]
  problems: Problem[]
}

/** Pass `copyEnd` if it is known, to avoid searching for it. */
export function linkedRolloutOf(home: string, rollout: Rollout, copyEnd?: number): LinkedRollout {
  const header = headerOf(rollout.path)
  return { ...rollout, header, copyEnd: copyEnd ?? copyEndOf(home, rollout, header) }
}

/**
 * Finds the offset in `path` that another rollout continues from, or null if the file is too short. If an editor has
 * shifted the lines, as by changing their endings, the records' ordinals are used instead.
 */
function continuationOffsetIn(path: string, { bytes, ordinal = 0 }: NonNullable<Header['base']>): number | null {
  const size = plainSize(path)
  const start = Math.max(0, Math.trunc(bytes) - 1)
  if (size < start) return null
  const position = { offset: start, line: 1 }
  for (const chunk of chunksOf(path, { start })) {
    position.offset = chunk.offset
    for (const { value, offset, error } of chunk.bytes ? linesIn(chunk.bytes, position) : []) {
      const isAtCut = offset === bytes && chunk.bytes?.[1] !== 0x0d
      if (isAtCut || (error === undefined && (num(obj(value).ordinal) ?? ordinal) >= ordinal)) return offset
    }
  }
  return size
}

export function lineageOf({ id, home, files }: ThreadRef, firstCopyEnd?: number): Lineage {
  const pieces: Map<string, LinkedRollout> = new Map()
  const problems: Problem[] = []
  const begun: Set<string> = new Set()

  function link({ path, header }: LinkedRollout): LinkedRollout['from'] {
    const { base, isIntact } = header
    if (!base) return isIntact ? null : undefined
    const report = (what: string): void =>
      void problems.push({ file: path, line: 1, message: `This session continues from ${what}.` })
    const rollout = files.find((file) => file.id === base.rollout) ?? findRollout(home, base.rollout)
    if (!rollout) return void report(`the rollout ${base.rollout}, which is missing`)
    if (begun.has(rollout.id) && !pieces.has(rollout.id)) return void report('itself')
    try {
      const cut = continuationOffsetIn(rollout.path, base)
      if (cut === null) report(`byte ${base.bytes} of ${rollout.path}, which is shorter than that`)
      const piece = visit(rollout)
      const offset = cut ?? base.bytes
      if (piece.thread !== id) piece.end = Math.max(piece.end ?? 0, offset)
      return { piece, offset }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      return void report(`a file that cannot be read. ${error.message.replace(/\.$/, '')}`)
    }
  }

  function visit(rollout: Rollout): LinkedRollout {
    const known = pieces.get(rollout.id)
    if (known) return known
    begun.add(rollout.id)
    const piece = linkedRolloutOf(home, rollout, rollout === files[0] ? firstCopyEnd : undefined)
    piece.from = link(piece)
    pieces.set(rollout.id, piece)
    return piece
  }

  for (const file of files) visit(file)
  return { pieces: [...pieces.values()], problems }
}

/** A subagent is given a filtered copy of its parent's lines, which is no part of its history. */
export function startOf({ header, copyEnd }: LinkedRollout): number {
  return header.parent ? copyEnd : 0
}

/** Returns the parts of the files that make up the active branch, oldest first. */
export function activeRanges({ pieces }: Lineage): { piece: LinkedRollout; end?: number }[] {
  const ranges: { piece: LinkedRollout; end?: number }[] = pieces.slice(-1).map((piece) => ({ piece }))
  // The loop also visits the items that it appends.
  for (const { piece } of ranges) {
    const before = pieces[pieces.indexOf(piece) - 1]
    if (piece.from) ranges.push({ piece: piece.from.piece, end: piece.from.offset })
    else if (piece.from === undefined && before) ranges.push({ piece: before, end: before.end })
  }
  return ranges.reverse()
}
