// Decides whether a new copy holds all that an earlier one does, and so may replace it. If in doubt, both are kept.
import { posix } from 'node:path'
import { Refusal } from '../../shared/errors.ts'
import { firstBytes, sha256, toText } from '../io/files.ts'
import { mountedPath } from '../io/mounts.ts'
import { pacer } from '../io/pacing.ts'
import type { CopyPlace } from '../library/copies/copy-refs.ts'
import { chunksOf } from '../storage/json-lines.ts'
import { startsWith } from '../vault/copies/chunking.ts'
import type { CopiedFile, Manifest } from '../vault/copies/manifest.ts'
import { manifestAt } from '../vault/copies/mounting.ts'
import { hasEveryNode } from './node-content.ts'

const JSON_LINES = /\.jsonl(\.zst)?$/
const GIT_REF = /^[0-9a-f]{40,64}\n?$/
const LONGEST_GIT_REF = 65

function changedFiles(earlier: Manifest, now: Manifest): CopiedFile[] {
  const files = new Map(now.files.map((file) => [file.path, file]))
  return earlier.files.filter(({ path, chunks }) => {
    const file = files.get(path)
    return file === undefined || !startsWith(file.chunks, chunks)
  })
}

/** Whether every byte of `earlier` is still in `now`, at the same position. */
export const hasOnlyGrown = (earlier: Manifest, now: Manifest): boolean => changedFiles(earlier, now).length === 0

/** The hash of each line. An unfinished last line is left out, since its tool may have finished or dropped it. */
async function lineHashes(path: string): Promise<Set<string>> {
  const hashes = new Set<string>()
  const pace = pacer()
  for (const { bytes, terminated } of chunksOf(path)) {
    if (!bytes) throw new Refusal(`A line of ${path} is too long to compare.`)
    for (const line of bytes.toString('latin1').split(/\r?\n/))
      if (line && (terminated || line.endsWith('}'))) hashes.add(sha256(line))
    await pace()
  }
  return hashes
}

/** A tool may move a file to another folder, or compress it. */
const nameOf = ({ path }: CopiedFile): string => posix.basename(path, '.zst')

/**
 * Checks the files that a tool does not rewrite in its normal work. Extracts, shared files, JSON and YAML documents and git's
 * refs do change, and are left to `hasEveryNode`.
 */
async function hasEveryFile(earlier: CopyPlace, now: CopyPlace): Promise<boolean> {
  const byName = Map.groupBy(manifestAt(now).files, nameOf)
  for (const file of changedFiles(manifestAt(earlier), manifestAt(now))) {
    const namesakes = byName.get(nameOf(file)) ?? []
    const successor = namesakes.find(({ path }) => path === file.path) ?? namesakes[0]
    const path = mountedPath(earlier.root, file.path)
    if (file.isExtract || file.isShared || successor?.isExtract || file.chunks.length === 0) continue
    if (successor && startsWith(successor.chunks, file.chunks)) continue
    if (successor && JSON_LINES.test(file.path)) {
      const lines = await lineHashes(mountedPath(now.root, successor.path))
      if ((await lineHashes(path)).isSubsetOf(lines)) continue
      return false
    }
    const isState = /\.(json|yaml)$/.test(file.path) || GIT_REF.test(toText(firstBytes(path, LONGEST_GIT_REF + 1)))
    if (file.isPrunable || !isState) return false
  }
  return true
}

export async function holdsAllOf(earlier: CopyPlace, now: CopyPlace): Promise<boolean> {
  try {
    return (await hasEveryFile(earlier, now)) && (await hasEveryNode(earlier, now))
  } catch (error) {
    if (error instanceof Refusal) return false
    throw error
  }
}
