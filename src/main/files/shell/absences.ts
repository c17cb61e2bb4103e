// The files that a reading command, such as `cat notes.md`, reported as missing.
import { parse } from 'unbash'
import { resolvePath } from '../../history/paths.ts'
import type { FileEvent } from '../events.ts'
import { argvOf } from './reads.ts'
import { isLiteral } from './words.ts'

const MISSING =
  /^(cat|head|nl|wc|ls|sed): (?:cannot (?:access|open) |can't read )?'?(.+?)'?(?: for reading)?: No such file or directory\r?$/gm
/** Programs that do not change the folder, run another program or create a file. */
const READER = /^(cat|head|nl|wc|ls|pwd|sed -n [\d,$]+p)( |$)/
const LONGEST = 1000

/** The words of each command, or undefined unless all of them only read. */
function readersIn(command: string): string[][] | undefined {
  const { commands, errors } = parse(command)
  const parts = commands
    .flatMap(({ command: node }) => (node.type === 'AndOr' ? node.commands : node))
    .flatMap((node) => (node.type === 'Pipeline' ? node.commands : node))
  const argvs = parts.map((part) => (part.type === 'Command' && argvOf(part)) || [])
  return !errors?.length && argvs.every((argv) => READER.test(argv.join(' '))) ? argvs : undefined
}

/** `output` must be that of a command that failed, with its standard error. Otherwise the message may be a file's text. */
export function shellAbsences(command: string, cwd: string | null, output: string): FileEvent[] {
  if (!cwd || command.length > LONGEST || !output.includes('No such file or directory')) return []
  const readers = readersIn(command) ?? []
  return [...output.matchAll(MISSING)].flatMap(([, program, name = '']): FileEvent[] => {
    const isAsked = isLiteral(name) && readers.some(([first, ...args]) => first === program && args.includes(name))
    return isAsked ? [{ type: 'content', path: resolvePath(cwd, name), content: 'absent' }] : []
  })
}
