// A .zenithbundle is one document's folder in a single zlib stream. It is only ever unpacked into memory.
import { constants, inflateSync } from 'node:zlib'
import { codeOf, messageOf, Refusal } from '../../../shared/errors.ts'
import { toText } from '../../io/files.ts'
import { inMib, LIMITS } from '../../io/limits.ts'

export const BUNDLE_MAGIC = Buffer.from('ZNBDL1\0\0')
const MOST_ENTRIES = 1_000_000

export interface Bundle {
  docId: string | null
  entries: Map<string, Buffer>
  /** Messages about the damage in the bundle. The entries that could be read are kept. */
  faults: string[]
}

/** Describes why zlib failed, as a phrase that follows a subject such as "The bundle". */
export function inflateFault(error: unknown): string {
  return codeOf(error) === 'ERR_BUFFER_TOO_LARGE'
    ? `decompresses to more than the limit of ${inMib(LIMITS.fileBytes)}`
    : `cannot be decompressed (${messageOf(error)})`
}

function inflatePayload(stream: Buffer, faults: string[]): Buffer {
  const maxOutputLength = LIMITS.fileBytes
  try {
    return inflateSync(stream, { maxOutputLength })
  } catch (error) {
    if (codeOf(error) !== 'Z_BUF_ERROR') throw new Refusal(`The bundle ${inflateFault(error)}.`)
    faults.push('The bundle is truncated.')
    return inflateSync(stream, { maxOutputLength, finishFlush: constants.Z_SYNC_FLUSH })
  }
}

function readEntries(payload: Buffer, bundle: Bundle): void {
  let at = 0
  const take = (length: number): Buffer => {
    if (length > payload.length - at)
      throw new Refusal(`The bundle ends after ${bundle.entries.size} complete entries.`)
    at += length
    return payload.subarray(at - length, at)
  }
  const text = (): string => toText(take(take(4).readUInt32LE()))

  bundle.docId = text() || null
  const count = take(4).readUInt32LE()
  if (count > MOST_ENTRIES) throw new Refusal(`The bundle has more than the limit of ${MOST_ENTRIES} entries.`)
  for (let index = 0; index < count; index++) bundle.entries.set(text(), take(Number(take(8).readBigUInt64LE())))
}

export function parseBundle(bytes: Buffer): Bundle {
  const bundle: Bundle = { docId: null, entries: new Map(), faults: [] }
  try {
    if (!bytes.subarray(0, BUNDLE_MAGIC.length).equals(BUNDLE_MAGIC))
      throw new Refusal('The file is not a zenith bundle: its header is wrong.')
    readEntries(inflatePayload(bytes.subarray(BUNDLE_MAGIC.length), bundle.faults), bundle)
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    bundle.faults.push(error.message)
  }
  return bundle
}
