// Checks the user's own editor command. A file's name comes from a store, so the command must neither run the file nor
// hand its name to a shell.
import { join, win32 } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import { findProgram, type Machine } from './known-editors.ts'

/** Programs that run a file, read its name as code, or let the system choose what to do with it. */
const RUNNERS =
  /^((ba|da|z|k|c|tc|fi)?sh|nu|cmd|powershell|pwsh|wsl|wt|ssh|[wc]script|osascript|node|python[\d.]*|perl|ruby|start|explorer|rundll32|open|gio|mimeopen|wslview|\w+-open\d?|kioclient\d?)$/i

/** `{file}` may be joined to an option or a line number, but is never part of a command line inside one argument. */
const PLAIN_FILE_WORD = /^(--?[\w-]+=)?\{file\}([:,(]\{line\}[\d:,)]*)?$/

/** Quotes group words. A backslash is an ordinary character, as it is in Windows paths. */
function wordsOf(command: string): string[] {
  const word = /(?:[^\s"']+|"[^"]*"|'[^']*')+/g
  if (command.replace(word, '').trim() !== '') throw new Refusal('A quotation mark in the command is not closed.')
  return (command.match(word) ?? []).map((each) => each.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'))
}

const nameOf = (word: string): string => win32.basename(word).replace(/\.exe$/i, '')

/** Returns the program's absolute path, then its arguments. Throws a `Refusal` that says what to change. */
export function customWords(command: string, machine: Machine): string[] {
  const [name, ...given] = wordsOf(command)
  if (!name || /\{(file|line)\}/.test(name)) throw new Refusal('The command must start with the editor’s program.')
  const args = given.some((word) => word.includes('{file}')) ? given : [...given, '{file}']
  const runner = [name, ...args].map(nameOf).find((word) => RUNNERS.test(word))
  if (runner) throw new Refusal(`${runner} could run the file or its name. Name the editor’s own program instead.`)
  if (args.some((word) => word.includes('{file}') && !PLAIN_FILE_WORD.test(word)))
    throw new Refusal('Give {file} as an argument of its own, such as {file}, {file}:{line} or --file={file}.')
  if (
    args.some(
      (word, index) => word.includes('{file}') && index > 0 && /^(-[ex]|--command)$/.test(args[index - 1] ?? ''),
    )
  )
    throw new Refusal('That option would run the file. Name the editor between it and {file}.')
  if (/\.(cmd|bat|ps1)$/i.test(name)) throw new Refusal(`${name} needs a shell. Name the editor’s .exe file instead.`)
  const program = findProgram(/^~[\\/]/.test(name) ? join(machine.home, name.slice(2)) : name, machine)
  if (!program) throw new Refusal(`The program ${name} was not found. Give its full path, in quotes if it has spaces.`)
  return [program, ...args]
}
