// Finds lost work whose content is not recorded. Git's own output shows what was uncommitted, and what it removed:
//
//   $ git status --short     M src/cart.js       no call can have written it, so the change is the user's
//   $ git reset --hard                           destroys that change
//   $ git clean -fd         Removing notes.txt   git never had it
import { isAtOrBelow } from '../files/reach.ts'
import { simpleCommandsIn } from '../files/shell/simple-commands.ts'
import { fileIn } from '../files/snapshot.ts'
import { resolvedIn, shownPath } from '../history/paths.ts'
import { discards, gitArguments, mayHaveWritten, maySave, runsInProject } from './commands.ts'
import type { ProjectRepository } from './repository.ts'
import type { Run } from './run.ts'
import type { Command, Step, Steps } from './steps.ts'

export interface Loss {
  /** As snapshots spell it. */
  path: string
  node: string
  how: 'deleted' | 'overwritten'
  /** The content from just before `node` can be restored. */
  isRecorded: boolean
}

const SHORT_STATUS = /^(?:[ MA]M|(\?\?)) ([^"\n]+)$/gm
const LONG_STATUS = /^(Changes not staged for commit|Untracked files):\n(?: {2}\(.*\n)*\n?((?:\t.*\n?)+)/gm

/** Maps each path that `git status` lists with unstaged content to whether it is untracked. */
function statusIn({ output }: Command): Map<string, boolean> {
  const text = output.replaceAll('\r\n', '\n')
  // Some tools trim the output, which takes the first line's leading space.
  const short = text.replace(/^M (?=\S)/, ' M ').matchAll(SHORT_STATUS)
  const listed = new Map(short.map(([, untracked, path = '']) => [path, untracked !== undefined]))
  for (const [, heading = '', lines = ''] of text.matchAll(LONG_STATUS)) {
    const isUntracked = heading.startsWith('Untracked')
    const paths = lines.matchAll(isUntracked ? /^\t([^"\n]+)$/gm : /^\tmodified: +([^"(\n]+)$/gm)
    for (const [, path = ''] of paths) listed.set(path, isUntracked)
  }
  return listed
}

/** Follows what is uncommitted and not the agent's through the steps of a run. All paths are absolute. */
class UncommittedWork {
  readonly lost: { path: string; step: Step; how: Loss['how'] }[] = []
  readonly #steps: Steps
  readonly #root: string
  readonly #git: ProjectRepository | null
  /** For each file or folder, whether it is untracked. */
  #theirs = new Map<string, boolean>()
  #wasSaved = false

  constructor(steps: Steps, root: string, git: ProjectRepository | null) {
    this.#steps = steps
    this.#root = root
    this.#git = git
  }

  async follow(step: Step): Promise<void> {
    // The user may have committed between two turns.
    if (step.isPrompt) this.#theirs.clear()
    for (const command of step.commands.filter(({ hasRun }) => hasRun)) {
      const isGit = command.text.includes('git') && runsInProject(command, this.#root)
      if (isGit) this.#readStatus(command, step)
      if (maySave(command)) {
        this.#theirs.clear()
        this.#wasSaved = true
      }
      if (isGit) this.#readDiscards(command, step)
    }
    for (const { type, path: removed } of step.writes) {
      if (type !== 'removal') continue
      for (const [path, isUntracked] of this.#theirs)
        if (isAtOrBelow(path, removed)) this.#lose(path, step, isUntracked ? 'deleted' : 'overwritten')
      if (await this.#wasUntracked(removed, step)) this.#lose(removed, step, 'deleted')
    }
  }

  #lose(path: string, step: Step, how: Loss['how']): void {
    this.#theirs.delete(path)
    this.lost.push({ path, step, how })
  }

  #isTheirs(path: string, step: Step): boolean {
    return this.#theirs.has(path) || !mayHaveWritten(this.#steps, path, step)
  }

  #readStatus(command: Command, step: Step): void {
    const first = /\bgit (status|reset|checkout|restore|switch|clean)\b/.exec(command.text)?.[1]
    // A status that follows a discard in one command shows what is left.
    if (first !== 'status') return
    const listed = Array.from(
      statusIn(command),
      ([path, isUntracked]) => [resolvedIn(this.#root, path), isUntracked] as const,
    )
    this.#theirs = new Map(listed.filter(([path]) => this.#isTheirs(path, step)))
  }

  #readDiscards(command: Command, step: Step): void {
    for (const [path, isUntracked] of this.#theirs)
      if (!isUntracked && discards(command, step, path, this.#root)) this.#lose(path, step, 'overwritten')
    if (this.#wasSaved || gitArguments(command, /^clean$/).length === 0) return
    for (const [, name = ''] of command.output.matchAll(/^Removing (.+)$/gm)) {
      const path = resolvedIn(this.#root, name)
      if (this.#isTheirs(path, step)) this.#lose(path, step, 'deleted')
    }
  }

  /** An `rm` without `-f` succeeds only on a file that exists. */
  async #wasUntracked(path: string, step: Step): Promise<boolean> {
    if (!this.#git || this.#wasSaved || !isAtOrBelow(path, this.#root)) return false
    const removals = step.commands
      .flatMap(({ text }) => simpleCommandsIn(text))
      .filter(({ argv }) => argv.includes('rm'))
    const isPlain = ({ argv }: { argv: string[] }): boolean =>
      argv[0] === 'rm' && !argv.some((word) => /^-\w*f|^--force$/.test(word))
    if (removals.length === 0 || !removals.every(isPlain) || mayHaveWritten(this.#steps, path, step)) return false
    return (await this.#git.committedAt(shownPath(this.#root, path), step.time)) === 'untracked'
  }
}

export async function lossesInCommands(
  { steps, files }: Run,
  root: string,
  git: ProjectRepository | null,
): Promise<Loss[]> {
  const work = new UncommittedWork(steps, root, git)
  for (const step of steps.all) await work.follow(step)
  const losses: Loss[] = []
  for (const { path: absolute, step, how } of work.lost) {
    const path = shownPath(root, absolute)
    const before = fileIn(await files.at([step.node, 'before'], path), path)
    const atEnd = fileIn(await files.at('end', path), path)
    const isRecorded = before?.kind === 'file' && !before.doubt?.isLikely
    const isBack = isRecorded && atEnd?.version === before.version && !atEnd.doubt
    if (before?.kind !== 'absent' && !isBack) losses.push({ path, node: step.node, how, isRecorded })
  }
  return losses
}
