import { inMib, LIMITS } from '../../io/limits.ts'

/** Reads the numbers of packs and deltas, and throws where the bytes end too soon. */
export class Cursor {
  readonly #bytes: Buffer
  at = 0

  constructor(bytes: Buffer) {
    this.#bytes = bytes
  }

  get isAtEnd(): boolean {
    return this.at >= this.#bytes.length
  }

  byte(): number {
    const byte = this.#bytes[this.at++]
    if (byte === undefined) throw new Error('it is truncated')
    return byte
  }

  take(length: number): Buffer {
    this.at += length
    if (this.at > this.#bytes.length) throw new Error('it is truncated')
    return this.#bytes.subarray(this.at - length, this.at)
  }

  /** Seven bits a byte, lowest first. Throws for a size over the limit, before anything that large is made. */
  size(firstByte = this.byte(), firstBits = 7): number {
    let value = firstByte % 2 ** firstBits
    for (let shift = firstBits, byte = firstByte; byte & 0x80; shift += 7) {
      byte = this.byte()
      value += (byte & 0x7f) * 2 ** shift
    }
    if (value <= LIMITS.fileBytes) return value
    throw new Error(`an object is over the limit of ${inMib(LIMITS.fileBytes)}`)
  }

  /** Seven bits a byte, highest first, each continuation adding one. */
  distance(): number {
    let value = -1
    for (let byte = 0x80; byte & 0x80; value = (value + 1) * 128 + (byte & 0x7f)) byte = this.byte()
    return value
  }

  /** Up to `count` bytes, lowest first. A byte whose bit in `present` is clear was left out, and is zero. */
  sparse(present: number, count: number): number {
    let value = 0
    for (let index = 0; index < count; index++) if (present & (1 << index)) value += this.byte() * 256 ** index
    return value
  }
}
