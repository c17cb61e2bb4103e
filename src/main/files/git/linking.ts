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

export const isDuring = ({ time }: Pick<ReflogEntry, 'time'>, { from, to }: { from: number; to: number }): boolean =>
  time + 1000 > from && time <= to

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
  if (action === 'Branch')
    return (
      command.action === 'branch' &&
      hasFlag(
        command.args.map((word) => word.toLowerCase()),
        'm',
        'move',
      )
    )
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

/** `entries` and `calls` are in order of time, and no commit has two entries that make it. */
export function linkCalls(entries: readonly ReflogEntry[], calls: readonly ShellCall[]): Links {
  const links: Links = { entries: new Map(), printed: [] }
  const used = new Set<GitCommand>()
  const made = entries.filter(isNewCommit)
  const freeCommands = (call: ShellCall, entry: ReflogEntry): GitCommand[] =>
    call.git.filter((command) => !used.has(command) && canWrite(command, entry))
  const states = (command: GitCommand, call: ShellCall, entry: ReflogEntry): boolean =>
    statedSubjects(command, call)?.includes(firstLine(subjectOf(entry))) ?? false
  function link(entry: ReflogEntry, call: ShellCall, command: GitCommand | undefined): void {
    links.entries.set(entry, call)
    if (command && !command.isRepeated && !MANY_ENTRIES.has(command.action)) used.add(command)
  }

  const seen = new Set<string>()
  for (const call of calls) {
    const commits = call.git.some(({ action }) => COMMITTING.has(action))
    for (const commit of call.printed) {
      if (seen.has(commit.hash)) continue
      const entry = made.find(({ to }) => to.startsWith(commit.hash))
      if (!commits && !(entry && isDuring(entry, call))) continue
      seen.add(commit.hash)
      const free = entry ? freeCommands(call, entry) : []
      if (entry) link(entry, call, free.find((command) => states(command, call, entry)) ?? free[0])
      else links.printed.push({ commit, call })
    }
  }

  // A call that failed may have been tried again within the same second.
  const successesFirst = calls.toSorted((a, b) => Number(a.hasFailed) - Number(b.hasFailed))
  for (const entry of made.filter((each) => !links.entries.has(each))) {
    for (const call of successesFirst.filter((each) => isDuring(entry, each))) {
      const command = freeCommands(call, entry).find((each) => states(each, call, entry))
      if (!command && !passesSubject(call, subjectOf(entry))) continue
      link(entry, call, command)
      break
    }
  }

  const guessed: ReflogEntry[] = []
  for (const entry of entries.filter((each) => !links.entries.has(each))) {
    const isCommit = actionOf(entry) === 'commit'
    for (const call of calls.filter((each) => isDuring(entry, each) && !(isCommit && each.hasFailed))) {
      const command = freeCommands(call, entry).find(
        (each) => !isCommit || (statedSubjects(each, call)?.some((subject) => fits(subject, subjectOf(entry))) ?? true),
      )
      if (!command) continue
      link(entry, call, command)
      guessed.push(entry)
      break
    }
  }
  const unexplained = made.filter((entry) => !links.entries.has(entry))
  for (const entry of guessed.filter(isNewCommit)) {
    const call = links.entries.get(entry) as ShellCall
    const couldBeOwn = (other: ReflogEntry): boolean =>
      isDuring(other, call) &&
      call.git.some(
        (command) =>
          canWrite(command, other) &&
          (statedSubjects(command, call)?.some((subject) => fits(subject, subjectOf(other))) ?? true),
      )
    if (unexplained.some(couldBeOwn)) links.entries.delete(entry)
  }
  return links
}
