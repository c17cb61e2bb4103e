// A manifest lists the contents of one copy of a history and its descendants. The vault and bundles use the same
// format.
import { LRUCache } from 'lru-cache'
import { bisect } from '../../../shared/bisect.ts'
import { Refusal } from '../../../shared/errors.ts'
import { sha256 } from '../../io/files.ts'
import { addFile, type FileTable, type MountedFile, mountedPath } from '../../io/mounts.ts'

export const CHUNK_BYTES = 1 << 20
export const PRIVATE = 0o600
const CACHED_BYTES = 24 * CHUNK_BYTES
const CACHED_CHUNKS = 64

export type Chunk = [hash: string, bytes: number]

/** `path` is the original file's path, with `/` as the separator. */
export interface CopiedFile {
  path: string
  mtime: number
  /** The permissions, unless they are 600. An agent's backup has the permissions of the file that it backs up. */
  mode?: number
  chunks: Chunk[]
  /** The original's stamp. While it is unchanged, the original is not read again. */
  stamp?: string
  /** The agent may delete this file while the history still exists. */
  isPrunable?: boolean
  /** Other histories need this file too. */
  isShared?: boolean
  /** The file is this history's part of something larger, such as a database, so it never existed at `path`. */
  isExtract?: boolean
}

/** A history at the time when it was copied. `from` and `to` are the times of its first and last record. */
export type Member = [id: string, path: string, project: string | null, from: number | null, to: number | null]

export interface Manifest {
  source: string
  /** The path of the store that the codec lists to find the members. */
  store: string
  /** The first member is the ancestor of the others. */
  members: [Member, ...Member[]]
  files: CopiedFile[]
}

export type ReadObject = (hash: string) => Buffer

export const sizeOf = ({ chunks }: CopiedFile): number => chunks.reduce((sum, [, bytes]) => sum + bytes, 0)

const cached = new LRUCache<string, Buffer>({
  max: CACHED_CHUNKS,
  maxSize: CACHED_BYTES,
  sizeCalculation: ({ length }) => length + 1,
})

function chunkOf([hash, size]: Chunk, readObject: ReadObject): Buffer {
  const bytes = cached.get(hash) ?? readObject(hash)
  cached.set(hash, bytes)
  if (bytes.length !== size) throw new Refusal(`The object ${hash} does not have its stated size.`)
  return bytes
}

function mountedFile({ chunks, mtime, mode = PRIVATE }: CopiedFile, readObject: ReadObject): MountedFile {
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
      let chunkIndex = bisect(chunks.length, (each) => (starts[each + 1] as number) > position)
      for (; done < length && chunkIndex < chunks.length; chunkIndex++) {
        const from = position + done - (starts[chunkIndex] as number)
        done += chunkOf(chunks[chunkIndex] as Chunk, readObject).copy(into, at + done, from, from + length - done)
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
