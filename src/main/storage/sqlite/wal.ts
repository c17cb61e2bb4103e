import { readAt, withFile } from '../../io/files.ts'

const HEADER_BYTES = 32
const FRAME_HEADER_BYTES = 24
const LARGEST_PAGE = 65536
/** Its last bit tells the byte order of the checksums. */
const MAGIC = 0x377f0682

/** Whether SQLite would find a whole transaction in a write-ahead log. */
export function holdsCommit(path: string): boolean {
  return withFile(path, (file) => {
    const header = readAt(file, 0, HEADER_BYTES)
    if (header.length < HEADER_BYTES || (header.readUInt32BE(0) & ~1) !== MAGIC) return false
    const [isBigEndian, pageBytes] = [header.readUInt32BE(0) & 1, header.readUInt32BE(8)]
    if (pageBytes < 512 || pageBytes > LARGEST_PAGE || (pageBytes & (pageBytes - 1)) !== 0) return false
    let [a, b] = [0, 0]
    const sum = (bytes: Buffer): void => {
      const word = (at: number): number => (isBigEndian ? bytes.readUInt32BE(at) : bytes.readUInt32LE(at))
      for (let at = 0; at < bytes.length; at += 8) {
        a = (a + word(at) + b) >>> 0
        b = (b + word(at + 4) + a) >>> 0
      }
    }
    const agrees = (bytes: Buffer, at: number): boolean =>
      bytes.readUInt32BE(at) === a && bytes.readUInt32BE(at + 4) === b
    sum(header.subarray(0, 24))
    if (!agrees(header, 24)) return false
    const frameBytes = FRAME_HEADER_BYTES + pageBytes
    for (let offset = HEADER_BYTES; ; offset += frameBytes) {
      const frame = readAt(file, offset, frameBytes)
      if (frame.length < frameBytes || !frame.subarray(8, 16).equals(header.subarray(16, 24))) return false
      sum(frame.subarray(0, 8))
      sum(frame.subarray(FRAME_HEADER_BYTES))
      if (!agrees(frame, 16) || frame.readUInt32BE(0) === 0) return false
      if (frame.readUInt32BE(4) > 0) return true
    }
  })
}
