// The entry point of the packaged app. Its fuses forbid running as Node, so commands run in Electron's main process.
import { join } from 'node:path'
import { app } from 'electron'
import { hasDisplay } from './setup/host.js'
import { printInsteadOfWindow, windowArguments } from './window.js'

/** @param {string} name */
const load = (name) => import(new URL(`../out/main/${name}.js`, import.meta.url).href)

/** @param {string[]} args */
async function runCommand(args) {
  const { runCli } = await load('cli')
  await runCli(args, openWindow)
}

/** @param {string[]} paths */
async function openWindow(paths) {
  if (!hasDisplay()) return printInsteadOfWindow(paths, join(process.resourcesPath, 'example'), runCommand)
  // This process started without a sandbox, so it must not become the window: a fresh one takes its place.
  process.execve?.(process.execPath, [process.execPath, ...windowArguments(paths)], process.env)
}

/** @param {NodeJS.WriteStream} stream */
const flushed = (stream) => new Promise((resolve) => stream.write('', resolve))

if (app.commandLine.hasSwitch('hook')) {
  await (await load('hook')).done
  app.exit(0)
} else if (app.commandLine.hasSwitch('command')) {
  process.removeAllListeners('warning')
  process.env.NODE_NO_WARNINGS = '1'
  // Electron starts Chromium once this module has been evaluated, so a command that exits here never pays for it.
  await runCommand(process.argv.slice(process.argv.indexOf('--') + 1))
  await Promise.all([flushed(process.stdout), flushed(process.stderr)])
  app.exit(Number(process.exitCode ?? 0))
} else {
  await load('desktop')
}
