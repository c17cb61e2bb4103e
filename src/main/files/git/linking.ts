// Decides which call made each commit, and each other entry of a reflog.
//
// A person can commit while a call runs or waits for permission, and a reflog has only whole seconds. So time alone
// never links an entry to a call. In order of strength, the call must also:
//
//   1. have printed the commit's hash, as `git commit` does;
//   2. state the commit's subject, as `git commit -q -m SUBJECT` does; or
//   3. run the git command that the entry names, with no other entry of that kind left unexplained meanwhile.
import { actionOf, isAmend, isNewCommit, type ReflogEntry, subjectOf } from '../../storage/git/worktree/reflog.ts'
import { hasFlag, setOf } from '../shell/arguments.ts'
import { effectsOfProgram } from '../shell/programs.ts'
import { ANYTHING, GLOB, isLiteral } from '../shell/words.ts'
import type { GitCommand, PrintedCommit, ShellCall } from './calls.ts'
import { isDuring } from './times.ts'

const COMMITTING = setOf('commit merge cherry-pick revert am pull rebase')
/** The git commands that can add any number of reflog entries. */
const MANY_ENTRIES = setOf('rebase pull cherry-pick revert am branch')
/** The commands that write entries under another name than their own. */
const WRITTEN_BY: Readonly<Record<string, ReadonlySet<string>>> = {
  checkout: setOf('checkout switch'),
  reset: setOf('reset stash merge'),
}

export interface Links {
  entries: Map<ReflogEntry, ShellCall>
  /** The commits that calls printed and that no reflog has. */
  printed: { commit: PrintedCommit; call: ShellCall }[]
}

/** The first `-m` of `git commit`, as it is spelled. */
function messageOf({ args }: GitCommand): string | undefined {
  for (const [index, word] of args.entries()) {
    const attached = /^(?:--message=?|-[aenqsv]*m)(.*)$/s.exec(word)?.[1]
    if (attached !== undefined) return attached || args[index + 1]
  }
  return undefined
}

const firstLine = (text: string): string => text.trim().split('\n', 1)[0]?.replace(/\s+/g, ' ').trim() ?? ''

/** The subject that a `git commit` was given, as it is spelled. Undefined where it comes from a file or a commit. */
function statedSubjects(command: GitCommand, { commands }: ShellCall): string[] | undefined {
  const message = messageOf(command)
  const documents = commands.flatMap(({ input }) => (input ? firstLine(input) : []))
  const readsDocument =
    message === undefined ? command.args.some((word) => /^(-\w*F|--file)/.test(word)) : message === ANYTHING
  if (readsDocument && documents.length > 0) return documents
  return message === undefined ? undefined : [firstLine(message)]
}

/** The literal parts of a subject such as "Add $name" all occur. A commit-msg hook may have added to them. */
function fits(spelling: string, subject: string): boolean {
  const parts = spelling.replaceAll(GLOB, ANYTHING).split(ANYTHING)
  return parts.every((part) => subject.includes(part.trim()))
}

function canWrite(command: GitCommand, entry: ReflogEntry): boolean {
  const action = actionOf(entry)
  if (action === 'Branch') {
    const flags = command.args.map((word) => word.toLowerCase())
    return command.action === 'branch' && hasFlag(flags, 'm', 'move')
  }
  const target = entry.message.split(' ').at(-1)
  const mayName = (word: string): boolean =>
    word === target || word === '-' || word.endsWith(`/${target}`) || !isLiteral(word)
  if (action === 'checkout' && !command.args.some(mayName)) return false
  if (action !== 'commit') return WRITTEN_BY[action]?.has(command.action) ?? action === command.action
  if (command.action !== 'commit') return COMMITTING.has(command.action) && command.args.includes('--continue')
  return command.args.includes('--amend') === isAmend(entry) && !command.args.includes('--dry-run')
}

/** A script or a git alias was given the whole subject as one argument. A single word could be a coincidence. */
function passesSubject({ commands }: ShellCall, subject: string): boolean {
  return (
    subject.includes(' ') &&
    commands.some(
      ({ argv }) =>
        Object.keys(effectsOfProgram(argv, '')).length > 0 &&
        !(argv[0] === 'git' && argv.includes('commit')) &&
        argv.some((word) => isLiteral(word) && firstLine(word) === subject),
    )
  )
}

function statesSubject(command: GitCommand, call: ShellCall, entry: ReflogEntry): boolean {
  return statedSubjects(command, call)?.includes(firstLine(subjectOf(entry))) ?? false
}

/** False only if the command states another subject than the entry's. */
function allowsSubject(command: GitCommand, call: ShellCall, entry: ReflogEntry): boolean {
  return statedSubjects(command, call)?.some((subject) => fits(subject, subjectOf(entry))) ?? true
}

/** Has one method for each of the rules at the top of this file. Each skips the entries that are linked already. */
class Linker {
  readonly links: Links = { entries: new Map(), printed: [] }
  readonly #entries: readonly ReflogEntry[]
  readonly #calls: readonly ShellCall[]
  /** The commands that have written the one entry that they can write. */
  readonly #used = new Set<GitCommand>()

  constructor(entries: readonly ReflogEntry[], calls: readonly ShellCall[]) {
    this.#entries = entries
    this.#calls = calls
  }

  byPrintedHash(): void {
    const newCommits = this.#entries.filter(isNewCommit)
    const seen = new Set<string>()
    for (const call of this.#calls) {
      const canCommit = call.git.some(({ action }) => COMMITTING.has(action))
      for (const commit of call.printed) {
        if (seen.has(commit.hash)) continue
        const entry = newCommits.find(({ to }) => to.startsWith(commit.hash))
        // Any other call may only have printed an old log.
        if (!canCommit && !(entry && isDuring(entry.time, call))) continue
        seen.add(commit.hash)
        if (!entry) {
          this.links.printed.push({ commit, call })
          continue
        }
        const commands = this.#unusedCommands(call, entry)
        this.#link(entry, call, commands.find((each) => statesSubject(each, call, entry)) ?? commands[0])
      }
    }
  }

  bySubject(): void {
    // A call that failed may have been tried again within the same second.
    const successesFirst = this.#calls.toSorted((a, b) => Number(a.hasFailed) - Number(b.hasFailed))
    for (const entry of this.#unlinked().filter(isNewCommit)) {
      for (const call of successesFirst.filter((each) => isDuring(entry.time, each))) {
        const command = this.#unusedCommands(call, entry).find((each) => statesSubject(each, call, entry))
        if (!command && !passesSubject(call, subjectOf(entry))) continue
        this.#link(entry, call, command)
        break
      }
    }
  }

  byCommand(): void {
    const guessedCommits = new Map<ReflogEntry, ShellCall>()
    for (const entry of this.#unlinked()) {
      const isCommit = actionOf(entry) === 'commit'
      for (const call of this.#calls.filter((each) => isDuring(entry.time, each) && !(isCommit && each.hasFailed))) {
        const command = this.#unusedCommands(call, entry).find((each) => !isCommit || allowsSubject(each, call, entry))
        if (!command) continue
        this.#link(entry, call, command)
        if (isNewCommit(entry)) guessedCommits.set(entry, call)
        break
      }
    }
    // If another commit fits the call as well, one of the two is someone else's, and nothing says which.
    const unexplained = this.#unlinked().filter(isNewCommit)
    for (const [entry, call] of guessedCommits) {
      const fitsCall = (other: ReflogEntry): boolean =>
        isDuring(other.time, call) && call.git.some((each) => canWrite(each, other) && allowsSubject(each, call, other))
      if (unexplained.some(fitsCall)) this.links.entries.delete(entry)
    }
  }

  #unlinked(): ReflogEntry[] {
    return this.#entries.filter((entry) => !this.links.entries.has(entry))
  }

  #unusedCommands(call: ShellCall, entry: ReflogEntry): GitCommand[] {
    return call.git.filter((command) => !this.#used.has(command) && canWrite(command, entry))
  }

  #link(entry: ReflogEntry, call: ShellCall, command: GitCommand | undefined): void {
    this.links.entries.set(entry, call)
    if (command && !command.isRepeated && !MANY_ENTRIES.has(command.action)) this.#used.add(command)
  }
}

/** `entries` and `calls` are in order of time, and no commit has two entries that make it. */
export function linkCalls(entries: readonly ReflogEntry[], calls: readonly ShellCall[]): Links {
  const linker = new Linker(entries, calls)
  linker.byPrintedHash()
  linker.bySubject()
  linker.byCommand()
  return linker.links
}
