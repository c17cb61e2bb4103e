// The entry point of the commands.

import { CommanderError } from 'commander'
import { messageOf } from '../../shared/errors.ts'
import { Engine } from '../engine/engine.ts'
import { optionsOfThisProcess } from '../engine/this-process.ts'
import { buildProgram } from './program.ts'
import { stopAtOnceOnSignals } from './progress.ts'
import { handleClosedPipes, warn } from './terminal.ts'

const WRONG_USAGE = 2

/** Sets `process.exitCode`: 0 done, 1 damage found or refused, 2 wrong usage. */
export async function runCli(args: string[], openWindow: (paths: string[]) => Promise<void>): Promise<void> {
  handleClosedPipes()
  stopAtOnceOnSignals()
  const engine = new Engine(optionsOfThisProcess(), warn)
  try {
    await engine.repairRecorder()
    await buildProgram(engine, openWindow).parseAsync(args, { from: 'user' })
  } catch (error) {
    if (!(error instanceof CommanderError)) warn(`backtrail: ${messageOf(error)}`)
    process.exitCode = error instanceof CommanderError ? error.exitCode && WRONG_USAGE : 1
  } finally {
    engine.close()
  }
}
