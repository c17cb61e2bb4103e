// A change set as a patch, followed by what is known of the files that it cannot hold.
import { type BlindSpot, describeBlindSpots } from '../../../shared/blind-spots.ts'
import { type ChangedFile, isByOthers, type StatedChange } from '../../../shared/changes.ts'
import type { DiffLine } from '../../../shared/diff.ts'
import type { AuthoredPair } from '../../files/authors/authors.ts'
import { existing } from '../../files/snapshot.ts'
import { whyFolderIsNeeded } from '../../restore/index.ts'
import { diskSnapshot, formedLike } from '../files/disk.ts'
import { authorNotes, isHarness } from '../files/pair-notes.ts'
import { patchOf } from '../files/patch.ts'
import { type SharingRule, WITHHELD } from '../sharing/rule.ts'
import { type ChangeSet, changesIn, listOf } from './change-set.ts'

const NOT_SEEN = 'Some of these files were not recorded at the start or the end, so manual changes may be missing.'
const SIGNS: Record<DiffLine['type'], string> = { added: '+', removed: '-', context: ' ', gap: '@@ ' }

export interface Printed {
  files: (ChangedFile & { calls?: StatedChange[] })[]
  patch: Buffer
  /** The recorded edits of the files whose content is missing, as comments that `git apply` ignores. */
  comments: string
  notes: string[]
  blindSpots: BlindSpot[]
  /** Those of the notes that name a file whose content may not leave the machine. */
  withheld: string[]
}

/** So that the patch applies to the project, line endings that the history does not know are those on disk. */
function likeDisk(pair: AuthoredPair, root: string): AuthoredPair {
  const { before, after } = pair
  if (!before?.readLike && !after?.readLike) return pair
  const { files } = diskSnapshot(root, { files: [after, before].filter((file) => file !== undefined) })
  const disk = files.find(existing)
  return { ...pair, before: before && formedLike(before, disk), after: after && formedLike(after, disk) }
}

function commentsOn({ path, from, missing, calls = [] }: Printed['files'][number]): string[] {
  if (missing === undefined) return []
  const edits = calls.flatMap(({ label, lines }) => [
    `${label}${lines ? ':' : ' has no recorded diff.'}`,
    ...(lines ?? []).map(({ type, text }) => SIGNS[type] + text),
  ])
  return ['', `${from === undefined ? '' : `${from} → `}${path}: ${missing}`, ...edits]
}

export async function printed(
  set: ChangeSet,
  root: string | null,
  withHarness: boolean,
  rule: SharingRule,
): Promise<Printed> {
  const isOnDisk = root !== null && whyFolderIsNeeded(root) === null
  const pairs = set.pairs
    .filter((pair) => withHarness || !isHarness(pair))
    .map((pair) => (isOnDisk ? likeDisk(pair, root) : pair))
  const list = await listOf({ ...set, pairs })
  const files: Printed['files'] = list.files
  for (const [index, pair] of pairs.entries()) {
    const file = files[index]
    if (!file || !pair.unknown || !file.missing || isByOthers(file)) continue
    const why = await rule.whyPairIsWithheld(pair)
    if (why) file.missing = `${file.missing} ${WITHHELD[why]}`
    else file.calls = (await changesIn(pair, false)).calls
  }
  // One file whose stored content is damaged must not hide the others.
  const unreadable = files.filter((file, index) => file.missing && !pairs[index]?.unknown)
  const byOthers = new Set(files.filter(isByOthers).map(({ path }) => path))
  const leftOut = new Set([...byOthers, ...unreadable.map(({ path }) => path)])
  const { bytes, notes, withheld } = await patchOf(
    pairs.filter(({ path }) => !leftOut.has(path)),
    rule,
  )
  for (const pair of pairs) {
    const said = authorNotes(pair).join(' ')
    if (said) notes.push(`${pair.path}${byOthers.has(pair.path) ? ' is left out.' : ':'} ${said}`)
  }
  notes.push(...unreadable.map(({ path, missing }) => `${path} is left out. ${missing}`))
  notes.push(...describeBlindSpots(list.blindSpots))
  if (list.blindSpots.length === 0 && files.some(({ doubt }) => doubt)) notes.push(NOT_SEEN)
  const comments = files
    .filter((file) => !isByOthers(file))
    .flatMap(commentsOn)
    .flatMap((text) => text.split(/\r\n?|\n/))
  return {
    files,
    patch: bytes,
    comments: comments.map((line) => `${`# ${line}`.trimEnd()}\n`).join(''),
    notes,
    blindSpots: list.blindSpots,
    withheld,
  }
}
