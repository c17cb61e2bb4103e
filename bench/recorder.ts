// What a snapshot costs, beside a shadow git repository that does the same.
import { strictEqual } from 'node:assert'
import { execFileSync } from 'node:child_process'
import { appendFileSync, mkdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { isolatedEnv } from '../src/main/testing/environment.ts'
import { mb, ms, report } from './report.ts'
import { LAUNCHER, ROOT } from './run.ts'
import { writeInto } from './stores/generated.ts'
import { median, repeated, timed } from './timing.ts'

const ROUNDS = 9
const FILES_PER_FOLDER = 20
/** Both git and the recorder read a file again that changed just before their last scan. */
const SETTLING_MS = 3000

const fileAt = (index: number): string => {
  const folder = Math.floor(index / FILES_PER_FOLDER)
  return `part${Math.floor(folder / FILES_PER_FOLDER)}/unit${folder}/file${index}.ts`
}

/** Files of 1 to 5 KB, cut from a library's own code. */
function writeProject(root: string, files: number): void {
  const code = readFileSync(join(ROOT, 'node_modules/react-dom/cjs/react-dom-client.development.js'), 'utf8')
  for (let index = 0; index < files; index++) {
    const start = (index * 104_729) % (code.length - 5000)
    writeInto(join(root, fileAt(index)), `// ${index}\n${code.slice(start, start + 1000 + ((index * 37) % 4000))}`)
  }
}

/** Without the rounding to whole blocks, which would count against git. */
const bytesIn = (folder: string): number =>
  Number.parseInt(execFileSync('du', ['-sb', folder], { encoding: 'utf8' }), 10)

async function measureAt(files: number, folder: string, node: string): Promise<void> {
  const root = join(folder, 'project')
  const shadow = join(folder, 'shadow.git')
  const env = isolatedEnv(folder)
  writeProject(root, files)
  const state = env.BACKTRAIL_HOME as string
  const run = (program: string, args: string[], more = {}): string =>
    execFileSync(program, args, { env, cwd: root, encoding: 'utf8', ...more })
  const git = (...args: string[]): string => run('git', ['--git-dir', shadow, '--work-tree', root, ...args])
  const gitSnapshot = (): unknown => [git('add', '-A'), git('write-tree')]
  const input = JSON.stringify({ hook_event_name: 'PostToolUse', session_id: 'bench', cwd: root })
  const hook = (): unknown => run(join(state, 'backtrail-hook'), ['claude-code'], { input })
  const runtime = Number.parseInt(run(node, ['-p', 'process.versions.node']), 10) >= 24 ? node : process.execPath
  const onRuntime = (...args: string[]): unknown => run(runtime, args, { env: { ...env, ELECTRON_RUN_AS_NODE: '1' } })
  const work = `${files.toLocaleString('en-US')} files`

  git('init', '-q')
  run(node, [LAUNCHER, 'record', 'on', 'claude-code', '--yes'])
  await setTimeout(SETTLING_MS)
  const gitFirst = timed(gitSnapshot)
  const first = timed(() => onRuntime(join(ROOT, 'out/main/hook.js'), state, 'prepare', root))
  const size = bytesIn(join(state, 'vault'))
  const gitSize = bytesIn(shadow)
  report(`${work}: the first snapshot`, ms(first), `git’s ${ms(gitFirst)}`, first <= gitFirst)
  report(`${work}: its size`, mb(size), `git’s ${mb(gitSize)}`, size <= gitSize)

  const rounds = await repeated(ROUNDS, (round) => {
    appendFileSync(join(root, fileAt(round * 101)), '// changed\n')
    return [timed(() => onRuntime('-e', '')), timed(gitSnapshot), timed(hook)]
  })
  const [bare = 0, byGit = 0, byHook = 0] = [0, 1, 2].map((place) => median(rounds.map((times) => times[place] ?? 0)))
  strictEqual(JSON.parse(run(node, [LAUNCHER, 'record', 'status', '--json'])).snapshots, ROUNDS)
  const added = Math.round((bytesIn(join(state, 'vault')) - size) / ROUNDS / 1000)
  const aim = `${ms(bare + byGit)}: a start of ${ms(bare)}, and git’s ${ms(byGit)}`
  report(`${work}: a hook, with one changed`, `${ms(byHook)}, ${added} kB`, aim, byHook <= bare + byGit)
}

export async function measureRecorder(scratch: string, named: string, node: string): Promise<void> {
  for (const files of [10_000, 100_000].filter((count) => `${count} files`.includes(named))) {
    const folder = join(scratch, 'recorder')
    mkdirSync(folder)
    await measureAt(files, folder, node)
    rmSync(folder, { recursive: true })
  }
}
