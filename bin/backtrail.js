#!/usr/bin/env node
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { constants } from 'node:os'
import { join, resolve } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { hasDisplay, isRoot, reportingSetupErrors, SetupError, say } from './setup/host.js'
import { ensureRuntime } from './setup/runtime.js'
import { ensureSystemLibraries } from './setup/system.js'

/** The first release whose node:sqlite has all that Backtrail uses. An older Node hands over to Electron's. */
const LEAST_NODE = 24

const launcher = fileURLToPath(import.meta.url)
const root = resolve(launcher, '../..')
const cliFile = join(root, 'out/main/cli.js')

/**
 * Runs Electron in this process's place: it gets our signals, and its exit status becomes ours.
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} env
 */
async function runElectron(args, env) {
  const executable = ensureRuntime()
  const child = spawn(executable, args, { stdio: 'inherit', env: { ...process.env, ...env } })
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP']))
    process.on(signal, () => child.kill(signal))
  const [code, signal] = await once(child, 'exit')
  process.exitCode = code ?? 128 + constants.signals[/** @type {NodeJS.Signals} */ (signal)]
  const couldNotLoad = code === 127
  if (couldNotLoad) ensureSystemLibraries(executable)
}

/** @param {string[]} args */
async function runCommand(args) {
  if (Number.parseInt(process.versions.node, 10) < LEAST_NODE) {
    return runElectron([launcher, ...args], { ELECTRON_RUN_AS_NODE: '1' })
  }
  // node:sqlite still announces itself as experimental.
  process.removeAllListeners('warning')
  process.env.NODE_NO_WARNINGS = '1'
  const { runCli } = await import(pathToFileURL(cliFile).href)
  await runCli(args, openWindow)
}

/** @param {string[]} paths */
async function openWindow(paths) {
  if (hasDisplay()) {
    // Chromium cannot sandbox itself as root.
    const flags = isRoot() ? ['--no-sandbox'] : []
    return runElectron([...flags, root, ...paths.map((path) => resolve(path))], { ELECTRON_RUN_AS_NODE: undefined })
  }
  const example = join(root, 'resources/example')
  say(
    `There is no display to open the window on, so here is ${paths.length > 0 ? 'what it would list' : 'the example'}. \`backtrail --help\` lists the commands.\n`,
  )
  if (paths.length > 0) return runCommand(['list', ...paths.flatMap((path) => ['--in', path])])
  await runCommand(['list', '--in', example])
  process.stdout.write('\n')
  await runCommand(['show', '--brief', '--in', example, EXAMPLE_HISTORY])
}

const EXAMPLE_HISTORY = '5e1f'

await reportingSetupErrors(() => {
  if (!existsSync(cliFile)) throw new SetupError('Backtrail is not built yet. Run `npm install` in its folder.')
  const args = process.argv.slice(2)
  return args.length === 0 ? openWindow([]) : runCommand(args)
})
