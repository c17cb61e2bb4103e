// Each install, made in a folder of its own, must give the same working `backtrail`.
import assert from 'node:assert/strict'
import { execFileSync, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, existsSync, globSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { after, before, describe, test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { readSettings } from '../../src/main/library/settings.ts'
import { isolatedEnv, scratchFolder } from '../../src/main/testing/environment.ts'

const EXAMPLE = resolve('resources/example')
const WINDOW_WAIT_MS = 60_000
const scratch = scratchFolder()
after(() => rmSync(scratch, { recursive: true, maxRetries: 5 }))

const output = (program, ...args) => execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe' }).trim()

function unpackDeb(folder) {
  const [deb] = globSync('dist/*.deb')
  assert.ok(deb, 'There is no .deb in dist. Run `npm run package` first.')
  output('dpkg-deb', '--extract', deb, folder)
  // As on the PATH, the command is reached through a link.
  symlinkSync(join(folder, 'opt/backtrail/bin/backtrail'), join(folder, 'backtrail'))
  return { command: join(folder, 'backtrail'), example: join(folder, 'opt/backtrail/resources/example') }
}

function installWithNpm(folder, what) {
  output('npm', 'install', '--prefix', folder, '--prefer-offline', '--no-audit', what)
  return {
    command: join(folder, 'node_modules/.bin/backtrail'),
    example: join(folder, 'node_modules/backtrail/resources/example'),
  }
}

const INSTALLS = {
  deb: unpackDeb,
  tarball: (folder) =>
    installWithNpm(folder, join(folder, output('npm', 'pack', '--silent', '--pack-destination', folder))),
  git: (folder) => installWithNpm(folder, `git+file://${resolve('.')}#${output('git', 'rev-parse', 'HEAD')}`),
}

/** A transcript in which the agent writes `content` to /work/data.txt, at the node `wrote`. */
function writeStore(folder, content) {
  const input = { file_path: '/work/data.txt', content }
  const records = [
    { type: 'user', uuid: 'asked', parentUuid: null, message: { role: 'user', content: 'Write the data.' } },
    {
      type: 'assistant',
      uuid: 'called',
      parentUuid: 'asked',
      message: { id: 'm', role: 'assistant', content: [{ type: 'tool_use', id: 't', name: 'Write', input }] },
    },
    {
      type: 'user',
      uuid: 'wrote',
      parentUuid: 'called',
      message: { role: 'user', content: [{ type: 'tool_result', tool_use_id: 't', content: 'Created.' }] },
      toolUseResult: { type: 'create', filePath: input.file_path, content, structuredPatch: [], originalFile: null },
    },
  ]
  const common = { sessionId: 'session', cwd: '/work', timestamp: '2026-07-28T09:00:00Z' }
  mkdirSync(join(folder, 'projects/-work'), { recursive: true })
  const lines = records.map((record) => `${JSON.stringify({ ...common, ...record })}\n`)
  writeFileSync(join(folder, 'projects/-work/session.jsonl'), lines.join(''))
}

for (const [name, install] of Object.entries(INSTALLS)) {
  describe(name, () => {
    const folder = scratchFolder(scratch)
    const env = isolatedEnv(folder)
    const headless = { ...env, DISPLAY: undefined }
    // More than a pipe holds, with bytes that a terminal would not be given.
    const content = 'naïve 文字 \u001b[31m\0\r\n'.repeat(20_000)
    let installed: { command: string; example: string }

    const backtrail = (args, environment = headless) =>
      spawnSync(installed.command, args, { cwd: folder, env: environment, encoding: 'utf8', timeout: WINDOW_WAIT_MS })

    function quietly(args, environment = headless) {
      const { status, stdout, stderr } = backtrail(args, environment)
      assert.deepEqual({ status, stderr }, { status: 0, stderr: '' })
      return stdout
    }

    async function opened(place) {
      const deadline = Date.now() + WINDOW_WAIT_MS
      while (!readSettings(env.BACKTRAIL_HOME).places.includes(join(folder, place))) {
        assert.ok(Date.now() < deadline, `The window never opened ${place}.`)
        await sleep(200)
      }
    }

    before(() => {
      installed = install(scratchFolder(folder))
      writeStore(join(folder, 'store'), content)
    })

    test('carries the whole example', () => assert.equal(output('diff', '-r', EXAMPLE, installed.example), ''))

    test('carries the skill', () => {
      assert.equal(output('diff', '-r', join(EXAMPLE, '../skills'), join(installed.example, '../skills')), '')
      assert.match(quietly(['skill']), /^---\nname: backtrail\n/)
    })

    test('prints the example where there is no display', () => {
      const { status, stdout, stderr } = backtrail([])
      assert.equal(status, 0)
      assert.match(stderr, /^There is no display[^\n]*\n+$/)
      assert.match(stdout, /Why it stopped/)
    })

    test('reads every source, and indexes on a worker thread', () => {
      const listed = JSON.parse(quietly(['list', '--json', '--in', installed.example]))
      assert.equal(new Set(listed.map(({ source }) => source)).size, 9)
      assert.match(quietly(['index', '--in', installed.example]), new RegExp(`Indexed ${listed.length} `))
    })

    test('prints exact bytes', () =>
      assert.ok(quietly(['cat', 'session', 'wrote', 'data.txt', '--in', 'store']) === content))

    test('loads the exporter', () =>
      assert.match(backtrail(['export', '5e1f', '--format', 'html', '--in', installed.example]).stdout, /<\/html>/))

    test('exits with 1 for a refusal and 2 for wrong usage', () => {
      assert.equal(backtrail(['show', 'absent', '--in', 'store']).status, 1)
      assert.equal(backtrail(['list', '--no-sandbox']).status, 2)
    })

    test('asks on a terminal before it restores', () => {
      const line = `'${installed.command}' restore session wrote --in store --to restored`
      const answering = (input) =>
        spawnSync('script', ['-qec', line, '/dev/null'], { cwd: folder, env: headless, input })
      assert.equal(answering('n\n').status, 1)
      assert.equal(existsSync(join(folder, 'restored/data.txt')), false)
      assert.equal(answering('y\n').status, 0)
      assert.ok(readFileSync(join(folder, 'restored/data.txt'), 'utf8') === content)
    })

    test('takes a snapshot from a hook, with no window and no display', () => {
      const project = scratchFolder(folder)
      writeFileSync(join(project, 'file'), 'content')
      assert.equal(backtrail(['record', 'on', 'claude-code', '--yes']).status, 0)
      const { hooks } = JSON.parse(readFileSync(join(env.HOME, '.claude/settings.json'), 'utf8'))
      const input = JSON.stringify({ hook_event_name: 'UserPromptSubmit', session_id: 'session', cwd: project })
      const hook = spawnSync(hooks.UserPromptSubmit[0].hooks[0].command, { shell: true, env: headless, input })
      assert.deepEqual([hook.status, `${hook.stdout}${hook.stderr}`], [0, ''])
      assert.equal(JSON.parse(quietly(['record', 'status', '--json'])).snapshots, 1)
      assert.equal(backtrail(['record', 'off', '--yes']).status, 0)
    })

    test('opens a window, which takes a second launch’s path and lets commands run', async (context) => {
      cpSync(join(folder, 'store'), join(folder, '-second store'), { recursive: true })
      const window = spawn(installed.command, ['store'], { cwd: folder, env, stdio: 'ignore' })
      const closed = once(window, 'exit')
      context.after(() => window.kill() && closed)
      await opened('store')
      assert.equal(backtrail(['--', '-second store'], env).status, 0)
      await opened('-second store')
      assert.match(quietly(['list', '--in', 'store'], env), /Write the data/)
    })

    if (install !== unpackDeb) return
    test('is fused: it will not be Node, nor take a debugger', () => {
      const version = quietly(['--version'])
      assert.equal(quietly(['--version'], { ...headless, ELECTRON_RUN_AS_NODE: '1' }), version)
      const app = join(installed.example, '../../backtrail')
      const args = ['--inspect=0', '--command', '--no-sandbox', '--', '--version']
      const { stdout, stderr } = spawnSync(app, args, { env: headless, encoding: 'utf8' })
      assert.equal(stdout, version)
      assert.doesNotMatch(stderr, /Debugger listening/)
    })
  })
}
