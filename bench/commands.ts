// The rows that the commands show: listing, the index, needles and tokens.
import { strictEqual } from 'node:assert'
import { spawn, spawnSync } from 'node:child_process'
import { readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { isDeepStrictEqual } from 'node:util'
import type { Tokens } from '../src/shared/model.ts'
import { mb, percent, report, reportRelative } from './report.ts'
import { backtrail, catalogueOf, envOf, LAUNCHER, type Run } from './run.ts'
import { median, repeated, timed } from './timing.ts'

const PRINT_CPU_ON_EXIT =
  'data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.cpuUsage())))'

function timeList(run: Run): number {
  let output = ''
  const time = timed(() => {
    output = backtrail(run, 'list', '--json')
  })
  strictEqual(JSON.parse(output).length, run.corpus.truth.sessions + run.corpus.truth.subagents)
  return time
}

async function measureList(run: Run): Promise<void> {
  const cold = await repeated(run.rounds, () => {
    rmSync(catalogueOf(run), { recursive: true, force: true })
    return timeList(run)
  })
  reportRelative('`list`, no catalogue', median(cold), 0.5, 'F', run.yardsticks.F)
  const warm = await repeated(run.rounds, () => timeList(run))
  reportRelative('`list`, with a catalogue', median(warm), 0.15, 'F', run.yardsticks.F)
}

/** A needle counts when its hits are exactly the planted records, for the whole word and for its middle. */
function measureNeedles(run: Run, work: string): void {
  const { needles } = run.corpus.truth
  const nodesOf = (query: string): string[] =>
    JSON.parse(backtrail(run, 'search', '--json', query)).map(({ node }: { node: string }) => node)
  const found = needles.filter(({ query, part, hits }) =>
    [query, ...(part ? [part] : [])].every((text) =>
      isDeepStrictEqual(nodesOf(text).sort(), hits.map(({ uuid }) => uuid).sort()),
    ),
  )
  report(work, `${found.length} of ${needles.length}`, 'all', found.length === needles.length)
}

/** On Electron's Node directly, so that all the work is in one process, threads included. */
function measureIndex(run: Run): void {
  const env = { ...envOf(run), ELECTRON_RUN_AS_NODE: '1', NODE_NO_WARNINGS: '1' }
  const args = ['--import', PRINT_CPU_ON_EXIT, LAUNCHER, 'index']
  const { status, stderr } = spawnSync(process.execPath, args, { env, encoding: 'utf8' })
  strictEqual(status, 0, stderr)
  const { user, system } = JSON.parse(stderr.trim().split('\n').at(-1) ?? '')
  reportRelative('Index: processor time', (user + system) / 1000, 10, 'F', run.yardsticks.F)

  const folder = catalogueOf(run)
  const bytes = readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0)
  const share = bytes / run.corpus.truth.bytes
  report('Index and catalogue: size', `${mb(bytes)}, ${percent(share)} of the store`, '15%', share <= 0.15)
}

/** The whole output is too long for one string, but the totals come before the nodes. */
async function shownTokens(run: Run): Promise<Tokens | undefined> {
  const args = [LAUNCHER, 'show', '--json', run.corpus.truth.giant.id]
  const child = spawn(run.node, args, { env: envOf(run), stdio: ['ignore', 'pipe', 'inherit'] })
  let start = ''
  for await (const line of createInterface(child.stdout)) {
    start += line
    const tokens = /"tokens":\s*(\{.*?\})/.exec(start)?.[1]
    if (!tokens) continue
    child.stdout.destroy()
    return JSON.parse(tokens)
  }
  return undefined
}

export async function measureCommands(run: Run): Promise<void> {
  await measureList(run)
  measureNeedles(run, 'Needles, no index')
  measureIndex(run)
  measureNeedles(run, 'Needles, indexed')
  const tokens = await shownTokens(run)
  const isExact = isDeepStrictEqual(tokens, run.corpus.truth.giant.tokens)
  report('Tokens of the large history', isExact ? 'exact' : JSON.stringify(tokens), 'exact', isExact)
}
