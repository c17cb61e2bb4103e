// For each line of a file on disk, the step that wrote it, in any history. It needs only the library's digests.
import { dirname } from 'node:path'
import { Refusal, unlessRefused } from '../../../shared/errors.ts'
import type { BlamedStep, FileBlame } from '../../../shared/file-blame.ts'
import { lossyText } from '../../files/text-form.ts'
import { hashOfLine, linesOfText, MOST_CHARACTERS } from '../../history/digest/writing.ts'
import { resolvePath } from '../../history/paths.ts'
import { readBytes, statOf } from '../../io/files.ts'
import { inMib } from '../../io/limits.ts'
import { pacer } from '../../io/pacing.ts'
import type { Library } from '../../library/library.ts'
import { Checkout } from '../../storage/git/worktree/checkout.ts'
import { editsIn, type FoundEdit } from '../log/log.ts'
import { keyOfPath, matcherOf } from '../log/matching.ts'
import { pathInOtherFolder } from './other-folders.ts'
import { LineTracer, type Share } from './tracing.ts'

const MOST_MOVES = 10
const MOST_BYTES = 4 * MOST_CHARACTERS

interface Candidate extends FoundEdit {
  /** The call wrote to another folder than the file's. */
  isElsewhere: boolean
}

function linesOfFile(path: string): string[] {
  const stats = statOf(path)
  if (!stats) throw new Refusal(`${path} does not exist. Its log lists what was done to it.`)
  if (!stats.isFile()) throw new Refusal(`${path} is not a file.`)
  if (stats.size > MOST_BYTES) throw new Refusal(`${path} is larger than ${inMib(MOST_BYTES)}.`)
  const text = lossyText(readBytes(path))
  if (text === null) throw new Refusal(`${path} is binary.`)
  return linesOfText(text)
}

/** The steps that wrote to the file, oldest first, with those that wrote it under its earlier names. */
function editsOfFile(library: Library, spellings: readonly string[], moves = 0): Candidate[] {
  const file = resolvePath(null, spellings[0] as string)
  const own = matcherOf(spellings)
  const found = editsIn(
    library,
    library.all(),
    (where) => {
      const matchOf = own(where)
      const other = pathInOtherFolder(where, file)
      return (path) => (matchOf(path) === 'within' ? 'within' : path === other ? 'above' : null)
    },
    true,
  )
  const edits = found.map((edit) => ({ ...edit, isElsewhere: edit.match !== 'within' }))
  const move = edits.findLast(({ writings }) => writings?.some(({ movedFrom }) => movedFrom))
  const source = move?.writings?.find(({ movedFrom }) => movedFrom)?.movedFrom
  if (!move || source === undefined || moves === MOST_MOVES) return edits
  const earlier = editsOfFile(library, [resolvePath(move.root, source)], moves + 1)
    .filter(({ time }) => (time ?? 0) <= (move.time ?? 0))
    .map((edit) => ({ ...edit, isElsewhere: edit.isElsewhere || move.isElsewhere }))
  return [...earlier, ...edits].sort((a, b) => (a.time ?? 0) - (b.time ?? 0))
}

/**
 * Another folder may hold an unrelated project with some of the same lines. So its steps count only if at least half of
 * what they wrote is found.
 */
async function trace(lines: readonly string[], edits: readonly Candidate[]): Promise<LineTracer<Candidate>> {
  const tracer = new LineTracer<Candidate>(lines)
  const shares = new Map<string | null, Share>()
  const folderOf = ({ isElsewhere, root }: Candidate): string | null => (isElsewhere ? keyOfPath(root ?? '') : null)
  const pace = pacer()
  for (const edit of edits.toReversed()) {
    if (tracer.isDone) break
    const share = shares.get(folderOf(edit)) ?? { written: 0, found: 0 }
    shares.set(folderOf(edit), share)
    for (const writing of edit.writings?.toReversed() ?? []) tracer.take(writing, edit, share)
    await pace()
  }
  const isUnrelated = (edit: Candidate): boolean => {
    const { written = 0, found = 0 } = shares.get(folderOf(edit)) ?? {}
    return edit.isElsewhere && found * 2 < written
  }
  const related = edits.filter((edit) => !isUnrelated(edit))
  return related.length < edits.length ? trace(lines, related) : tracer
}

/** The lines that the file had in the commit that was checked out before `time`. */
async function committedLines(checkout: Checkout | null, path: string, time: number | null): Promise<Set<number>> {
  const commit = checkout?.moves.findLast((move) => move.time + 1000 <= (time ?? 0))?.to ?? checkout?.moves[0]?.to
  const entry = commit && (await checkout?.entryAt(commit, path))
  const bytes =
    checkout && entry && entry.kind === 'file' ? await unlessRefused(checkout.repository.blob(entry.oid)) : null
  return new Set(bytes ? linesOfText(lossyText(bytes) ?? '').map(hashOfLine) : [])
}

/** `spellings` are absolute paths of one file. `updateDigests` returns why some histories could not be read. */
export async function blameFile(
  library: Library,
  spellings: readonly [string, ...string[]],
  updateDigests: () => Promise<string[]>,
): Promise<FileBlame> {
  const [path] = spellings
  const texts = linesOfFile(path)
  const failures = await updateDigests()
  const tracer = await trace(texts, editsOfFile(library, spellings))

  // A step that wrote over unknown content gets no credit for the lines that git already had.
  const checkout = tracer.repeated.size > 0 ? Checkout.around(dirname(path)) : null
  for (const [edit, lines] of Map.groupBy(tracer.repeated, (line) => tracer.steps[line] as Candidate)) {
    const committed = await committedLines(checkout, path, edit.time)
    for (const line of lines) if (committed.has(hashOfLine(texts[line] as string))) tracer.steps[line] = undefined
  }

  const edits = [...new Set(tracer.steps)].filter((edit) => edit !== undefined)
  const indexes = new Map(edits.map((edit, index) => [edit as Candidate | undefined, index]))
  const steps = edits.map(
    ({ history: { key }, node, time, path, label, prompt }): BlamedStep => ({ key, node, time, path, label, prompt }),
  )
  return {
    path,
    lines: texts.map((text, line) => ({ text, step: indexes.get(tracer.steps[line]) ?? null })),
    steps,
    failures,
  }
}
