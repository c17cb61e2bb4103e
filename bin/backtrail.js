#!/usr/bin/env node
// The launcher of a clone or an npm install.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { constants } from 'node:os'
import { join, resolve } from 'node:path'
import { createInterface } from 'node:readline/promises'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { hasDisplay, reportingSetupErrors, SetupError } from './setup/host.js'
import { AS_NODE, ensureRuntime } from './setup/runtime.js'
import { ensureSystemLibraries } from './setup/system.js'
import { printInsteadOfWindow, windowArguments } from './window.js'

/** The first release whose node:sqlite has all that Backtrail uses. An older Node hands over to Electron's. */
const LEAST_NODE = 24
const COULD_NOT_LOAD = 127

const launcher = fileURLToPath(import.meta.url)
const root = resolve(launcher, '../..')
const cliFile = join(root, 'out/main/cli.js')

/**
 * Runs Electron in this process's place: it gets our signals, and its exit status becomes ours. A command's questions
 * are asked here, since on Windows Electron is no console program.
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} env
 * @returns {Promise<void>}
 */
async function runElectron(args, env) {
  const executable = ensureRuntime()
  const asks = Boolean(env.ELECTRON_RUN_AS_NODE && process.stdin.isTTY)
  const child = spawn(executable, args, {
    stdio: asks ? [0, 1, 2, 'ipc'] : 'inherit',
    env: { ...process.env, ...env, ...(asks && { BACKTRAIL_LAUNCHER_ASKS: '1' }) },
  })
  const ended = new AbortController()
  child.on('message', async (question) => {
    const terminal = createInterface({ input: process.stdin, output: process.stderr })
    const answer = await terminal.question(String(question), { signal: ended.signal }).catch(() => '')
    terminal.close()
    if (child.connected) child.send(answer)
  })
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP']))
    process.on(signal, () => child.kill(signal))
  const [code, signal] = await once(child, 'exit')
  ended.abort()
  if (code === COULD_NOT_LOAD && ensureSystemLibraries(executable)) return runElectron(args, env)
  process.exitCode = code ?? 128 + constants.signals[/** @type {NodeJS.Signals} */ (signal)]
}

/** @param {string[]} args */
async function runCommand(args) {
  if (Number.parseInt(process.versions.node, 10) < LEAST_NODE) return runElectron([launcher, ...args], AS_NODE)
  // node:sqlite still announces itself as experimental.
  process.removeAllListeners('warning')
  process.env.NODE_NO_WARNINGS = '1'
  const { runCli } = await import(pathToFileURL(cliFile).href)
  await runCli(args, openWindow)
}

/** @param {string[]} paths */
async function openWindow(paths) {
  if (!hasDisplay()) return printInsteadOfWindow(paths, join(root, 'resources/example'), runCommand)
  return runElectron([root, ...windowArguments(paths)], { ...AS_NODE, ELECTRON_RUN_AS_NODE: undefined })
}

await reportingSetupErrors(() => {
  if (!existsSync(cliFile)) throw new SetupError('Backtrail is not built yet. Run `npm install` in its folder.')
  const args = process.argv.slice(2)
  return args.length === 0 ? openWindow([]) : runCommand(args)
})
