// The programs that a shell command runs, with their arguments, in the order of its text. Nothing is run.
import { posix } from 'node:path'
import { parse, type SyntaxNode, type Word } from 'unbash'
import { BODIES, DEEPEST, fileWrittenBy } from './effects.ts'
import { unwrapped } from './programs.ts'
import { isLiteral, spellingOf } from './words.ts'

export interface SimpleCommand {
  /** Spellings, without wrappers such as `env` or `timeout`. The program has no folder. */
  argv: string[]
  /** The text of its here-documents. */
  input: string
  /** It redirects its output to a file. */
  writes: boolean
  /** It redirects to /dev/null, so its errors may be missing from the output. */
  hidesErrors?: boolean
  /** The command is in a loop or a function, so it may run several times. */
  isRepeated: boolean
}

export function simpleCommandsIn(script: string): SimpleCommand[] {
  const found: SimpleCommand[] = []
  function visit(node: SyntaxNode, depth: number, isRepeated: boolean): void {
    if (depth > DEEPEST) return
    if (node.type !== 'Command') {
      const repeats = isRepeated || ['For', 'ArithmeticFor', 'While', 'Function'].includes(node.type)
      for (const child of BODIES.flatMap((key) => Reflect.get(node, key) ?? []))
        if (typeof child === 'object') visit(child, depth + 1, repeats)
      if (node.type === 'Redirected' && node.redirects.some(fileWrittenBy))
        found.push({ argv: [':'], input: '', writes: true, isRepeated })
      return
    }
    const words = [node.name, ...node.args].filter((word): word is Word => word?.type === 'Word')
    for (const word of words) if (word.parts) visit(word, depth + 1, isRepeated)
    const [program = ':', ...args] = unwrapped(words.map(spellingOf))
    const name = posix.basename(program)
    const [flag = '', inner = ''] = args
    if (/^(ba|z)?sh$/.test(name) && /^-\w*c$/.test(flag) && isLiteral(inner)) {
      for (const statement of parse(inner).commands) visit(statement, depth + 1, isRepeated)
      return
    }
    const input = node.redirects.flatMap((redirect) => (redirect.type === 'HereDoc' ? redirect.body.text : []))
    found.push({
      argv: [name, ...args],
      input: input.join('\n'),
      writes: node.redirects.some((redirect) => fileWrittenBy(redirect) !== undefined),
      hidesErrors: node.redirects.some(
        (redirect) => redirect.type === 'Redirect' && redirect.target && spellingOf(redirect.target) === '/dev/null',
      ),
      isRepeated,
    })
  }
  try {
    for (const statement of parse(script).commands) visit(statement, 0, false)
  } catch (error) {
    if (!(error instanceof RangeError)) throw error
  }
  return found
}
