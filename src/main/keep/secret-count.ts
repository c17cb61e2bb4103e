// Counts the secrets that a bundle would contain. A bundle has the raw records and files, not just what an export
// shows.
import { isUtf8 } from 'node:buffer'
import { inflateSync } from 'node:zlib'
import { Masker } from '../export/masking.ts'
import type { OpenHistory } from '../history/history.ts'
import { readBytes, statOf, toText } from '../io/files.ts'
import { LIMITS } from '../io/limits.ts'
import { pacer } from '../io/pacing.ts'
import * as detector from '../secrets/secrets.ts'
import { parseJson } from '../storage/json.ts'
import { chunksOf, linesIn } from '../storage/json-lines.ts'
import type { FileToCopy } from './gathering.ts'

const JSON_LINES = /\.jsonl(\.zst)?$/
const ZLIB_START = 0x78

/** Decompresses zlib data, which is how git and zenith store their objects. Other data is returned unchanged. */
function inflated(bytes: Buffer): Buffer {
  try {
    return bytes[0] === ZLIB_START ? inflateSync(bytes, { maxOutputLength: LIMITS.fileBytes }) : bytes
  } catch {
    return bytes
  }
}

export class SecretCount {
  readonly #masker = new Masker(detector)
  readonly #pace: () => Promise<void>

  constructor(signal?: AbortSignal) {
    this.#pace = pacer(signal)
  }

  get total(): number {
    return this.#masker.count
  }

  inBytes(stored: Buffer): void {
    const bytes = inflated(stored)
    if (!isUtf8(bytes)) return
    const { value } = parseJson(bytes)
    if (value === undefined) this.#masker.text(toText(bytes))
    else this.#masker.data(value)
  }

  async inFile({ path, make }: FileToCopy): Promise<void> {
    if (make || !(JSON_LINES.test(path) || (statOf(path)?.size ?? 0) > LIMITS.fileBytes)) {
      const bytes = make ? make() : readBytes(path)
      if (bytes) this.inBytes(bytes)
      return this.#pace()
    }
    for (const { bytes } of chunksOf(path)) {
      for (const { value, offset, length } of bytes ? linesIn(bytes) : []) {
        if (value !== undefined) this.#masker.data(value)
        else this.inBytes((bytes as Buffer).subarray(offset, offset + length))
      }
      await this.#pace()
    }
  }

  /** Scans a history through its nodes, for records that are stored in a database or an archive. */
  async inHistory(history: OpenHistory): Promise<void> {
    for (const { id } of history.graph.nodes) {
      this.#masker.body(await history.body(id))
      await this.#pace()
    }
  }
}
