// What keeping the store costs, and how fast its large history opens from the vault.
import { strictEqual } from 'node:assert'
import { execFileSync } from 'node:child_process'
import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { scratchFolder } from '../src/main/testing/environment.ts'
import { mb, ms, percent, report, reportRelative } from './report.ts'
import { backtrail, envOf, LAUNCHER, type Run } from './run.ts'
import { removeAppended } from './stores/corpus.ts'
import { jsonLines } from './stores/generated.ts'
import { median, repeated, timed } from './timing.ts'
import { App } from './window/app.ts'
import { openLargeHistory } from './window/history.ts'

const AIMS = { share: 0.3, firstKeep: 4, opening: 1.5 }
const OPENINGS = 3

function vaultBytes(run: Run): number {
  const vault = join(envOf(run).BACKTRAIL_HOME as string, 'vault')
  return Number.parseInt(execFileSync('du', ['-sb', vault], { encoding: 'utf8' }), 10)
}

function measureAppend(run: Run): void {
  const before = vaultBytes(run)
  const line = jsonLines([{ type: 'summary', summary: 'x'.repeat(1000) }])
  appendFileSync(join(run.corpus.folder, run.corpus.truth.giant.file), line)
  try {
    let stored = 0
    const time = timed(() => {
      stored = JSON.parse(backtrail(run, 'keep', '--json')).bytes
    })
    const measured = `${stored} bytes of content, ${vaultBytes(run) - before} in all, ${ms(time)}`
    report(
      `Keep after ${line.length} bytes are appended to the large history`,
      measured,
      'only those',
      stored === line.length,
    )
  } finally {
    removeAppended(run.corpus)
  }
}

export async function measureKeep(given: Run): Promise<void> {
  const run = { ...given, scratch: scratchFolder(given.scratch) }
  const { truth } = run.corpus
  const first = timed(() =>
    strictEqual(JSON.parse(backtrail(run, 'keep', '--json')).kept, truth.sessions + truth.subagents),
  )
  reportRelative('The first `keep`, with no catalogue', first, AIMS.firstKeep, 'F', run.yardsticks.F)
  const share = vaultBytes(run) / truth.bytes
  report(
    'The vault',
    `${mb(vaultBytes(run))}, ${percent(share)} of the store`,
    percent(AIMS.share),
    share <= AIMS.share,
  )
  report('`keep` with nothing new', ms(timed(() => backtrail(run, 'keep'))), 'none', true)
  measureAppend(run)

  async function timeOpening(store: string): Promise<number> {
    const env = { ...envOf(run), CLAUDE_CONFIG_DIR: store }
    execFileSync(run.node, [LAUNCHER, 'index'], { env, stdio: 'ignore' })
    return median(await repeated(OPENINGS, async () => (await App.use(env, (app) => openLargeHistory(app, run))).whole))
  }
  const original = await timeOpening(run.corpus.folder)
  const kept = await timeOpening(join(run.scratch, 'deleted'))
  reportRelative('The whole graph of the large history, kept', kept, AIMS.opening, 'of the original’s', original)
}
