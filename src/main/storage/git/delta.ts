import { Cursor } from './cursor.ts'

const COPY = 0x80
/** What a copy of length zero means. */
const DEFAULT_COPY_BYTES = 0x10000

/** A delta gives the size of its base and of its result, then runs to copy from the base and bytes to insert. */
export function applyDelta(base: Buffer, delta: Buffer): Buffer {
  const cursor = new Cursor(delta)
  const [baseSize, size] = [cursor.size(), cursor.size()]
  if (baseSize !== base.length) throw new Error('a delta does not fit its base')
  const result = Buffer.allocUnsafe(size)
  let filled = 0
  while (!cursor.isAtEnd) {
    const command = cursor.byte()
    const start = command & COPY ? cursor.sparse(command, 4) : 0
    const length = command & COPY ? cursor.sparse(command >> 4, 3) || DEFAULT_COPY_BYTES : command
    const from = command & COPY ? base : cursor.take(length)
    if (length === 0 || start + length > from.length || filled + length > size) throw new Error('a delta is malformed')
    filled += from.copy(result, filled, start, start + length)
  }
  if (filled !== size) throw new Error('a delta is truncated')
  return result
}
