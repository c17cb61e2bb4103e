// The name of the folder that holds a working directory's rollouts.
import fnv1a from '@sindresorhus/fnv1a'

const LONGEST_NAME_BYTES = 255
const TAIL_BYTES = 64

function isContinuation(byte: number): boolean {
  return (byte & 0xc0) === 0x80
}

export function encodeDirname(cwd: string): string {
  const name = cwd.replaceAll('%', '%25').replaceAll('+', '%2B').replaceAll('/', '+')
  const bytes = Buffer.from(name)
  if (bytes.length <= LONGEST_NAME_BYTES) return name
  const hash = fnv1a(cwd, { size: 64 }).toString(16).padStart(16, '0')
  const tail = bytes.subarray(-TAIL_BYTES)
  return `${hash}-${tail.subarray(tail.findIndex((byte) => !isContinuation(byte)))}`
}

/** Returns null for a hashed or malformed name. Unlike in a URL, an escape encodes only an ASCII character. */
export function decodeDirname(name: string): string | null {
  if (!name.startsWith('+') || /%(?![0-7][0-9a-f])/i.test(name)) return null
  return decodeURIComponent(name.replaceAll('+', '/'))
}
