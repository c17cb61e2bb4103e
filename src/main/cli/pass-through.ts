// Runs another program as if the user had started it directly, passing on its input, output, signals and exit status.
import { once } from 'node:events'
import { constants } from 'node:os'
import { codeOf, messageOf } from '../../shared/errors.ts'
import { programEnvironment, startProgram } from '../engine/programs.ts'
import { warn } from './terminal.ts'

/**
 * A terminal sends these signals to both processes, so they are not forwarded there. An agent would treat the copy as a
 * second Ctrl+C, which does more than the first.
 */
const KEYBOARD_SIGNALS: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT']
const FORWARDED_SIGNALS: NodeJS.Signals[] = ['SIGTERM', 'SIGHUP', 'SIGUSR2']
/** The exit codes that a shell uses. */
const NOT_FOUND = 127
const NOT_RUNNABLE = 126
const BY_SIGNAL = 128

export type ExitStatus = number | NodeJS.Signals

/**
 * The signal handlers stay installed after the program ends, so that the caller can finish its work. `exitWith` removes
 * a handler when it raises that signal again.
 */
export async function passThrough([program = '', ...args]: readonly string[]): Promise<ExitStatus> {
  // The handlers are installed before the program starts. Otherwise an early signal would end Backtrail and leave the
  // program running.
  for (const signal of FORWARDED_SIGNALS) process.on(signal, () => child.kill(signal))
  for (const signal of KEYBOARD_SIGNALS) process.on(signal, () => process.stdin.isTTY || child.kill(signal))
  const child = startProgram(program, args, { stdio: 'inherit', env: programEnvironment(process.env) })
  try {
    const [code, signal] = await once(child, 'exit')
    return code ?? signal
  } catch (error) {
    const isMissing = codeOf(error) === 'ENOENT'
    warn(`backtrail: ${program}: ${isMissing ? 'command not found' : messageOf(error)}`)
    return isMissing ? NOT_FOUND : NOT_RUNNABLE
  }
}

export function exitWith(status: ExitStatus): void {
  process.exitCode = typeof status === 'number' ? status : BY_SIGNAL + constants.signals[status]
  // Raises the signal again, because a shell breaks out of a loop only if its command was killed by the signal.
  if (status === 'SIGINT' || status === 'SIGTERM' || status === 'SIGHUP')
    process.removeAllListeners(status).kill(process.pid, status)
}
