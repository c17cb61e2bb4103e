// The arguments of a program, and what they say that it does to files.
import type { NewMode, PossibleWrite, Risk } from '../events.ts'

/** One source of `cp` or `mv`. */
export interface Transfer {
  source: string
  target: string
  isMove: boolean
  /** The command works only if the target is a folder. */
  isIntoFolder: boolean
  /** If the command succeeds, it has put the whole source at the target or inside it. */
  isPlain: boolean
}

export interface ProgramEffects {
  /** The program may change any file. */
  runsCode?: boolean
  /** As `runsCode`, but only through git hooks, which are not expected to make files. */
  runsHooks?: boolean
  /** The risk to every file, for a program whose purpose is to change files that it does not name. */
  everywhere?: Risk
  /** Files or folders that it may change. */
  names?: string[]
  /** Files or folders that it is meant to change. */
  changes?: string[]
  /** As `changes`, and none is a folder. */
  files?: string[]
  /** Paths that are deleted if the program succeeds. */
  removes?: string[]
  /** Files or folders whose mode it is meant to change. */
  modes?: string[]
  /** The mode that `modes` have if the program succeeds. */
  newMode?: NewMode
  /** What it copies or moves. */
  transfers?: Transfer[]
  /** Applies to `everywhere` if that is set, and otherwise to `changes`. */
  git?: PossibleWrite['git']
  /** The folder that it runs in, if that is not the shell's. */
  folder?: string
  /** Shell code that it runs. */
  scripts?: string[]
}

export const setOf = (names: string): ReadonlySet<string> => new Set(names.trim().split(/\s+/))

export const isFlag = (word: string): boolean => word.startsWith('-')
export const hasFlag = (args: readonly string[], letter: string, long: string): boolean =>
  args.some((word) => word.startsWith(`--${long}`) || (/^-[^-]/.test(word) && word.includes(letter)))

export function operandsOf(args: readonly string[]): string[] {
  const end = args.indexOf('--')
  return end < 0 ? args.filter((word) => !isFlag(word)) : [...operandsOf(args.slice(0, end)), ...args.slice(end + 1)]
}
