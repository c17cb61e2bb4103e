// A Windows user, on Windows itself or under Wine. Wine cannot use this system's pipes, so every stream is a file.
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, closeSync, openSync, readFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { afterAll, beforeAll } from 'vitest'
import { put } from '../../src/main/codecs/claude-code/testing/transcripts.ts'
import { isolatedEnv, scratchFolder } from '../../src/main/testing/environment.ts'

export const IS_WINE = process.platform !== 'win32'
export const NODE = process.env.BACKTRAIL_TEST_WINDOWS_NODE
export const onWindows = (path) => (IS_WINE ? `Z:${path.replaceAll('/', '\\')}` : path)
export const urlOnWindows = (path) => `file:///${encodeURI(onWindows(path).replaceAll('\\', '/'))}`

/** The PowerShells that are installed. That of Linux can stand in, with Wine's cmd behind it. */
export const POWERSHELLS = ['powershell', 'pwsh'].filter((name) => !spawnSync(name, ['-NoProfile', '-c', 'exit']).error)

const CLI = urlOnWindows(join(import.meta.dirname, '../../out/main/cli.js'))
const prefix = scratchFolder()
const ENV = { ...isolatedEnv(prefix), NODE_NO_WARNINGS: '1' }

if (IS_WINE) {
  chmodSync(put(join(prefix, 'bin/cmd.exe'), '#!/bin/sh\nexec wine cmd "$@"\n'), 0o700)
  const PATH = [join(prefix, 'bin'), ENV.PATH].join(delimiter)
  Object.assign(ENV, { PATH, LANG: 'C.UTF-8', WINEPREFIX: join(prefix, 'wine'), WINEDEBUG: '-all' })
  Object.assign(ENV, {
    NODE_PATH: onWindows(dirname(NODE)),
    POWERSHELL_TELEMETRY_OPTOUT: '1',
    POWERSHELL_UPDATECHECK: 'Off',
  })
  beforeAll(() => {
    spawnSync('wine', ['winecfg', '-v', 'win10'], { env: ENV, stdio: 'ignore' })
    // Otherwise Wine shuts down between two commands, and takes seconds to start again.
    spawnSync('wineserver', ['-w'], { env: ENV })
    spawnSync('wineserver', ['-p60'], { env: ENV, stdio: 'ignore' })
  })
  afterAll(() => {
    spawnSync('wineserver', ['-k'], { env: ENV })
  })
}

/** `name` is that of the folder that holds Backtrail's own. */
export function windowsUser(name = 'data') {
  const folder = scratchFolder()
  const home = join(folder, 'home')
  const state = join(folder, name, 'state')
  // Wine sets the profile's variables itself, so they are moved from inside.
  const variables = { USERPROFILE: onWindows(home), BACKTRAIL_HOME: onWindows(state) }
  const prelude = put(join(folder, 'prelude.cjs'), `Object.assign(process.env, ${JSON.stringify(variables)})`)
  // The launcher would hand so old a Node's work to Electron.
  const command = put(join(folder, 'command.mjs'), `await (await import('${CLI}')).runCli(process.argv.slice(2))`)

  async function exec([program, ...args], input = '') {
    const streams = scratchFolder()
    const paths = [input, '', ''].map((text, fd) => put(join(streams, String(fd)), text))
    const stdio = paths.map((path, fd) => openSync(path, fd === 0 ? 'r' : 'w'))
    const [code] = await once(spawn(program, args, { env: ENV, cwd: folder, stdio }), 'exit')
    for (const fd of stdio) closeSync(fd)
    return { code, out: readFileSync(paths[1], 'utf8'), err: readFileSync(paths[2], 'utf8') }
  }
  const node = (args, input) => exec([...(IS_WINE ? ['wine'] : []), NODE, '-r', onWindows(prelude), ...args], input)
  const run = (...args) => node([onWindows(command), ...args])
  async function json(...args) {
    const { out, err } = await run(...args, '--json')
    if (out === '') throw new Error(err)
    return JSON.parse(out)
  }
  /** Runs `line` as an agent does: in cmd, with its input in a pipe. */
  function cmd(line, input = '') {
    const options = JSON.stringify({ input, shell: true, stdio: ['pipe', 1, 2] })
    const script = `process.exit(require('node:child_process').spawnSync(${JSON.stringify(line)}, ${options}).status)`
    return node([onWindows(put(join(scratchFolder(), 'agent.cjs'), script))])
  }
  return { folder, home, state, exec, node, cmd, run, json }
}
