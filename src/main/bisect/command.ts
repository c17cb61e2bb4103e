// Runs the user's command once, in the scratch folder.
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { codeOf, messageOf, Refusal } from '../../shared/errors.ts'
import { programEnvironment, startProgram, stopProcessTree } from '../io/programs.ts'

const OUTPUT_KEPT = 4000
const DRAIN_MS = 500
const BASH = '/bin/bash'

export interface CommandResult {
  /** Null if a signal ended it. */
  exitCode: number | null
  /** The end of standard output and standard error together. */
  output: string
}

/**
 * One word is a line for the shell, in which a failure anywhere in a pipeline counts, as in `npm test | tail`. Several
 * words are a program and its arguments.
 */
export function invocationOf(
  words: readonly string[],
  platform: NodeJS.Platform,
): { program: string; args: string[]; shell: boolean } {
  const [first = '', ...args] = words
  if (args.length > 0) return { program: first, args, shell: false }
  if (platform !== 'win32' && existsSync(BASH))
    return { program: BASH, args: ['-o', 'pipefail', '-c', first], shell: false }
  return { program: first, args: [], shell: true }
}

/** Whatever the command leaves running is stopped, so that it cannot disturb the next run. */
export async function runCommand(
  words: readonly string[],
  cwd: string,
  env: NodeJS.ProcessEnv,
  signal?: AbortSignal,
): Promise<CommandResult> {
  signal?.throwIfAborted()
  const { program, args, shell } = invocationOf(words, process.platform)
  const child = startProgram(program, args, {
    cwd,
    env: { ...programEnvironment(env), PWD: cwd },
    shell,
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: process.platform !== 'win32',
    windowsHide: true,
  })
  let output = ''
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      output = (output + text).slice(-OUTPUT_KEPT)
    })
  }
  const stop = (): void => stopProcessTree(child)
  signal?.addEventListener('abort', stop)
  process.prependListener('exit', stop)
  try {
    const closed = new Promise((resolve) => child.on('close', resolve))
    const [exitCode] = await once(child, 'exit')
    stop()
    // A daemon that has left the process group can hold the pipes open.
    await Promise.race([closed, setTimeout(DRAIN_MS, undefined, { ref: false })])
    signal?.throwIfAborted()
    return { exitCode, output }
  } catch (error) {
    if (signal?.aborted) throw error
    throw new Refusal(
      `${words[0]} could not be run: ${codeOf(error) === 'ENOENT' ? 'it was not found' : messageOf(error)}.`,
    )
  } finally {
    signal?.removeEventListener('abort', stop)
    process.off('exit', stop)
    child.stdout.destroy()
    child.stderr.destroy()
  }
}
