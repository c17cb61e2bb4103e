// What a shell command did to files, inferred from its text. Nothing is run.

import { posix } from 'node:path'
import { type AndOr, type Command, parse, type Redirection, type Statement, type SyntaxNode, type Word } from 'unbash'
import { resolvePath } from '../../history/paths.ts'
import { write } from '../constructors.ts'
import { type FileEvent, type PossibleWrite, RISK, type Risk, type SureTransfer } from '../events.ts'
import { hasExtension } from '../reach.ts'
import { operandsOf, type ProgramEffects, type Transfer } from './arguments.ts'
import { isRenaming } from './file-programs.ts'
import { withoutTemporaryFiles, withSureRemovals } from './net-effects.ts'
import { effectsOfProgram } from './programs.ts'
import { isLiteral, pathsIn, scopeOf, spellingOf } from './words.ts'

const WRITING = new Set(['>', '>>', '>|', '&>', '&>>', '<>', '>&'])
export const BODIES = ['clause', 'then', 'elif', 'else', 'items', 'body', 'commands', 'command', 'parts', 'script']
const ERROR_MESSAGE = /^(rm|mv|cp|chmod): /m
export const DEEPEST = 40

export interface ShellRun {
  command: string
  cwd: string | null
  /** The command's output, if it ran to its end and exited with 0. */
  output: string | null
}

/**
 * `sure`: the command succeeded. `ran`: it ran, and would have printed an error had it failed. `maybe`: it may not have
 * run.
 */
type Certainty = 'sure' | 'ran' | 'maybe'

/** The spelling of the file that a redirection writes to, if it does. */
export function fileWrittenBy(redirect: Redirection): string | undefined {
  if (redirect.type !== 'Redirect' || !WRITING.has(redirect.operator) || !redirect.target) return undefined
  const path = spellingOf(redirect.target)
  return /^(\/dev\/|\d+$|-$)/.test(path) ? undefined : path
}

class CommandWalker {
  readonly effects: FileEvent[] = []
  /** The possible writes that stand for git hooks. */
  readonly hooks = new Set<FileEvent>()
  readonly #output: string
  /** The folders that `mkdir` has made. */
  readonly #folders = new Set<string | null>()
  /** The writes of the files that `>` has filled with unknown content, by path. */
  readonly #redirected = new Map<string | null, PossibleWrite>()
  /** Null once the working directory is no longer known. */
  #cwd: string | null
  #depth = 0
  #isFlowUncertain = false

  constructor({ cwd, output }: ShellRun) {
    this.#cwd = cwd
    this.#output = output ?? ''
  }

  script(source: string, succeeded: boolean): void {
    const { commands, errors } = parse(source)
    if (errors?.length) for (const path of pathsIn(source)) this.#addPossibleWrite(path, RISK.named)
    for (const statement of commands) {
      const certainty = statement === commands.at(-1) ? 'sure' : 'ran'
      this.#statement(statement, succeeded && !errors?.length && !this.#isFlowUncertain ? certainty : 'maybe')
    }
  }

  #statement({ command, background }: Statement, certainty: Certainty): void {
    if (background) this.#detach(command)
    else if (command.type === 'Command') this.#command(command, certainty)
    else if (command.type !== 'AndOr') this.#visit(command)
    else this.#chain(command, certainty)
  }

  #chain({ commands, operators }: AndOr, certainty: Certainty): void {
    const isAll = operators.every((operator) => operator === '&&')
    const start = this.#cwd
    let isFolderUncertain = false
    for (const [index, part] of commands.entries()) {
      const exits = part.type === 'Command' && part.name?.value === 'exit'
      // What follows `cd x ||` runs where that failed.
      if (operators[index - 1] === '||' && this.#cwd !== start && !exits) this.#cwd = null
      const cwd = this.#cwd
      const own = isAll && (certainty === 'sure' || index === 0) ? certainty : 'maybe'
      if (part.type === 'Command') this.#command(part, own)
      else this.#visit(part)
      isFolderUncertain ||= index > 0 && own === 'maybe' && this.#cwd !== cwd
    }
    if (isFolderUncertain) this.#cwd = null
  }

  /** A statement that ends in `&` runs in a subshell, which may outlast the command. */
  #detach(node: SyntaxNode): void {
    const cwd = this.#cwd
    const start = this.effects.length
    this.#visit(node)
    this.#cwd = cwd
    for (const effect of this.effects.slice(start)) if (effect.type === 'possible-write') effect.isDetached = true
  }

  /** Visits syntax that may or may not have run. */
  #visit(node: SyntaxNode): void {
    if (++this.#depth > DEEPEST) throw new RangeError('The command is nested too deeply.')
    const cwd = this.#cwd
    if (node.type === 'Command') this.#command(node, 'maybe')
    else if (node.type === 'AndOr') this.#chain(node, 'maybe')
    else if (node.type === 'Statement' && node.background) this.#detach(node.command)
    else {
      if (node.type === 'Redirected') for (const redirect of node.redirects) this.#redirect(redirect)
      for (const child of BODIES.flatMap((key) => Reflect.get(node, key) ?? []))
        if (typeof child === 'object') this.#visit(child)
    }
    if (['Subshell', 'CommandExpansion', 'Pipeline'].includes(node.type)) this.#cwd = cwd
    else if (['If', 'For', 'While', 'Case', 'Function'].includes(node.type) && this.#cwd !== cwd) this.#cwd = null
    this.#depth--
  }

  #command(command: Command, certainty: Certainty): void {
    const words = [command.name, ...command.args].filter((word): word is Word => word?.type === 'Word')
    for (const word of words) if (word.parts) this.#visit(word)
    for (const part of command.prefix)
      if (part.type === 'Assignment' && part.value.type === 'Word') this.#visit(part.value)
    const argv = words.map(spellingOf)
    const input = command.redirects.flatMap((redirect) => (redirect.type === 'HereDoc' ? redirect.body.text : []))
    for (const redirect of command.redirects) this.#redirect(redirect)
    const isSilenced = command.redirects.some(({ descriptor, operator }) => descriptor || operator.startsWith('&'))
    const didWork = (path: string): boolean =>
      certainty === 'sure' ||
      (certainty === 'ran' &&
        !isSilenced &&
        !ERROR_MESSAGE.test(this.#output) &&
        !this.#output.includes(posix.basename(path)))

    if (argv[0] === 'cd' || argv[0] === 'pushd' || argv[0] === 'popd')
      this.#changeFolder(argv.slice(1), didWork, certainty)
    else if (argv[0] === 'exit' || argv[0] === 'exec') this.#isFlowUncertain = true
    else if (argv[0] === 'wait') {
      for (const effect of this.effects) if (effect.type === 'possible-write') delete effect.isDetached
    } else if (argv.length > 0) this.#apply(effectsOfProgram(argv, input.join('\n')), didWork)
    if (argv[0] === 'mkdir')
      for (const name of operandsOf(argv.slice(1))) if (this.#pathOf(name)) this.#folders.add(this.#pathOf(name))
    if (argv.join() === 'cat') this.#hereDocument(command.redirects, didWork)
  }

  #changeFolder(args: readonly string[], didWork: (path: string) => boolean, certainty: Certainty): void {
    const [folder] = args
    const isPlain = args.length === 1 && folder && isLiteral(folder) && !folder.startsWith('-')
    const isKnown =
      isPlain && (didWork(folder) || certainty === 'maybe') && (this.#cwd !== null || folder.startsWith('/'))
    this.#cwd = isKnown ? resolvePath(this.#cwd, folder) : null
    // What follows may have run in either folder, so nothing more is sure.
    if (certainty === 'maybe') this.#isFlowUncertain = true
  }

  #apply(program: ProgramEffects, didWork: (path: string) => boolean): void {
    const { runsCode, runsHooks, everywhere, git, folder } = program
    const { names = [], changes = [], files = [], modes = [], removes = [], scripts = [], transfers = [] } = program
    const shellFolder = this.#cwd
    if (folder !== undefined) this.#cwd = this.#pathOf(folder)
    if (runsCode || runsHooks || everywhere) {
      const anywhere: PossibleWrite = { type: 'possible-write', path: '', risk: everywhere ?? RISK.possible, git }
      this.effects.push(anywhere)
      if (runsHooks) this.hooks.add(anywhere)
    }
    for (const path of names) this.#addPossibleWrite(path, RISK.named)
    for (const path of changes) this.#addPossibleWrite(path, RISK.likely, { git: everywhere ? undefined : git })
    for (const path of files) this.#addPossibleWrite(path, RISK.likely, { isFile: true })
    for (const path of modes) {
      const newMode = this.#pathOf(path) !== null && didWork(path) ? program.newMode : undefined
      this.#addPossibleWrite(path, RISK.none, { changesMode: true, newMode })
    }
    for (const script of scripts) for (const statement of parse(script).commands) this.#visit(statement)
    for (const transfer of transfers) this.#transfer(transfer, didWork)
    for (const path of removes) if (didWork(path)) this.#remove(path)
    this.#cwd = shellFolder
  }

  #remove(spelling: string): void {
    const path = this.#pathOf(spelling)
    if (path !== null) this.effects.push({ type: 'removal', path, isFile: false })
  }

  /** The destinations come first, so that the source's content is still certain when it arrives there. */
  #transfer({ source, target, isMove, isIntoFolder, isPlain }: Transfer, didWork: (path: string) => boolean): void {
    const from = this.#pathOf(source)
    const to = this.#pathOf(target)
    const isFileName = hasExtension(source)
    const isFolder = isIntoFolder || (isFileName && target.endsWith('/')) || this.#folders.has(to)
    const isFile = !isFolder && isRenaming(source, target)
    const targetIs = isFolder ? 'folder' : isFile ? 'file' : undefined
    const risk = isPlain ? RISK.likely : RISK.named
    const origin = isMove ? { movedFrom: from ?? '' } : { copiedFrom: from ?? undefined }
    // An alias can make the program ask before it overwrites, and succeed without doing so.
    const isSure = isPlain && didWork(source) && !ERROR_MESSAGE.test(this.#output)
    // In `sort a > t && mv t a`, t exists neither before nor after.
    const made = isMove && isSure ? this.#redirected.get(from) : undefined
    const isTemporary = made !== undefined
    if (made) made.isFile = false
    const transfer: SureTransfer | undefined =
      isSure && from && to && !isTemporary
        ? { source: from, target: to, isMove, targetIs, isFileName, via: [] }
        : undefined
    if (!isFolder)
      this.#addPossibleWrite(target, hasExtension(target) ? risk : RISK.named, { ...origin, isFile: isFile && isPlain })
    const inside = `${target}/${posix.basename(source)}`
    this.#addPossibleWrite(inside, risk, { ...origin, transfer, isFile: isFolder && isFileName && isPlain })
    if (isMove) this.#addPossibleWrite(source, risk, { isFile: isFileName && isPlain && !isTemporary })
    if (isMove && isSure) this.#remove(source)
  }

  #redirect(redirect: Redirection): void {
    const path = fileWrittenBy(redirect)
    if (path === undefined) return
    this.#addPossibleWrite(path, RISK.likely, { isFile: true, isOutput: redirect.operator === '>' })
    const added = this.effects.at(-1)
    if (redirect.operator === '>' && added?.type === 'possible-write' && added.path === this.#pathOf(path))
      this.#redirected.set(added.path, added)
  }

  /** `cat > FILE <<'END'` writes its text as it stands. */
  #hereDocument(redirects: readonly Redirection[], didWork: (path: string) => boolean): void {
    const document = redirects.find((redirect) => redirect.type === 'HereDoc')
    const output = redirects.find((redirect) => redirect.type === 'Redirect')
    if (redirects.length !== 2 || document?.operator !== '<<' || !document.closing || document.descriptor) return
    if (output?.operator !== '>' || output.descriptor || !output.target) return
    const { text } = document.body
    const name = spellingOf(output.target)
    const path = this.#pathOf(name)
    if (path === null || name.startsWith('/dev/') || !didWork(name)) return
    if (!document.delimiter?.quoted && /[$`\\]/.test(text)) return
    this.#redirected.delete(path)
    this.effects.push(...write(path, text))
  }

  #pathOf(spelling: string): string | null {
    const isResolvable = spelling !== '' && isLiteral(spelling) && (this.#cwd !== null || /^[/~]/.test(spelling))
    return isResolvable ? resolvePath(this.#cwd, spelling) : null
  }

  #addPossibleWrite(spelling: string, risk: Risk, traits: Partial<PossibleWrite> = {}): void {
    const path = this.#pathOf(spelling)
    if (path !== null) this.effects.push({ type: 'possible-write', path, risk, ...traits })
    else if (spelling !== '')
      this.effects.push({
        type: 'possible-write',
        ...traits,
        isFile: false,
        risk: RISK.named,
        ...scopeOf(this.#cwd, spelling),
      })
  }
}

export function shellEffects(run: ShellRun): FileEvent[] {
  const walk = new CommandWalker(run)
  try {
    walk.script(run.command, run.output !== null)
    return withSureRemovals(withoutTemporaryFiles(walk.effects), walk.hooks)
  } catch (error) {
    if (!(error instanceof RangeError)) throw error
    return [{ type: 'possible-write', path: '', risk: RISK.named }]
  }
}
