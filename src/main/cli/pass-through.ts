// Runs another program as if it had been started in this one's place.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { constants } from 'node:os'
import { codeOf, messageOf } from '../../shared/errors.ts'
import { warn } from './terminal.ts'

/** A terminal sends these to both processes, and an agent takes a second Ctrl+C for more than the first. */
const FROM_KEYS: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT']
const FROM_OTHERS: NodeJS.Signals[] = ['SIGTERM', 'SIGHUP', 'SIGUSR2']
/** As a shell's. */
const NOT_FOUND = 127
const NOT_RUNNABLE = 126
const BY_SIGNAL = 128

export type Ending = number | NodeJS.Signals

/** The signals stay caught afterwards, so that what is left to do is done. `endAs` lets them go. */
export async function passThrough([program = '', ...args]: readonly string[]): Promise<Ending> {
  // The launcher sets these for Backtrail alone.
  const env = { ...process.env, NODE_NO_WARNINGS: undefined, ELECTRON_RUN_AS_NODE: undefined }
  // Before the program starts, or an early signal would end Backtrail and leave it running.
  for (const signal of FROM_OTHERS) process.on(signal, () => child.kill(signal))
  for (const signal of FROM_KEYS) process.on(signal, () => process.stdin.isTTY || child.kill(signal))
  const child = spawn(program, args, { stdio: 'inherit', env })
  try {
    const [code, signal] = await once(child, 'exit')
    return code ?? signal
  } catch (error) {
    const isMissing = codeOf(error) === 'ENOENT'
    warn(`backtrail: ${program}: ${isMissing ? 'command not found' : messageOf(error)}`)
    return isMissing ? NOT_FOUND : NOT_RUNNABLE
  }
}

export function endAs(ending: Ending): void {
  process.exitCode = typeof ending === 'number' ? ending : BY_SIGNAL + constants.signals[ending]
  // A shell leaves a loop only when its command died of the signal.
  if (ending === 'SIGINT' || ending === 'SIGTERM' || ending === 'SIGHUP')
    process.removeAllListeners(ending).kill(process.pid, ending)
}
