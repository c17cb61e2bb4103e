// Reading in bounded memory, and writing that survives a power cut.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import { Refusal } from '../../../shared/errors.ts'
import { openRegular, readAt } from '../../io/files.ts'
import { attempt, tolerating } from './errors.ts'

const CHUNK_BYTES = 1 << 20

export type Chunks = Iterable<Buffer>

export function* chunksOfFile(path: string): Generator<Buffer> {
  const file = openRegular(path)
  try {
    // One more than the size, so that a file that has grown from nothing is still read.
    const length = Math.min(CHUNK_BYTES, file.stats.size + 1)
    for (let offset = 0; ; ) {
      const chunk = readAt(file, offset, length)
      if (chunk.length === 0) return
      offset += chunk.length
      yield chunk
    }
  } finally {
    file.close()
  }
}

export function hashOf(chunks: Chunks): string {
  const hash = createHash('sha256')
  for (const chunk of chunks) hash.update(chunk)
  return hash.digest('hex')
}

/** Passes the chunks on, and throws `complaint` at their end unless they had the expected hash. */
export function* checked(chunks: Chunks, expected: string, complaint: string): Generator<Buffer> {
  const hash = createHash('sha256')
  for (const chunk of chunks) {
    hash.update(chunk)
    yield chunk
  }
  if (hash.digest('hex') !== expected) throw new Refusal(complaint)
}

/** Creates a private file, never through a link, and syncs it. `adjust` runs once the bytes are in. */
export function writeNew(path: string, chunks: Chunks, adjust?: (fd: number) => void): void {
  const fd = fs.openSync(path, 'wx', 0o600)
  try {
    for (const chunk of chunks) fs.writeFileSync(fd, chunk)
    adjust?.(fd)
    fs.fsyncSync(fd)
  } finally {
    fs.closeSync(fd)
  }
}

export function removeFile(path: string): void {
  tolerating(['ENOENT'], () => fs.unlinkSync(path))
}

/** For the journal's own files, under its lock. The caller syncs the folder. */
export function writeAtomically(path: string, chunks: Chunks): void {
  const temporary = `${path}.tmp`
  removeFile(temporary)
  try {
    writeNew(temporary, chunks)
    fs.renameSync(temporary, path)
  } catch (error) {
    attempt(() => removeFile(temporary))
    throw error
  }
}

export function syncFolder(path: string): void {
  // Windows and some network disks cannot sync a folder, and one that cannot be listed cannot be opened.
  if (process.platform === 'win32') return
  tolerating(['EINVAL', 'ENOTSUP', 'EACCES'], () => {
    const fd = fs.openSync(path, 'r')
    try {
      fs.fsyncSync(fd)
    } finally {
      fs.closeSync(fd)
    }
  })
}

/** Empty for a folder that does not exist. */
export function listFolder(path: string): string[] {
  return tolerating(['ENOENT'], () => fs.readdirSync(path)) ?? []
}
