// What both launchers do when they are asked for the window.
import { resolve } from 'node:path'
import { isRoot, say } from './setup/host.js'

const EXAMPLE_HISTORY = '5e1f'
const LINK = /^backtrail:\/\//i

/**
 * Electron's arguments. The paths are made absolute, so none can pass for a flag.
 * @param {string[]} paths
 */
export function windowArguments(paths) {
  // Chromium cannot sandbox itself as root.
  return [...(isRoot() ? ['--no-sandbox'] : []), ...paths.map((path) => (LINK.test(path) ? path : resolve(path)))]
}

/**
 * @param {string[]} paths
 * @param {string} example the folder of the example store
 * @param {(args: string[]) => Promise<void>} runCommand
 */
export async function printInsteadOfWindow(paths, example, runCommand) {
  const what = paths.length > 0 ? 'what it would list' : 'the example'
  say(`There is no display to open the window on, so here is ${what}. \`backtrail --help\` lists the commands.\n`)
  const link = paths.find((path) => LINK.test(path))
  if (link) return runCommand(['show', '--brief', link])
  if (paths.length > 0) return runCommand(['list', ...paths.flatMap((path) => ['--in', path])])
  await runCommand(['list', '--in', example])
  process.stdout.write('\n')
  await runCommand(['show', '--brief', '--in', example, EXAMPLE_HISTORY])
}
