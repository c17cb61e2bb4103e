// A Windows user, under Wine. Pipes do not work there, so every stream is a file.
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { openSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll } from 'vitest'
import { put } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { isolatedEnv, scratchFolder } from '../src/main/testing/environment.ts'

export const onWindows = (path) => `Z:${path.replaceAll('/', '\\')}`

const CLI = `file:///Z:${join(import.meta.dirname, '../out/main/cli.js')}`
const prefix = scratchFolder()
const WINE = {
  ...isolatedEnv(prefix),
  LANG: 'C.UTF-8',
  WINEPREFIX: join(prefix, 'wine'),
  WINEDEBUG: '-all',
  NODE_NO_WARNINGS: '1',
}

beforeAll(() => {
  spawnSync('wine', ['winecfg', '-v', 'win10'], { env: WINE, stdio: 'ignore' })
})
afterAll(() => {
  spawnSync('wineserver', ['-k'], { env: WINE })
})

export function windowsUser() {
  const folder = scratchFolder()
  const home = join(folder, 'home')
  const state = join(folder, 'state')
  // Wine sets the profile's variables itself, so they are moved from inside.
  const variables = { USERPROFILE: onWindows(home), BACKTRAIL_HOME: onWindows(state) }
  const prelude = put(join(folder, 'prelude.cjs'), `Object.assign(process.env, ${JSON.stringify(variables)})`)
  // The launcher would hand so old a Node's work to Electron.
  const command = put(join(folder, 'command.mjs'), `await (await import('${CLI}')).runCli(process.argv.slice(2))`)

  async function node(args, input = '') {
    const streams = scratchFolder()
    const [stdin, out, err] = [input, '', ''].map((text, fd) => put(join(streams, String(fd)), text))
    const child = spawn('wine', [process.env.BACKTRAIL_TEST_WINDOWS_NODE, '-r', onWindows(prelude), ...args], {
      env: WINE,
      cwd: folder,
      stdio: [openSync(stdin, 'r'), openSync(out, 'w'), openSync(err, 'w')],
    })
    const [code] = await once(child, 'exit')
    return { code, out: readFileSync(out, 'utf8'), err: readFileSync(err, 'utf8') }
  }
  const run = (...args) => node([onWindows(command), ...args])
  async function json(...args) {
    const { out, err } = await run(...args, '--json')
    if (out === '') throw new Error(err)
    return JSON.parse(out)
  }
  return { folder, home, state, node, run, json }
}
