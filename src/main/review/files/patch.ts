// A patch in git's own format, so that `git apply` takes modes, links, empty and binary files too.

import { createHash } from 'node:crypto'
import { posix, win32 } from 'node:path'
import { deflateSync } from 'node:zlib'
import { unifiedHunks } from '../../../shared/unified-hunks.ts'
import type { FileHistory } from '../../files/file-history.ts'
import { type FilePair, pairUp } from '../../files/pairs.ts'
import type { SnapshotFile } from '../../files/snapshot.ts'
import { existing, isExecutable } from '../../files/snapshot.ts'
import { type SharingRule, WITHHELD } from '../sharing/rule.ts'
import { bytesOf, isBinary } from './content.ts'
import { isHarness, isPureRename, notesOn } from './pair-notes.ts'
import { requiredSnapshot } from './snapshots.ts'

const BASE85 = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~'
const BINARY_BYTES_PER_LINE = 52
const DIFF_MS = 10_000

// The patch is built as Latin-1, one character a byte, so that any encoding passes through unchanged.
const asBytes = (text: string): string => Buffer.from(text).toString('latin1')

function quoted(name: string): string {
  const escaped = asBytes(name).replace(
    /[^ -~\x80-\xff]|["\\]/g,
    (char) => `\\${char.charCodeAt(0).toString(8).padStart(3, '0')}`,
  )
  return escaped === asBytes(name) && !name.includes(' ') ? escaped : `"${escaped}"`
}

function modeOf(file: SnapshotFile): string {
  return file.kind === 'symlink' ? '120000' : isExecutable(file) ? '100755' : '100644'
}

function blobId(bytes: Buffer | null): string {
  return bytes ? createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex') : '0'.repeat(40)
}

function binaryLiteral(bytes: Buffer): string[] {
  const packed = deflateSync(bytes)
  const lines = [`literal ${bytes.length}`]
  for (let start = 0; start < packed.length; start += BINARY_BYTES_PER_LINE) {
    const part = packed.subarray(start, start + BINARY_BYTES_PER_LINE)
    const padded = Buffer.concat([part], Math.ceil(part.length / 4) * 4)
    // The length is a letter: A to Z for 1 to 26, a to z for 27 to 52.
    let line = BASE85.charAt(9 + part.length)
    for (let at = 0; at < padded.length; at += 4) {
      for (let power = 4; power >= 0; power--)
        line += BASE85.charAt(Math.floor(padded.readUInt32BE(at) / 85 ** power) % 85)
    }
    lines.push(line)
  }
  return [...lines, '']
}

function hunks(before: string, after: string): string[] | undefined {
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`
  return unifiedHunks(before, after, DIFF_MS)?.flatMap((hunk) => [
    `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
    ...hunk.lines,
  ])
}

const renameLines = (from: string, to: string): string[] => [`rename from ${quoted(from)}`, `rename to ${quoted(to)}`]

async function filePatch(
  path: string,
  was: SnapshotFile | undefined,
  is: SnapshotFile | undefined,
  from = path,
): Promise<string[]> {
  if (was && is && was.kind !== is.kind)
    return [...(await filePatch(path, was, undefined)), ...(await filePatch(path, undefined, is))]
  const before = await bytesOf(was)
  const after = await bytesOf(is)
  const oldName = quoted(`a/${from}`)
  const newName = quoted(`b/${path}`)
  const lines = [`diff --git ${oldName} ${newName}`]
  let sharedMode = ''
  if (!was || !is) lines.push(is ? `new file mode ${modeOf(is)}` : `deleted file mode ${modeOf(was as SnapshotFile)}`)
  else if (modeOf(was) !== modeOf(is) && was.mode !== null && is.mode !== null)
    lines.push(`old mode ${modeOf(was)}`, `new mode ${modeOf(is)}`)
  else sharedMode = ` ${modeOf(was)}`
  if (from !== path) lines.push(...renameLines(from, path))
  if (before && after?.equals(before)) return lines

  lines.push(`index ${blobId(before)}..${blobId(after)}${sharedMode}`)
  const sides = [before ?? Buffer.alloc(0), after ?? Buffer.alloc(0)] as const
  const changes = sides.some(isBinary) ? undefined : hunks(sides[0].toString('latin1'), sides[1].toString('latin1'))
  if (!changes) return [...lines, 'GIT binary patch', ...binaryLiteral(sides[1]), ...binaryLiteral(sides[0])]
  return changes.length === 0
    ? lines
    : [...lines, `--- ${was ? oldName : '/dev/null'}`, `+++ ${is ? newName : '/dev/null'}`, ...changes]
}

export interface Patch {
  bytes: Buffer
  /** The pairs that the patch contains. */
  changed: FilePair[]
  notes: string[]
  /** Those of the notes that name a file whose content may not leave the machine. */
  withheld: string[]
}

export function isOutside(path: string): boolean {
  return win32.isAbsolute(path) || posix.normalize(path).startsWith('../')
}

export async function patchOf(pairs: readonly FilePair[], rule: SharingRule): Promise<Patch> {
  const known = pairs.filter((pair) => pair.change && (!pair.unknown || isPureRename(pair)))
  const changed: FilePair[] = []
  const withheld: string[] = []
  for (const pair of known.filter(({ path }) => !isOutside(path))) {
    const why = await rule.whyPairIsWithheld(pair)
    if (why) withheld.push(`${pair.path} is left out. ${WITHHELD[why]}`)
    else changed.push(pair)
  }
  const parts: Buffer[] = []
  for (const { path, from = path, before, after, unknown } of changed) {
    const lines = unknown
      ? [`diff --git ${quoted(`a/${from}`)} ${quoted(`b/${path}`)}`, ...renameLines(from, path)]
      : await filePatch(path, existing(before), existing(after), from)
    parts.push(Buffer.from(`${lines.join('\n')}\n`, 'latin1'))
  }
  const outside = known
    .filter(({ path }) => isOutside(path))
    .map(({ path }) => `${path} also changed, but is outside the project.`)
  return { bytes: Buffer.concat(parts), changed, withheld, notes: [...notesOn(pairs), ...outside, ...withheld] }
}

export async function patchBetween(
  history: FileHistory,
  from: string,
  to: string,
  withHarness: boolean,
  rule: SharingRule,
): Promise<Patch> {
  const pairs = await pairUp(await requiredSnapshot(history, from), await requiredSnapshot(history, to))
  return patchOf(
    pairs.filter((pair) => withHarness || !isHarness(pair)),
    rule,
  )
}
