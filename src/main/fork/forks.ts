// The forks that Backtrail has made, as the window and the commands see them.
import { join, resolve } from 'node:path'
import { quote } from 'shlex'
import { Refusal } from '../../shared/errors.ts'
import type { Fork } from '../../shared/fork.ts'
import { WINDOWS_PATH } from '../../shared/projects.ts'
import { CODECS } from '../codecs/index.ts'
import { resumeCommand } from '../history/resume.ts'
import { lstatOf, realPathSoFar } from '../io/files.ts'
import { printable } from '../io/printable.ts'
import type { Library } from '../library/library.ts'
import { forkFiles, type StoredFork, SUMMARY_FILE } from '../vault/forks.ts'

export function shownFork(home: string, { id, createdAt, origin, folder, git, resume, folderNote }: StoredFork): Fork {
  const summary = join(forkFiles(home, id), SUMMARY_FILE)
  const command = resumeCommand(resume)
  return {
    id,
    createdAt,
    origin,
    folder,
    branch: git?.branch ?? null,
    command,
    folderNote,
    summary: lstatOf(summary) && summary,
  }
}

/** Oldest first. */
export const liveForks = (library: Library): StoredFork[] =>
  library.attempts.refresh().filter(({ removedAt }) => removedAt === null)

/** Oldest first. */
export const shownForks = (library: Library): Fork[] =>
  liveForks(library).map((fork) => shownFork(library.options.home, fork))

/** `name` is a fork's id or its folder. */
export function findFork(library: Library, name: string): StoredFork {
  const path = realPathSoFar(resolve(name))
  const fork = library.attempts.refresh().findLast(({ id, folder }) => id === name || folder === path)
  if (fork?.removedAt) throw new Refusal(`The fork in ${fork.folder} has already been removed.`)
  if (!fork) throw new Refusal(`${name} is not a fork that Backtrail made. \`backtrail forks\` lists them.`)
  return fork
}

/**
 * The fork's command with a first prompt. `hasPrompt` is false where the agent does not take one, or where it cannot be
 * quoted safely, as with some characters on Windows.
 */
export function commandWithPrompt(
  { resume, origin }: StoredFork,
  typed: string,
): { command: string; hasPrompt: boolean } {
  const command = resumeCommand(resume)
  if (!resume || command === null) throw new Refusal('This fork has no command that continues its conversation.')
  const forker = CODECS.find(({ source }) => source === origin.source)?.forker
  const option = forker?.promptOption
  // An agent would take a leading dash for an option, a leading @ for a file to attach, and a single word for a subcommand.
  const prompt = printable(typed.trim())
    .replaceAll('\t', '  ')
    .replace(/^(?=[-@]|\S+$)/, ' ')
  if (prompt === '') return { command, hasPrompt: true }
  if (forker?.takesNoPromptOnResume && resume.argv.length > 1) return { command, hasPrompt: false }
  const words = option ? [option, prompt] : [prompt]
  if (!WINDOWS_PATH.test(resume.cwd ?? ''))
    return { command: [command, ...words.map(quote)].join(' '), hasPrompt: true }
  const whole = resumeCommand({ ...resume, argv: [...resume.argv, ...words.map((word) => word.replace(/\n+/g, ' '))] })
  return { command: whole ?? command, hasPrompt: whole !== null }
}
