// Parses a command's output from the text that the shell tool sends to the model.
import { arr, type Json, obj, str } from '../../storage/shape.ts'

export const SHELL_TOOL = 'run_shell_command'

const TRAILER_LENGTH = 2000
const WRAPPED = /^<untrusted_context>\r?\n(.*)\r?\n<\/untrusted_context>\s*$/s
const TRAILER =
  /(?:\nExit Code: (?<code>.+))?(?:\nSignal: (?<signal>.+))?(?:\nBackground PIDs: (?<pids>.+))?(?<group>\nProcess Group PGID: .+)?(?:\n<\/untrusted_context>)?\s*$/
const HOOK_CONTEXT = '\n\n<hook_context>'
const KILLED = -1

export interface ShellOutcome {
  /** The output without the shell tool's boilerplate. */
  text: string
  /** -1 if the command was killed, and undefined if it has not ended or never ran. */
  exitCode?: number
  /** True if part of the command keeps running after the call. */
  isInBackground: boolean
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

/** Parses the status lines at the end of the output. `screen` reveals when the command itself printed such a line. */
export function shellOutcome(output: string, screen: string): ShellOutcome {
  const bare = WRAPPED.exec(output)?.[1] ?? output
  const hookAt = /<\/hook_context>\s*$/.test(bare.slice(-TRAILER_LENGTH)) ? bare.lastIndexOf(HOOK_CONTEXT) : -1
  if (hookAt >= 0) {
    const outcome = shellOutcome(bare.slice(0, hookAt), screen)
    return { ...outcome, text: outcome.text + bare.slice(hookAt) }
  }
  if (bare.startsWith('Command was automatically cancelled'))
    return { text: bare, exitCode: KILLED, isInBackground: false }
  const trailer = TRAILER.exec(bare.slice(-TRAILER_LENGTH))?.groups ?? {}
  const { code = '0', signal = '(none)', pids = '(none)', group } = trailer
  // A command that could not be started has no group.
  if (!group && !(trailer.code && bare.startsWith('Output: ')))
    return { text: bare, isInBackground: /^Command (moved to|is running in) background/.test(bare) }
  const text = (group ? bare.slice(0, bare.lastIndexOf(group)) : bare).replace(/^Output: /, '')
  const isOwnText = screen.trimEnd().endsWith(`Exit Code: ${code}`) && !text.endsWith(`${code}\nExit Code: ${code}`)
  const stated = /^-?\d+$/.test(code) ? Number(code) : undefined
  return { text, exitCode: signal !== '(none)' ? KILLED : isOwnText ? 0 : stated, isInBackground: pids !== '(none)' }
}
