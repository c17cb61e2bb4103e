// For each line of a file on disk, the step that wrote it, in any history. It needs only the library's digests.
import { dirname } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import type { BlamedStep, FileBlame } from '../../../shared/file-blame.ts'
import { committedBytesAt } from '../../files/git/times.ts'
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
import { type LineCounts, LineTracer } from './tracing.ts'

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

/** The steps that wrote to the file under this name, oldest first. */
function editsUnderName(library: Library, spellings: readonly string[]): Candidate[] {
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
  return found.map((edit) => ({ ...edit, isElsewhere: edit.match !== 'within' }))
}

/** The steps that wrote to the file, oldest first, with those that wrote it under its earlier names. */
function editsOfFile(library: Library, spellings: readonly string[]): Candidate[] {
  const sourceOf = ({ writings }: Candidate): string | undefined => writings?.find((each) => each.movedFrom)?.movedFrom
  const idOf = ({ history, call, file }: Candidate): string => `${history.key} ${call} ${file}`
  let edits = editsUnderName(library, spellings)
  let all = edits
  for (let moves = 0; moves < MOST_MOVES; moves++) {
    const move = edits.findLast(sourceOf)
    const source = move && sourceOf(move)
    if (!move || source === undefined) break
    // After the move, the old name may belong to another file.
    edits = editsUnderName(library, [resolvePath(move.root, source)])
      .filter(({ time }) => (time ?? 0) <= (move.time ?? 0))
      .map((edit) => ({ ...edit, isElsewhere: edit.isElsewhere || move.isElsewhere }))
    // A file that is moved away and back has one name twice, and each edit must still be undone only once.
    const known = new Set(all.map(idOf))
    all = [...edits.filter((edit) => !known.has(idOf(edit))), ...all]
  }
  return all.sort((a, b) => (a.time ?? 0) - (b.time ?? 0))
}

/**
 * Another folder may hold an unrelated project with some of the same lines. So its steps count only if at least half of
 * what they wrote is found.
 */
async function trace(lines: readonly string[], edits: readonly Candidate[]): Promise<LineTracer<Candidate>> {
  const tracer = new LineTracer<Candidate>(lines)
  const countsByFolder = new Map<string | null, LineCounts>()
  const folderOf = ({ isElsewhere, root }: Candidate): string | null => (isElsewhere ? keyOfPath(root ?? '') : null)
  const pace = pacer()
  for (const edit of edits.toReversed()) {
    if (tracer.isDone) break
    const counts = countsByFolder.get(folderOf(edit)) ?? { written: 0, found: 0 }
    countsByFolder.set(folderOf(edit), counts)
    for (const writing of edit.writings?.toReversed() ?? []) tracer.take(writing, edit, counts)
    await pace()
  }
  const isUnrelated = (edit: Candidate): boolean => {
    const { written = 0, found = 0 } = countsByFolder.get(folderOf(edit)) ?? {}
    return edit.isElsewhere && found * 2 < written
  }
  const related = edits.filter((edit) => !isUnrelated(edit))
  return related.length < edits.length ? trace(lines, related) : tracer
}

/** The lines that git had before the edit, under the file's present `path` or under the name that it had then. */
async function committedLines(checkout: Checkout, path: string, { file, time }: Candidate): Promise<Set<number>> {
  const lines = new Set<number>()
  for (const name of [path, file]) {
    const bytes = await committedBytesAt(checkout, name, time ?? 0)
    if (bytes instanceof Buffer) for (const line of linesOfText(lossyText(bytes) ?? '')) lines.add(hashOfLine(line))
  }
  return lines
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
    const committed = checkout && (await committedLines(checkout, path, edit))
    for (const line of lines) if (committed?.has(hashOfLine(texts[line] as string))) tracer.steps[line] = undefined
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
