// What one copy of a history and its descendants holds. The vault and a bundle describe theirs alike.
import { LRUCache } from 'lru-cache'
import { bisect } from '../../../shared/bisect.ts'
import { Refusal } from '../../../shared/errors.ts'
import { sha256 } from '../../io/files.ts'
import { addFile, type FileTable, type MountedFile, mountedPath } from '../../io/mounts.ts'

export const CHUNK_BYTES = 1 << 20
export const PRIVATE = 0o600
const CACHED_BYTES = 24 * CHUNK_BYTES

export type Chunk = [hash: string, bytes: number]

/** Paths are those of the originals, with `/` between the names. */
export interface CopiedFile {
  path: string
  mtime: number
  /** Its permissions, where they are not 600. Those of a backup are those of the file that it saved. */
  mode?: number
  chunks: Chunk[]
  /** The original is not read again while this stays the same. */
  stamp?: string
  /** The tool may delete it and go on with the history. */
  isPrunable?: boolean
  /** Other histories need it too. */
  isShared?: boolean
  /** It holds this history's part of something larger, so no such file ever lay at its path. */
  isExtract?: boolean
}

/** A history, as it was when it was copied. `from` and `to` are the times of its first and last record. */
export type Member = [id: string, path: string, project: string | null, from: number | null, to: number | null]

export interface Manifest {
  source: string
  /** What its codec lists to find the members. */
  store: string
  /** The first is the ancestor of the others. */
  members: [Member, ...Member[]]
  files: CopiedFile[]
}

export type ReadObject = (hash: string) => Buffer

export const sizeOf = ({ chunks }: CopiedFile): number => chunks.reduce((sum, [, bytes]) => sum + bytes, 0)

const cached = new LRUCache<string, Buffer>({ maxSize: CACHED_BYTES, sizeCalculation: ({ length }) => length + 1 })

function chunkOf([hash, size]: Chunk, readObject: ReadObject): Buffer {
  const bytes = cached.get(hash) ?? readObject(hash)
  cached.set(hash, bytes)
  if (bytes.length !== size) throw new Refusal(`The object ${hash} does not have its stated size.`)
  return bytes
}

export function mountedFile({ chunks, mtime, mode = PRIVATE }: CopiedFile, readObject: ReadObject): MountedFile {
  const starts = [0]
  for (const [, bytes] of chunks) starts.push((starts.at(-1) as number) + bytes)
  let inode: number | undefined
  return {
    size: starts.at(-1) as number,
    mtime,
    mode: mode & 0o777,
    get inode() {
      inode ??= Number.parseInt(sha256(chunks.join()).slice(0, 12), 16)
      return inode
    },
    read(into, at, length, position) {
      let done = 0
      let place = bisect(chunks.length, (each) => (starts[each + 1] as number) > position)
      for (; done < length && place < chunks.length; place++) {
        const from = position + done - (starts[place] as number)
        done += chunkOf(chunks[place] as Chunk, readObject).copy(into, at + done, from, from + length - done)
      }
      return done
    },
  }
}

export function tableOf(root: string, { files }: Manifest, readObject: ReadObject): FileTable {
  const table: FileTable = new Map([[root, new Set()]])
  for (const file of files) addFile(table, mountedPath(root, file.path), mountedFile(file, readObject))
  return table
}
