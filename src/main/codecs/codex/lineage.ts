// The files that a thread is read from: its own, and those that it goes on from, each as far as it counts.
import { Refusal } from '../../../shared/errors.ts'
import type { Problem } from '../../../shared/model.ts'
import { plainSize } from '../../storage/growing-file.ts'
import { chunksOf, linesIn } from '../../storage/json-lines.ts'
import { num, obj } from '../../storage/shape.ts'
import { copyEndOf } from './copies.ts'
import { type Header, headerOf } from './header.ts'
import type { Rollout } from './layout.ts'
import { findRollout, type ThreadRef } from './refs.ts'

export interface Piece extends Rollout {
  header: Header
  /** Of another thread's file, how much is inherited. */
  end?: number
  /** The lines before this are a copy of another thread's. Infinity while none of its own has followed. */
  copyEnd: number
  /** Where it goes on from. Null for a new start, and undefined where that is not known. */
  from?: { piece: Piece; offset: number } | null
}

export interface Lineage {
  /** Each after the one that it goes on from. The thread's live file is the last. */
  pieces: Piece[]
  problems: Problem[]
}

/** `copyEnd` spares the search for it. */
export function pieceOf(home: string, rollout: Rollout, copyEnd?: number): Piece {
  const header = headerOf(rollout.path)
  return { ...rollout, header, copyEnd: copyEnd ?? copyEndOf(home, rollout, header) }
}

/** Null if the file is too short. Where an editor has moved the lines, as by changing their endings, ordinals tell. */
function cutIn(path: string, { bytes, ordinal = 0 }: NonNullable<Header['base']>): number | null {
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
  const pieces: Map<string, Piece> = new Map()
  const problems: Problem[] = []
  const begun: Set<string> = new Set()

  function link({ path, header }: Piece): Piece['from'] {
    const { base, isIntact } = header
    if (!base) return isIntact ? null : undefined
    const report = (what: string): void =>
      void problems.push({ file: path, line: 1, message: `It goes on from ${what}.` })
    const rollout = files.find((file) => file.id === base.rollout) ?? findRollout(home, base.rollout)
    if (!rollout) return void report(`the rollout ${base.rollout}, which is missing`)
    if (begun.has(rollout.id) && !pieces.has(rollout.id)) return void report('itself')
    try {
      const cut = cutIn(rollout.path, base)
      if (cut === null) report(`byte ${base.bytes} of ${rollout.path}, which is shorter than that`)
      const piece = visit(rollout)
      const offset = cut ?? base.bytes
      if (piece.thread !== id) piece.end = Math.max(piece.end ?? 0, offset)
      return { piece, offset }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      return void report(`a file that is out of reach. ${error.message.replace(/\.$/, '')}`)
    }
  }

  function visit(rollout: Rollout): Piece {
    const known = pieces.get(rollout.id)
    if (known) return known
    begun.add(rollout.id)
    const piece = pieceOf(home, rollout, rollout === files[0] ? firstCopyEnd : undefined)
    piece.from = link(piece)
    pieces.set(rollout.id, piece)
    return piece
  }

  for (const file of files) visit(file)
  return { pieces: [...pieces.values()], problems }
}

/** A subagent is given a filtered copy of its parent's lines, which is no part of its history. */
export function startOf({ header, copyEnd }: Piece): number {
  return header.parent ? copyEnd : 0
}

/** The active branch, from its start. */
export function activeStretches({ pieces }: Lineage): { piece: Piece; end?: number }[] {
  const stretches: { piece: Piece; end?: number }[] = pieces.slice(-1).map((piece) => ({ piece }))
  // An array's iterator reaches what is added on the way.
  for (const { piece } of stretches) {
    const before = pieces[pieces.indexOf(piece) - 1]
    if (piece.from) stretches.push({ piece: piece.from.piece, end: piece.from.offset })
    else if (piece.from === undefined && before) stretches.push({ piece: before, end: before.end })
  }
  return stretches.reverse()
}
