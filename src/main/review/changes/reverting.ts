// From a change to the files that a revert would write: each as it is now, without that change.

import { countLines, type DiffLine, hunksIn } from '../../../shared/diff.ts'
import { Refusal } from '../../../shared/errors.ts'
import { counted } from '../../../shared/format.ts'
import type { AuthoredPair } from '../../files/authors/authors.ts'
import type { ChangePart } from '../../files/authors/parts.ts'
import type { Resolver } from '../../files/conflict.ts'
import { linesOf, resolveWholeFile, withoutChange } from '../../files/merge.ts'
import type { FilePair } from '../../files/pairs.ts'
import type { RecordedChange, SnapshotFile } from '../../files/snapshot.ts'
import { existing, isExecutable } from '../../files/snapshot.ts'
import { decode, encode, isUtf16, withoutBom } from '../../files/text-form.ts'
import type { OnDisk, Wanted } from '../../restore/index.ts'
import { diffOfPair } from '../files/content.ts'
import { authorNotes, isHarness, isPureRename, whyNoDiff } from '../files/pair-notes.ts'

const BY_PATCH = 'The file’s content at that time is not certain, so the recorded edits are reverted one by one.'
const MAY_HAVE_EXISTED = 'The file was written here, but the history does not record whether it replaced an older file.'
const OTHERS_STAY = 'Only the agent’s own changes to this file are reverted.'

/** Gives the content without the change; null is "no file". */
interface Undoing {
  apply(now: Buffer | null, resolver: Resolver): Promise<Buffer | null>
  warnings: string[]
  /** The undo leaves part of the change in place, so the user must ask for it explicitly. */
  isPartial?: boolean
  deletes?: boolean
}

const notRecorded = ({ label }: { label: string }): string =>
  `What “${label}” did to this file is not recorded, so it is not reverted.`

async function bytesLike(file: SnapshotFile, now: Buffer | null): Promise<Buffer> {
  return file.readLike?.(now).bytes ?? file.read()
}

function byMerge({ before, after }: FilePair, narrow?: (before: Buffer, after: Buffer) => Buffer): Undoing {
  const was = existing(before)
  const left = existing(after)
  async function apply(now: Buffer | null, resolver: Resolver): Promise<Buffer | null> {
    const old = was ? await bytesLike(was, now) : null
    const made = left ? await bytesLike(left, now) : null
    const isLink = [was, left].some((file) => file?.kind === 'symlink')
    const reverted = old && made && narrow ? narrow(old, made) : old
    const conflict = (reason: string): Buffer | null =>
      resolveWholeFile({ now, left: made, reverted, reason, isLink }, resolver)
    if (now === null && old && made) return conflict('The file was deleted or moved later.')
    if (now === null) return old
    if (old && made) {
      if (isLink && !now.equals(made) && !now.equals(old))
        return conflict('The file is a symbolic link, and was changed again later.')
      return withoutChange(reverted ?? old, made, now, resolver)
    }
    if (now.equals((old ?? made) as Buffer)) return old
    return conflict(
      made
        ? 'The file was created here, but was changed later.'
        : 'The file was deleted here, but was created again later.',
    )
  }
  const doubts = [before?.doubt?.reason, after?.doubt?.reason].filter((reason) => reason !== undefined)
  const isPartial = Boolean(before?.doubt?.isLikely || after?.doubt?.isLikely)
  return { apply, warnings: [...new Set(doubts)], isPartial }
}

/** Null where none of the calls can be taken out. */
function byCalls(calls: readonly RecordedChange[]): Undoing | null {
  const edits = calls.map(({ label, stated }) => ({ label, ...stated?.() }))
  const stays = edits.filter(({ undo }) => !undo)
  if (stays.length === edits.length) return null
  async function apply(now: Buffer | null, resolver: Resolver): Promise<Buffer | null> {
    if (now === null) throw new Refusal('The file was deleted or moved later.')
    const { text, bom, endings } = decode(now)
    if (!bom || !endings) throw new Refusal('The file is no longer UTF-8 or UTF-16 text.')
    const isMixed = typeof endings === 'object' || edits.some(({ exact }) => exact?.isMixed)
    if (isMixed && bom !== 'utf16le' && edits.every(({ undo, exact }) => exact || !undo)) {
      const withOwnEndings = edits.reduceRight(
        (current, { exact }) => exact?.undo(current, resolver) ?? current,
        withoutBom(now.toString()),
      )
      return encode(withOwnEndings, { bom, endings: 'lf' })
    }
    const reverted = edits.reduceRight((current, { undo }) => undo?.(current, resolver) ?? current, text)
    return reverted === text ? now : encode(reverted, { bom, endings })
  }
  const caveats = new Set(edits.flatMap(({ undo, caveat }) => (undo && caveat) || []))
  const warnings = [BY_PATCH, ...caveats, ...stays.map(notRecorded)]
  return { apply, warnings, isPartial: stays.length > 0 }
}

/** `after` with only the lines of `hunk` as they were. */
function withoutHunk(hunk: readonly DiffLine[]): (before: Buffer, after: Buffer) => Buffer {
  const spanIn = (side: 'before' | 'after'): [number, number] => {
    const numbers = hunk.flatMap((line) => line[side] ?? [])
    return [(numbers[0] ?? 1) - 1, numbers.at(-1) ?? 0]
  }
  return (before, after) => {
    if (isUtf16(before) !== isUtf16(after))
      throw new Refusal('The file’s encoding changed, so only the whole file can be reverted.')
    const encoding = isUtf16(after) ? 'utf16le' : 'latin1'
    const old = linesOf(before.toString(encoding))
    const made = linesOf(after.toString(encoding))
    const [start, end] = spanIn('after')
    return Buffer.from(
      [...made.slice(0, start), ...old.slice(...spanIn('before')), ...made.slice(end)].join(''),
      encoding,
    )
  }
}

async function partOf(pair: FilePair, part: number): Promise<Undoing | null> {
  const diff = pair.unknown ? undefined : await diffOfPair(pair, true)
  const hunks =
    diff?.type === 'text' ? hunksIn(diff.lines).filter((hunk) => Object.values(countLines(hunk)).some(Boolean)) : []
  const count = pair.unknown ? pair.calls().length : hunks.length
  if (part >= count)
    throw new Refusal(`${pair.path} has ${counted(count, pair.unknown ? 'recorded call' : 'hunk')} here.`)
  return pair.unknown
    ? byCalls(pair.calls().slice(part, part + 1))
    : byMerge(pair, withoutHunk(hunks[part] as DiffLine[]))
}

/** For a file that was probably new. Deleting it is left to the user to ask for. */
function byDeleting(pair: FilePair): Undoing {
  const { apply, warnings } = byMerge(pair)
  return { apply, warnings: [MAY_HAVE_EXISTED, ...warnings], isPartial: true, deletes: true }
}

/** Reverts each of the agent's parts of the change, newest first, so that others' changes between them stay. */
function undoingOfOwn(pair: AuthoredPair, own: readonly ChangePart[]): Undoing | null {
  const steps = own.flatMap((part) => undoingOfAll(part) ?? [])
  if (steps.length === 0) return null
  async function apply(now: Buffer | null, resolver: Resolver): Promise<Buffer | null> {
    let bytes = now
    for (const step of steps.toReversed()) bytes = await step.apply(bytes, resolver)
    return bytes
  }
  const staying = steps.length < own.length ? own.filter((part) => !undoingOfAll(part)) : []
  const others = pair.parts.filter(({ isReverted }) => !isReverted)
  const cautions = own.flatMap(({ caution, onlyCopy }) => onlyCopy ?? caution ?? [])
  const warnings = [
    ...cautions,
    ...own.flatMap(({ reason }) => reason ?? []),
    ...(others.length > 0 ? [OTHERS_STAY, ...others.flatMap(({ reason }) => reason ?? [])] : []),
    ...steps.flatMap((step) => step.warnings),
    ...staying.flatMap((part) => (part.calls().length > 0 ? part.calls().map(notRecorded) : `${whyNoDiff(part)}`)),
  ]
  const isPartial = cautions.length > 0 || staying.length > 0 || steps.some((step) => step.isPartial)
  return { apply, warnings: [...new Set(warnings)], isPartial, deletes: steps[0]?.deletes }
}

/** For a change that is not the agent's, which a revert takes out only if the user asks for that file. */
function onRequest(undoing: Undoing | null, pair: AuthoredPair): Undoing | null {
  return undoing && { ...undoing, warnings: [...authorNotes(pair), ...undoing.warnings], isPartial: true }
}

/** The agent's parts as one change. It gives the file's path, kind and mode after the revert. */
function spanOf(pair: AuthoredPair, own: readonly ChangePart[]): FilePair {
  const first = own[0]
  const last = own.at(-1)
  if (!first || !last) return pair
  const keepsMode = ({ before, after }: FilePair): boolean =>
    !before || !after || (after.kind !== 'absent' && isExecutable(before) === isExecutable(after))
  const change = first.change === 'added' ? 'added' : last.change === 'deleted' ? 'deleted' : 'modified'
  const from = own.find((part) => part.from !== undefined)?.from
  return { ...pair, from, change, before: first.before, after: own.every(keepsMode) ? first.after : last.after }
}

function undoingOfAll(pair: FilePair): Undoing | null {
  const { unknown, before, after, change } = pair
  if (isPureRename(pair)) return { apply: async (now) => now, warnings: [] }
  if (unknown && !pair.before && !pair.exists.before && existing(after) && pair.calls()[0]?.mayCreate)
    return byDeleting(pair)
  if (unknown) return change === 'modified' ? byCalls(pair.calls()) : null
  // A side in doubt may hold someone else's work, which the calls themselves do not.
  const stated = change === 'modified' && (before?.doubt || after?.doubt) ? byCalls(pair.calls()) : null
  return stated && !stated.isPartial ? stated : byMerge(pair)
}

function wantedFor(pair: FilePair, path: string, kind: Wanted['kind'], undoing: Undoing, onto: Wanted['onto']): Wanted {
  const { before, after } = pair
  const keepsMode =
    before && existing(after) && pair.from === undefined && isExecutable(before) === isExecutable(after as SnapshotFile)
  const { warnings, isPartial } = undoing
  const origin = pair.change !== 'modified' && before ? before.origin : 'derived'
  return {
    path,
    kind,
    origin,
    mode: keepsMode ? null : (before?.mode ?? null),
    harness: isHarness(pair),
    warnings,
    isOptional: isPartial,
    onto,
  }
}

function movedBack(pair: FilePair, from: string, undoing: Undoing): Wanted[] {
  async function contentAtSource(disk: OnDisk, resolver: Resolver): Promise<Buffer | null> {
    const there = disk(from)
    const here = disk(pair.path)
    if (here && there) throw new Refusal(`${from} was created again later, so ${pair.path} cannot be moved back.`)
    if (!here && !there) throw new Refusal(`${pair.path} was deleted or moved later.`)
    return here ? undoing.apply(here, resolver) : there
  }
  // The file's conflicts are listed once, under the name that it is moved back to.
  const removal = wantedFor(pair, pair.path, 'absent', undoing, (disk) =>
    contentAtSource(disk, () => 'keep').then(() => null),
  )
  return [
    { ...wantedFor(pair, from, existing(pair.before)?.kind ?? 'file', undoing, contentAtSource), modeOf: pair.path },
    { ...removal, needs: from },
  ]
}

export interface Reverting {
  files: Wanted[]
  unknown: { path: string; reason: string }[]
}

/** With `part`, reverts only the hunk or call with that index, and does not move a renamed file back. */
export async function revertingOf(pairs: readonly AuthoredPair[], part?: number): Promise<Reverting> {
  const files: Reverting['files'] = []
  const unknown: Reverting['unknown'] = []
  for (const whole of pairs) {
    const own = part === undefined ? whole.parts.filter(({ isReverted }) => isReverted) : []
    const pair = spanOf(whole, own)
    const { path, from, before, change } = pair
    const undoing =
      own.length > 0
        ? undoingOfOwn(whole, own)
        : onRequest(part === undefined ? undoingOfAll(pair) : await partOf(pair, part), whole)
    if (!undoing) {
      const why = whyNoDiff(own.find((each) => each.unknown) ?? pair)
      unknown.push({
        path,
        reason: [...authorNotes(whole), why, 'There is no recorded edit to revert instead.'].join(' '),
      })
    } else if (from !== undefined && part === undefined) files.push(...movedBack(pair, from, undoing))
    else {
      const isNew = change === 'added' || undoing.deletes
      const kind = isNew ? 'absent' : (existing(before)?.kind ?? 'file')
      const wanted = wantedFor(pair, path, kind, undoing, (disk, resolver) => undoing.apply(disk(path), resolver))
      files.push(part !== undefined && change === 'modified' ? { ...wanted, mode: null } : wanted)
    }
  }
  return { files, unknown }
}
