// What a file's bytes are to a reader: text, an image, or neither.

import { extname } from 'node:path'
import type { StatedChange } from '../../../shared/changes.ts'
import { diffFragments, diffTexts, type FileDiff } from '../../../shared/diff.ts'
import { messageOf } from '../../../shared/errors.ts'
import type { TextEdit } from '../../../shared/model.ts'
import type { FileContent } from '../../../shared/views.ts'
import type { FilePair } from '../../files/pairs.ts'
import type { SnapshotFile } from '../../files/snapshot.ts'
import { existing } from '../../files/snapshot.ts'
import { isUtf16, withoutBom } from '../../files/text-form.ts'
import { whyNoDiff } from './pair-notes.ts'

/** Past this, a file is shown or compared only when the user insists. */
const LARGE_BYTES = 2_000_000
const DIFF_MS = { usual: 1000, insisted: 20_000 }
/** As much as git looks at. */
const SNIFFED_BYTES = 8000

const IMAGE_TYPES: Record<string, string> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
  '.avif': 'image/avif',
  '.bmp': 'image/bmp',
  '.ico': 'image/x-icon',
}

export function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, SNIFFED_BYTES).includes(0)
}

/** The decoded text, including any BOM. Null for a binary file. */
export function textOf(bytes: Buffer): string | null {
  return isUtf16(bytes) ? bytes.toString('utf16le') : isBinary(bytes) ? null : bytes.toString()
}

export function contentOf(path: string, bytes: Buffer, insist: boolean): FileContent {
  const mediaType = IMAGE_TYPES[extname(path).toLowerCase()]
  if (!mediaType && isBinary(bytes) && !isUtf16(bytes)) return { type: 'binary', bytes: bytes.length }
  if (bytes.length > LARGE_BYTES && !insist) return { type: 'too-large', bytes: bytes.length }
  return mediaType
    ? { type: 'image', mediaType, data: bytes.toString('base64') }
    : { type: 'text', text: withoutBom(textOf(bytes) ?? '') }
}

/** Null is "no file". */
export function diffBytes(before: Buffer | null, after: Buffer | null, insist: boolean): FileDiff {
  const sides = [before ?? Buffer.alloc(0), after ?? Buffer.alloc(0)] as const
  if (sides.some((bytes) => isBinary(bytes) && !isUtf16(bytes))) return { type: 'binary' }
  if (!insist && sides.some(({ length }) => length > LARGE_BYTES)) return { type: 'too-large' }
  return diffTexts(textOf(sides[0]) ?? '', textOf(sides[1]) ?? '', insist ? DIFF_MS.insisted : DIFF_MS.usual)
}

export function diffOfEdit({ before, after }: TextEdit): FileDiff {
  return diffFragments(before, after, DIFF_MS.usual)
}

export function statedChanges(pair: FilePair): StatedChange[] {
  return pair.calls().map(({ label, stated }) => ({ label, lines: stated?.()?.lines() ?? null }))
}

export async function bytesOf(file: SnapshotFile | undefined): Promise<Buffer | null> {
  return (await existing(file)?.read()) ?? null
}

export async function diffOfPair(pair: FilePair, insist: boolean): Promise<FileDiff> {
  const reason = whyNoDiff(pair)
  if (reason !== null) return { type: 'unavailable', reason }
  try {
    return diffBytes(await bytesOf(pair.before), await bytesOf(pair.after), insist)
  } catch (error) {
    return { type: 'unavailable', reason: messageOf(error) }
  }
}
