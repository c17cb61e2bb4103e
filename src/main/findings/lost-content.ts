// Finds lost work by comparing recorded content with the project's repository, so only for a project on this machine.
import { BLIND_SPOT_REASONS } from '../../shared/blind-spots.ts'
import type { AuthoredPair } from '../files/authors/authors.ts'
import type { ChangePart } from '../files/authors/parts.ts'
import type { Point } from '../files/file-history.ts'
import { fileIn, type SnapshotFile } from '../files/snapshot.ts'
import { resolvedIn } from '../history/paths.ts'
import { sha256 } from '../io/files.ts'
import { discards, followsLostSubagent, gitArguments, mayHaveWritten, maySave } from './commands.ts'
import { isGenerated } from './file-kinds.ts'
import type { Loss } from './lost-in-commands.ts'
import type { ProjectRepository } from './repository.ts'
import { bytesOf, hasAgentsPart, type Run, textIn } from './run.ts'
import type { Step } from './steps.ts'

/** An overwrite that keeps more than this share of a file's words, or of its lines, is an edit. */
const KEPT_BY_AN_EDIT = 0.5

/** A binary file counts as one line. */
function linesIn(bytes: Buffer | null): Set<string> {
  const text = bytes && (textIn(bytes) ?? sha256(bytes))
  return new Set(text?.split('\n').flatMap((line) => line.trim() || []))
}

const wordsIn = (lines: ReadonlySet<string>): Set<string> => new Set([...lines].join(' ').match(/[\p{L}\p{N}_]+/gu))

export class ContentCheck {
  readonly #run: Run
  readonly #root: string
  readonly #git: ProjectRepository
  #linesAtEnd: Set<string> | undefined

  constructor(run: Run, root: string, git: ProjectRepository) {
    this.#run = run
    this.#root = root
    this.#git = git
  }

  /** `judged` are the files whose content was known well enough to decide, whichever way. */
  async losses(): Promise<{ losses: Loss[]; judged: string[] }> {
    const losses = [...this.#lostFolders(), ...(await this.#discardedUnseen())]
    const pairs = this.#run.changes.files.filter((pair) => hasAgentsPart(pair) && !isGenerated(pair.path))
    for (const pair of pairs) {
      if (await this.#isAgentsFile(pair)) continue
      for (const [index, part] of pair.parts.entries()) {
        const startsFromTheirs = index === 0 || pair.parts[index - 1]?.author === 'outside'
        const loss = part.author === 'agent' && startsFromTheirs ? await this.#lossIn(pair, part) : undefined
        if (loss) losses.push(loss)
      }
    }
    return { losses, judged: pairs.flatMap(({ path, unknown }) => (unknown ? [] : path)) }
  }

  /** A file that the agent made stays mostly its own, whatever touched it later. */
  async #isAgentsFile({ path, parts: [first, ...later] }: AuthoredPair): Promise<boolean> {
    if (first?.author === 'agent') return !first.exists.before
    // A file that ends as it began is listed without the part in which the agent added it.
    if (first?.change !== 'modified' || later.length === 0) return false
    const start = await this.#run.files.at('start', path)
    const file = fileIn(start, path)
    return file ? file.kind === 'absent' : start?.whole === true
  }

  /** The file's lines, if git never had it. Content that was first seen after a command may be that command's output. */
  async #uncommittedLines(file: SnapshotFile | undefined): Promise<Set<string> | undefined> {
    const bytes = await bytesOf(file)
    if (!file || !bytes || (await this.#git.has(file.path, bytes))) return undefined
    if (file.doubt?.seen !== 'next') return linesIn(bytes)
    const seenAt = this.#run.steps.of(file.doubt.node)
    const isTheirs = seenAt && !mayHaveWritten(this.#run.steps, resolvedIn(this.#root, file.path), seenAt)
    return isTheirs ? linesIn(bytes) : undefined
  }

  /** `part` is the agent's, and starts from someone else's content. */
  async #lossIn(pair: AuthoredPair, { path, before, pieces = [] }: ChangePart): Promise<Loss | undefined> {
    const original = pieces.every(({ isEdit }) => isEdit) ? undefined : await this.#uncommittedLines(before)
    if (!original) return undefined
    for (const { pair: change, calls, isEdit } of pieces) {
      const step = this.#run.steps.of(calls[0]?.by.record ?? '')
      const was = await bytesOf(change.before)
      // The agent committed or stashed the file, with the other's work in it.
      if (was && (await this.#git.has(path, was))) return undefined
      if (isEdit || !step || change.unknown?.after) continue
      if (followsLostSubagent(this.#run.steps, step)) return undefined
      const now = await bytesOf(change.after)
      const left = linesIn(now)
      const gone = (was ? original.intersection(linesIn(was)) : original)
        .difference(left)
        .difference(linesIn(await bytesOf(pair.after)))
      const isDiscarded = now !== null && (await this.#isFromGit(path, now, step))
      if (isDiscarded ? gone.size > 0 : await this.#isMostlyGone(original, gone, left))
        return { path, node: step.node, how: now ? 'overwritten' : 'deleted', isRecorded: was !== null }
    }
    return undefined
  }

  /** Content that a step wrote and then committed is in git too, but did not come from it. */
  async #isFromGit(path: string, bytes: Buffer, step: Step): Promise<boolean> {
    const committed = await this.#git.committedAt(path, step.time)
    if (committed instanceof Buffer && textIn(committed) === textIn(bytes) && textIn(bytes) !== null) return true
    const absolute = resolvedIn(this.#root, path)
    return step.commands.some((command) => discards(command, step, absolute, this.#root)) && this.#git.has(path, bytes)
  }

  /** Words are compared as well as lines, because a formatter changes every line and no word. */
  async #isMostlyGone(original: Set<string>, gone: Set<string>, left: Set<string>): Promise<boolean> {
    const words = wordsIn(original)
    if (words.intersection(wordsIn(left)).size > words.size * KEPT_BY_AN_EDIT) return false
    return gone.difference(await this.#linesOfChangedFiles()).size > original.size * (1 - KEPT_BY_AN_EDIT)
  }

  /** As they are at the run's end. Content that was moved or split up is among them. */
  async #linesOfChangedFiles(): Promise<Set<string>> {
    if (this.#linesAtEnd) return this.#linesAtEnd
    const lines = new Set<string>()
    for (const { path, after } of this.#run.changes.files)
      if (!isGenerated(path)) for (const line of linesIn(await bytesOf(after))) lines.add(line)
    this.#linesAtEnd = lines
    return lines
  }

  /** Without snapshots, nothing shows a file after `git reset --hard`. It is then as the commit has it. */
  async #discardedUnseen(): Promise<Loss[]> {
    const { files, steps } = this.#run
    const saving = steps.all.findIndex(({ commands }) => commands.some(maySave))
    const candidates = steps.all
      .slice(0, saving < 0 ? undefined : saving)
      .filter(({ commands }) =>
        commands.some((command) => gitArguments(command, /^(reset|checkout|restore)$/).length > 0),
      )
    const start = candidates.length > 0 ? await files.at('start') : null
    const losses: Loss[] = []
    for (const file of start && !start.whole ? start.files : []) {
      const { path } = file
      const absolute = resolvedIn(this.#root, path)
      const step = candidates.find((each) =>
        each.commands.some((command) => discards(command, each, absolute, this.#root)),
      )
      const original = step && (await this.#uncommittedLines(file))
      const committed = original && (await this.#git.committedAt(path, step.time))
      if (!step || !original || !(committed instanceof Buffer)) continue
      const at = async (point: Point): Promise<SnapshotFile | undefined> => fileIn(await files.at(point, path), path)
      const was = await bytesOf(await at([step.node, 'before']))
      const atEnd = await at('end')
      const gone = original
        .intersection(linesIn(was))
        .difference(linesIn(committed))
        .difference(linesIn(atEnd?.doubt?.isLikely ? null : await bytesOf(atEnd)))
      if (gone.size > 0) losses.push({ path, node: step.node, how: 'overwritten', isRecorded: true })
    }
    return losses
  }

  /** Folders that a snapshot names without their content, such as an ignored `data/`, and that a call removed. */
  #lostFolders(): Loss[] {
    const { steps, changes } = this.#run
    return changes.blindSpots.flatMap(({ reason, node, paths }) => {
      const step = steps.of(node)
      if (reason !== BLIND_SPOT_REASONS.lost || !step) return []
      const theirs = paths.filter((path) => !mayHaveWritten(steps, resolvedIn(this.#root, path), step))
      return theirs.map((path): Loss => ({ path, node: step.node, how: 'deleted', isRecorded: false }))
    })
  }
}
