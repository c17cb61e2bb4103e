// The targets of a shell command that is about to run. Every branch is taken, since any may be.
import { basename } from 'node:path'
import { type Command, parse, type Redirection, type SyntaxNode, type Word } from 'unbash'
import type { Host } from '../../io/host.ts'
import { expand, type Shell } from './expansion.ts'
import { CHANGES_WHAT_IS_FOUND, existing, foundBy, pathsAt, targetsOfProgram } from './of-program.ts'
import type { Target } from './target.ts'

const BODIES = ['clause', 'then', 'elif', 'else', 'items', 'body', 'commands', 'command', 'parts', 'script']
/** How long globs and `find` are followed on the disk. */
const MOST_SEARCH_MS = 500
const SUBSHELLS = ['Subshell', 'CommandExpansion', 'Pipeline']
/** A word before the program's name: a wrapper, or an option, variable or duration that the wrapper takes. */
const WRAPPER = /^(sudo|env|time|timeout|nice|nohup|command|exec|npx|bunx|xargs|-.*|\w+=.*|[\d.]+[smh]?|\{\})$/s

class TargetWalker {
  readonly targets: Target[][] = []
  readonly #shell: Shell
  /** What the last `find` or `ls` lists. It stands in for the operands of `xargs rm` and `rm $(…)`. */
  #listed: () => string[] = () => []

  constructor(shell: Shell) {
    this.#shell = shell
  }

  visit(node: SyntaxNode): void {
    const shell = this.#shell
    const { cwd } = shell
    shell.variables.set('PWD', cwd === null ? [] : [cwd])
    if (node.type === 'Command') this.#command(node)
    else {
      if (node.type === 'Redirected') this.#redirects(node.redirects)
      if (node.type === 'For') shell.variables.set(node.name.value, this.#expanded(node.wordlist ?? []).flat())
      for (const child of BODIES.flatMap((key) => Reflect.get(node, key) ?? []))
        if (typeof child === 'object') this.visit(child)
    }
    if (SUBSHELLS.includes(node.type)) shell.cwd = cwd
  }

  #expanded(words: readonly Word[]): string[][] {
    for (const word of words) if (word.parts) this.visit(word)
    return words.map((word) => expand(word, this.#shell))
  }

  #redirects(redirects: readonly Redirection[]): void {
    for (const redirect of redirects) {
      if (redirect.type !== 'Redirect' || !redirect.target || !/^&?>[>|]?$/.test(redirect.operator)) continue
      this.targets.push(existing(pathsAt(this.#shell, expand(redirect.target, this.#shell))))
    }
  }

  #command({ name, prefix, args, redirects }: Command): void {
    const shell = this.#shell
    for (const part of [...prefix, ...args])
      if (part.type === 'Assignment')
        shell.variables.set(part.name, part.value.type === 'Word' ? this.#expanded([part.value]).flat() : [])
    this.#redirects(redirects)
    const words = this.#expanded([name, ...args].filter((word): word is Word => word?.type === 'Word'))
    // An unknown word keeps its place, so that the others keep their meaning.
    const all = words.flatMap((values) => (values.length > 0 ? values : ''))
    const start = all.findIndex((word) => !WRAPPER.test(word))
    if (start < 0) return
    const argv = all.slice(start)
    const [program = '', ...rest] = argv
    const { cwd } = shell

    if (program === 'cd' || program === 'pushd' || program === 'popd') {
      const folders = program === 'cd' && rest.length === 0 ? (shell.variables.get('HOME') ?? []) : rest
      shell.cwd = folders.length === 1 && folders[0] !== '-' ? (pathsAt(shell, folders)[0] ?? null) : null
    } else if (/^(ba|z)?sh$/.test(basename(program)) && /^-\w*c$/.test(rest[0] ?? '')) {
      this.visit(parse(rest[1] ?? ''))
      shell.cwd = cwd
    } else {
      const input = redirects.flatMap((redirect) => (redirect.type === 'HereDoc' ? redirect.body.text : []))
      this.targets.push(targetsOfProgram(argv, input.join('\n'), shell))
      const takesListed = argv.includes('') || all.includes('xargs')
      if (takesListed && CHANGES_WHAT_IS_FOUND.test(program === 'sed' ? (rest[0] ?? '') : program))
        this.targets.push(existing(this.#listed()))
      if (program === 'find') this.#listed = () => foundBy(rest, { ...shell, cwd })
      if (program === 'ls') this.#listed = () => pathsAt({ cwd }, rest)
    }
  }
}

export function targetsOfCommand(command: string, cwd: string, { env, home }: Host): Target[] {
  const known = Object.entries({ ...env, HOME: home })
  const variables = new Map(known.map(([name, value]) => [name, value === undefined ? [] : [value]]))
  const walker = new TargetWalker({ cwd, variables, deadline: performance.now() + MOST_SEARCH_MS })
  try {
    walker.visit(parse(command))
  } catch (error) {
    // A command that is nested too deeply overflows the stack. The targets found so far still count.
    if (!(error instanceof RangeError)) throw error
  }
  return walker.targets.flat()
}
