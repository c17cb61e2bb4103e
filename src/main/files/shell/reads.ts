// What the output of a command such as `cat FILE` or `sed -n 1,80p FILE` shows of that file.
import { type Command, type PipelineNode, parse } from 'unbash'
import { resolvePath } from '../../history/paths.ts'
import { readLines } from '../constructors.ts'
import type { FileEvent } from '../events.ts'
import { toLf, withoutBom, writtenContent } from '../text-form.ts'
import { isLiteral, spellingOf } from './words.ts'

/** How a tool records output: unchanged, perhaps without a leading BOM, or with its white space changed. */
export type Fidelity = 'exact' | 'no-bom' | 'loose'

/** The lines of a file that a command prints. */
interface Excerpt {
  path: string
  start: number
  /** The most lines that it prints. */
  limit: number
  isNumbered: boolean
  /** It ends its last line with a newline, even if the file does not. */
  mayAddNewline: boolean
}

/** A longer command is no plain read, and is not worth parsing twice. */
const LONGEST = 1000
const MENTIONS_READER = /\b(cat|sed|head|nl)\s/
/** Programs that print nothing when they succeed, unless they are given `-v`. */
const SILENT = /^(mkdir|mv|cp|rm|touch|chmod)$/
const NOT_ON_DISK = /^\/(dev|proc|sys)\//
/** Older versions of macOS's `sed` add a final newline. */
const ON_MACOS = /^\/(Users|Volumes|private)\//
/** Standard error is merged into the output. These are the messages of the readers, and of a shell's start-up files. */
const COMPLAINT = /^(-?(\S*\/)?(cat|sed|head|nl|(ba|z|da)?sh)|\S*\/(\.?\w*(profile|shrc|shenv)|\S+\.sh)):[ \d]/m
const NUMBERED = /^ *(\d+)\t/

/** Undefined unless all the words are literal and nothing is redirected. */
export function argvOf({ name, args, prefix, redirects }: Command): string[] | undefined {
  const argv = [name, ...args].map((word) => (word?.type === 'Word' ? spellingOf(word) : ''))
  return prefix.length + redirects.length === 0 && argv.every((word) => word && isLiteral(word)) ? argv : undefined
}

/** What a reader passes on of its input. `argv` is without the file. */
function filterOf(argv: readonly string[], cwd: string): Partial<Excerpt> | undefined {
  const line = argv.join(' ')
  if (line === 'cat') return {}
  if (line === 'cat -n') return { isNumbered: true }
  if (/^nl -b ?a$/.test(line)) return { isNumbered: true, mayAddNewline: true }
  const head = /^head(?: -(?:n ?)?([1-9]\d*))?$/.exec(line)
  if (head) return { limit: Number(head[1] ?? 10) }
  const [, first, last = first] = /^sed -n ([1-9]\d*)(?:,(\d+|\$))?p$/.exec(line) ?? []
  if (first === undefined) return undefined
  const limit = last === '$' ? Infinity : Math.max(1, Number(last) - Number(first) + 1)
  return { start: Number(first), limit, ...(ON_MACOS.test(cwd) && { mayAddNewline: true }) }
}

/** One reader, or one that prints a whole file into another that picks lines from it. */
function excerptOfPipeline(node: PipelineNode, cwd: string): Excerpt | undefined {
  const parts = node.type === 'Pipeline' && node.prefixes.length === 0 ? node.commands : [node]
  const [reader, ...others] = parts.map((part) => (part.type === 'Command' ? argvOf(part) : undefined))
  const name = reader?.pop()
  const own = reader && filterOf(reader, cwd)
  const picked = others.length === 0 ? {} : others[0] && filterOf(others[0], cwd)
  if (!name || name.startsWith('-') || !own || !picked || others.length > 1) return undefined
  if (others.length > 0 && (own.limit !== undefined || picked.isNumbered)) return undefined
  const path = resolvePath(cwd, name)
  if (NOT_ON_DISK.test(path)) return undefined
  return { path, start: 1, limit: Infinity, isNumbered: false, mayAddNewline: false, ...own, ...picked }
}

/** Undefined unless all of the command's output comes from one file. */
function excerptOf(command: string, start: string): Excerpt | undefined {
  const { commands, errors } = parse(command)
  const [statement] = commands
  if (errors?.length || commands.length !== 1 || !statement || statement.background) return undefined
  const { command: node } = statement
  if (node.type !== 'AndOr') return excerptOfPipeline(node, start)
  if (node.operators.includes('||')) return undefined
  let cwd = start
  for (const part of node.commands.slice(0, -1)) {
    const [program = '', ...args] = (part.type === 'Command' && argvOf(part)) || []
    const [folder = '-'] = args
    if (program === 'cd' && args.length === 1 && !folder.startsWith('-')) cwd = resolvePath(cwd, folder)
    else if (!SILENT.test(program) || args.some((word) => /^-.*[vci]/.test(word))) return undefined
  }
  return excerptOfPipeline(node.commands.at(-1) as PipelineNode, cwd)
}

function withoutNumbers(output: string, start: number): string | undefined {
  const lines = output.split(/(?<=\n)/)
  const isInOrder = lines.every((line, index) => Number(NUMBERED.exec(line)?.[1]) === start + index)
  return isInOrder ? lines.map((line) => line.replace(NUMBERED, '')).join('') : undefined
}

/** Such output cannot give a file's bytes, but shows whether a text is still the file's. */
function looseRead({ path, start, limit }: Excerpt, text: string): FileEvent {
  const squeezed = (lines: string): string => lines.replace(/\s+/g, '')
  const fits = (whole: string): boolean =>
    squeezed(
      whole
        .split('\n')
        .slice(start - 1, start - 1 + limit)
        .join(''),
    ) === squeezed(text)
  return { type: 'partial-read', path, fits }
}

function eventOf(excerpt: Excerpt, text: string, fidelity: Fidelity): FileEvent {
  const { path, start, limit, mayAddNewline } = excerpt
  if (fidelity === 'loose') return looseRead(excerpt, text)
  const endsInNewline = text.endsWith('\n')
  const reachesEnd = !endsInNewline || text.split('\n').length - 1 < limit
  if (start > 1 || !reachesEnd || (mayAddNewline && endsInNewline)) {
    const lines = toLf(start === 1 ? withoutBom(text) : text)
    return readLines(path, start, mayAddNewline ? lines.replace(/\n$/, '') : lines)
  }
  const content = writtenContent(text)
  const mayHideBom = fidelity === 'no-bom' && content.bom === 'none'
  return { type: 'content', path, content: () => (mayHideBom ? { ...content, bom: undefined } : content) }
}

/** `output` must be uncut, and null unless the command ran to its end and exited with 0. */
export function shellReads(
  command: string,
  cwd: string | null,
  output: string | null,
  fidelity: Fidelity,
): FileEvent[] {
  // Empty output may have been lost.
  if (!output || !cwd || command.length > LONGEST || !MENTIONS_READER.test(command)) return []
  const excerpt = excerptOf(command, cwd)
  // U+FFFD replaces bytes that are not UTF-8, and tools filter control characters.
  if (!excerpt || /\ufffd|(?![\t\n\r\f])\p{Cc}/u.test(output) || COMPLAINT.test(output)) return []
  const text = excerpt.isNumbered ? withoutNumbers(output, excerpt.start) : output
  return text === undefined ? [] : [eventOf(excerpt, text, fidelity)]
}
