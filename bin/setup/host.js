import { spawnSync } from 'node:child_process'

/** A failure whose message tells the user what to do. */
export class SetupError extends Error {}

/** @param {string} message */
export function say(message) {
  process.stderr.write(`${message}\n`)
}

/** @param {string} name */
export function hasProgram(name) {
  return spawnSync('sh', ['-c', 'command -v "$0"', name]).status === 0
}

export function isRoot() {
  return process.getuid?.() === 0
}

export function hasDisplay() {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY)
}

/**
 * Runs a program on this terminal.
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function run(program, args, options = {}) {
  const { status, error } = spawnSync(program, args, { stdio: 'inherit', ...options })
  if (status !== 0) throw new SetupError(`${[program, ...args].join(' ')} failed${error ? `: ${error.message}` : '.'}`)
}

/** @param {() => unknown} main */
export async function reportingSetupErrors(main) {
  try {
    await main()
  } catch (error) {
    if (!(error instanceof SetupError)) throw error
    say(error.message)
    process.exitCode = 1
  }
}
