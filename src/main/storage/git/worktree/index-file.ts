// Reads the paths in git's index: versions 2 to 4, split or not.
import { join } from 'node:path'
import { Refusal } from '../../../../shared/errors.ts'
import { readBytes } from '../../../io/files.ts'

const HEADER_BYTES = 12
const STAT_BYTES = 40
const EXTENDED_FLAG = 0x4000
const ASSUME_UNCHANGED_FLAG = 0x8000

interface IndexFile {
  paths: string[]
  /** An entry has `assume-unchanged` or an extended flag, such as `skip-worktree`. */
  hasFlags: boolean
  /** The `link` extension of a split index: the shared index's hash, then a bitmap of the entries deleted from it. */
  link?: Buffer
}

function parse(bytes: Buffer, hashBytes: number): IndexFile {
  const text = bytes.toString('latin1')
  const version = bytes.readUInt32BE(4)
  if (!text.startsWith('DIRC') || version < 2 || version > 4) throw new RangeError('Not an index.')
  const paths: string[] = []
  let at = HEADER_BYTES
  let path = ''
  let hasFlags = false
  for (let left = bytes.readUInt32BE(8); left > 0; left--) {
    const start = at
    at += STAT_BYTES + hashBytes
    hasFlags ||= (bytes.readUInt16BE(at) & (EXTENDED_FLAG | ASSUME_UNCHANGED_FLAG)) !== 0
    at += bytes.readUInt16BE(at) & EXTENDED_FLAG ? 4 : 2
    let prefix = ''
    if (version === 4) {
      // A path is stored as how many bytes to drop from the end of the one before, and what to append.
      let dropped = bytes.readUInt8(at) & 0x7f
      while (bytes.readUInt8(at++) & 0x80) dropped = (dropped + 1) * 128 + (bytes.readUInt8(at) & 0x7f)
      prefix = path.slice(0, path.length - dropped)
    }
    const end = text.indexOf('\0', at)
    if (end < 0) throw new RangeError('The index is truncated.')
    path = prefix + text.slice(at, end)
    paths.push(path)
    at = version === 4 ? end + 1 : start + ((end - start + 8) & ~7)
  }
  for (; at + 8 <= bytes.length - hashBytes; at += 8 + bytes.readUInt32BE(at + 4))
    if (text.startsWith('link', at))
      return { paths, hasFlags, link: bytes.subarray(at + 8, at + 8 + bytes.readUInt32BE(at + 4)) }
  return { paths, hasFlags }
}

/** The paths whose bit is clear in an EWAH bitmap. Each marker word gives a run of equal words, and a count of literal ones. */
function withoutDeleted(paths: string[], bitmap: Buffer): string[] {
  const deleted = new Uint8Array(paths.length)
  const words = bitmap.length > 0 ? bitmap.readUInt32BE(4) : 0
  let bit = 0
  for (let word = 0; word < words; ) {
    const marker = bitmap.readBigUInt64BE(8 + 8 * word++)
    const run = Number((marker >> 1n) & 0xffffffffn) * 64
    deleted.fill(Number(marker & 1n), bit, bit + run)
    bit += run
    for (let literals = Number(marker >> 33n); literals > 0; literals--) {
      const bits = bitmap.readBigUInt64BE(8 + 8 * word++)
      for (let shift = 0n; shift < 64n; shift++) deleted[bit++] = Number((bits >> shift) & 1n)
    }
  }
  return paths.filter((_, position) => !deleted[position])
}

/**
 * The tracked paths, sorted, in the form of `asBytes`. A sparse index lists a folder outside the checkout as `folder/`,
 * without its files. An index that is missing or damaged tracks nothing.
 */
export function trackedPaths(gitFolder: string, hashBytes: number): string[] {
  try {
    const { paths, link } = parse(readBytes(join(gitFolder, 'index')), hashBytes)
    const sharedHash = link?.toString('hex', 0, hashBytes) ?? ''
    if (!link || /^0*$/.test(sharedHash)) return paths
    const shared = parse(readBytes(join(gitFolder, `sharedindex.${sharedHash}`)), hashBytes)
    // An entry that replaces one of the shared index has an empty path.
    return [...withoutDeleted(shared.paths, link.subarray(hashBytes)), ...paths.filter(Boolean)].sort()
  } catch (error) {
    if (error instanceof Refusal || error instanceof RangeError) return []
    throw error
  }
}

/** Whether `git add -A` may pass over a tracked file that has changed. True too where the index cannot be read. */
export function mayHideChanges(gitFolder: string, hashBytes: number): boolean {
  try {
    const { hasFlags, link } = parse(readBytes(join(gitFolder, 'index')), hashBytes)
    return hasFlags || link !== undefined
  } catch (error) {
    if (error instanceof Refusal || error instanceof RangeError) return true
    throw error
  }
}
