// The output of a command, as the shell tool words it for the model.
import { arr, type Json, obj, str } from '../../storage/shape.ts'

export const SHELL_TOOL = 'run_shell_command'

const TRAILER_LENGTH = 2000
const WRAPPED = /^<untrusted_context>\r?\n(.*)\r?\n<\/untrusted_context>\s*$/s
const TRAILER =
  /(?:\nExit Code: (?<code>.+))?(?:\nSignal: (?<signal>.+))?(?:\nBackground PIDs: (?<pids>.+))?(?<group>\nProcess Group PGID: .+)(?:\n<\/untrusted_context>)?\s*$/

export interface ShellOutcome {
  /** Without the words around it that tell a reader nothing. */
  text: string
  /** Undefined where it did not run to an exit. */
  exitCode?: number
  /** Some of it goes on after the call. */
  lingers: boolean
}

/** What the user saw: the bare text, or the lines of a terminal. */
export function screenOf({ resultDisplay }: Json): string {
  const lineOf = (line: unknown): string =>
    arr(line)
      .map((piece) => str(obj(piece).text) ?? '')
      .join('')
      .trimEnd()
  return str(resultDisplay) ?? arr(resultDisplay).map(lineOf).join('\n').trimEnd()
}

/** The last lines are read from the end. `screen` tells where the command's own text only looks like them. */
export function shellOutcome(output: string, screen: string): ShellOutcome {
  const bare = WRAPPED.exec(output)?.[1] ?? output
  const trailer = TRAILER.exec(bare.slice(-TRAILER_LENGTH))
  if (!trailer) return { text: bare, lingers: /^Command (moved to|is running in) background/.test(bare) }
  const { code = '0', signal = '(none)', pids = '(none)', group = '' } = trailer.groups ?? {}
  const text = bare.slice(0, bare.lastIndexOf(group)).replace(/^Output: /, '')
  const isOwnText = screen.trimEnd().endsWith(`Exit Code: ${code}`) && !text.endsWith(`${code}\nExit Code: ${code}`)
  const exitCode = signal !== '(none)' || !/^-?\d+$/.test(code) ? undefined : isOwnText ? 0 : Number(code)
  return { text, exitCode, lingers: pids !== '(none)' }
}
